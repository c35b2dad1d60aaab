#include "worker/system/waiting.h"

#include <stdlib.h>
#include <string.h>

#include "common/environment/machine.h"

ht_waiting_mark ht_waiting_now(void)
{
    /* Nanoseconds on a CPU, then nanoseconds in its queue. A rank that sleeps in the library is in neither. */
    char line[96];
    const char *second = ht_read_line("/proc/self/schedstat", line, sizeof line) ? strchr(line, ' ') : NULL;
    return (ht_waiting_mark){HT_MONOTONIC_CLOCK.now_ns(), second ? strtoull(second, NULL, 10) : 0};
}

ht_waiting ht_waiting_since(const ht_team *team, ht_waiting_mark start)
{
    const ht_waiting_mark end = ht_waiting_now();
    const double own_ns = end.waited_ns > start.waited_ns ? (double)(end.waited_ns - start.waited_ns) : 0;
    double longest[] = {own_ns, (double)(end.at_ns - start.at_ns)};
    team->allreduce(team, longest, 2, HT_MAX);
    const double rank = ht_team_reduce(team, own_ns == longest[0] ? team->rank : team->size, HT_MIN);
    const double elapsed_ns = longest[1] > 0 ? longest[1] : 1;
    return (ht_waiting){(int)rank, longest[0], longest[0] / elapsed_ns, own_ns / elapsed_ns};
}
