/* What times a batch: the host's clock, a simulator's, or an engine's own, such as a GPU stream's events. */
#ifndef HT_WORKER_API_TIMER_H
#define HT_WORKER_API_TIMER_H

#include <time.h>

#include "common/base/clock.h"

/* A moment, in whatever form its timer takes it fastest. */
typedef union {
    struct timespec time;
    uint64_t ns;
    void *event;
} ht_mark;

/* `mark` is inside the time that is measured, so all arithmetic and all waiting belong in `elapsed_ns`. */
typedef struct ht_timer {
    void (*mark)(const struct ht_timer *timer, ht_mark *mark);
    double (*elapsed_ns)(const ht_mark *start, const ht_mark *end);
    const void *state;
} ht_timer;

/* It keeps `clock`. */
ht_timer ht_timer_of_clock(const ht_clock *clock);

#endif
