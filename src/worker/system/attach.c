#include "worker/system/attach.h"

#include <errno.h>
#include <stdio.h>

#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "common/base/units.h"

typedef struct {
    char host[HT_HOST_BYTES];
    long pid;
} process;

static void print_process(void *context, int rank, const void *its)
{
    (void)context;
    const process *one = its;
    fprintf(stderr, "halftrip: rank %d is pid %ld on %s\n", rank, one->pid, one->host);
}

void ht_await_debugger(const ht_team *team, uint64_t wait_ns)
{
    /* Under Yama, a debugger may otherwise attach only to its own children. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    process own = {.pid = getpid()};
    snprintf(own.host, sizeof own.host, "%s", team->host);
    ht_team_visit(team, &own, sizeof own, false, print_process, NULL);
    if (team->rank == 0)
        fprintf(stderr, "halftrip: waiting %s for a debugger\n", ht_label_value(wait_ns, HT_UNIT_NS).text);

    struct timespec left = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
