/*
 * Starts a collective's call on all ranks at one moment, by a clock that they keep in step with rank 0's. A barrier
 * releases ranks at different times, and a call that is timed after one includes that skew.
 */
#ifndef HT_WORKER_MEASURE_START_H
#define HT_WORKER_MEASURE_START_H

#include "worker/api/team.h"

enum { HT_DELAYS_KEPT = 5 };

/* Rank 0's clock less this rank's, at a time on this rank's. */
typedef struct {
    double at_ns, offset_ns;
} ht_clock_offset;

/* Starts zeroed. */
typedef struct {
    ht_clock_offset latest, older, newer; /* the drift is from `older`, which `newer` replaces in time */
    double drift;
    uint64_t turns;

    /* The same on every rank, and on rank 0's clock. */
    double first_ns, last_ns, next_ns; /* the first synchronisation, the last start, and when to synchronise again */
    double delays_ns[HT_DELAYS_KEPT];  /* how long the last agreements on a start took to reach every rank */
    uint64_t starts;

    double own_delay_ns;
} ht_start_clock;

/*
 * Every rank calls it, and it is a barrier too. Returns a moment soon after, on this rank's own clock.
 * `reading_ns` is what a reading of the clock may take.
 */
uint64_t ht_start_next(ht_start_clock *clock, const ht_team *team, double reading_ns);

/* Waits for that moment, and returns its last reading of the clock. It is inline, since what follows is timed. */
static inline uint64_t ht_start_await(const ht_clock *clock, uint64_t start_ns)
{
    uint64_t now_ns = 0;
    while ((now_ns = clock->now_ns()) < start_ns)
        if (clock->sleep_ns)
            clock->sleep_ns(start_ns - now_ns);
    return now_ns;
}

bool ht_start_was_met(uint64_t start_ns, uint64_t begun_ns, double reading_ns);

/* Every rank calls it. Whether the ranks meet such moments at all, which they cannot if they take turns on a CPU. */
bool ht_start_can_be_met(const ht_team *team, double reading_ns);

#endif
