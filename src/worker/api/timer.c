#include "worker/api/timer.h"

static void mark_monotonic(const ht_timer *timer, ht_mark *mark)
{
    (void)timer;
    clock_gettime(CLOCK_MONOTONIC, &mark->time);
}

static double monotonic_elapsed_ns(const ht_mark *start, const ht_mark *end)
{
    return (double)(end->time.tv_sec - start->time.tv_sec) * 1e9 + (double)(end->time.tv_nsec - start->time.tv_nsec);
}

static void mark_clock(const ht_timer *timer, ht_mark *mark)
{
    mark->ns = ((const ht_clock *)timer->state)->now_ns();
}

static double clock_elapsed_ns(const ht_mark *start, const ht_mark *end)
{
    return (double)(end->ns - start->ns);
}

ht_timer ht_timer_of_clock(const ht_clock *clock)
{
    if (clock->now_ns == HT_MONOTONIC_CLOCK.now_ns)
        return (ht_timer){mark_monotonic, monotonic_elapsed_ns, NULL};
    return (ht_timer){mark_clock, clock_elapsed_ns, clock};
}
