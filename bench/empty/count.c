/* Has callgrind write down the instructions between two readings of the clock, under the number of calls made there. */
#include "count.h"

#include <stdio.h>
#include <time.h>
#include <valgrind/callgrind.h>

unsigned long empty_calls;

/* Counting is slow, so it starts late, and the first stretch that has calls is written down with no instructions. */
__attribute__((noinline)) static void write_down(void)
{
    CALLGRIND_TOGGLE_COLLECT;
    char label[32];
    snprintf(label, sizeof label, "%lu calls", empty_calls);
    CALLGRIND_DUMP_STATS_AT(label);
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_START_INSTRUMENTATION;
    empty_calls = 0;
}

/* It gains a nanosecond at each reading, so that every launch sizes its batches alike. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    static long readings;
    if (empty_calls)
        write_down();
    *now = (struct timespec){1, ++readings};
    CALLGRIND_ZERO_STATS;
    return 0;
}
