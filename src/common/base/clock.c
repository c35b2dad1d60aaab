#include "common/base/clock.h"

#include <math.h>
#include <time.h>

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

const ht_clock HT_MONOTONIC_CLOCK = {"CLOCK_MONOTONIC", monotonic_ns, NULL};

ht_clock_quality ht_clock_assess(const ht_clock *clock)
{
    enum { ROUNDS = 5, STEPS = 200, MAX_READINGS = 200000 };
    ht_clock_quality quality = {NAN, NAN};

    /* The fastest round is the one without an interrupt. MAX_READINGS ends a round on a clock that seldom ticks. */
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t start = clock->now_ns();
        uint64_t last = start;
        int readings = 0;
        for (int steps = 0; steps < STEPS && readings < MAX_READINGS; readings++) {
            const uint64_t now = clock->now_ns();
            if (now == last)
                continue;
            quality.resolution_ns = fmin(quality.resolution_ns, (double)(now - last));
            last = now;
            steps++;
        }
        if (last != start)
            quality.cost_ns = fmin(quality.cost_ns, (double)(last - start) / readings);
    }
    return quality;
}

void ht_date_now(char date[HT_DATE_BYTES])
{
    struct tm utc;
    strftime(date, HT_DATE_BYTES, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
}
