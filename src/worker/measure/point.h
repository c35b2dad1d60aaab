/* One thing to measure: a size, who takes part, and for how long. A benchmark makes points, and the core visits them.
 */
#ifndef HT_WORKER_MEASURE_POINT_H
#define HT_WORKER_MEASURE_POINT_H

#include "worker/api/engine.h"
#include "worker/buffers/layout.h"
#include "worker/measure/sampler.h"

/* Each rank has its own part in it. */
typedef struct {
    uint64_t bytes;
    ht_assignment assignment;
    const ht_kernel *kernel;
    ht_layout layout;

    ht_loop *origin; /* what an origin runs in place of the kernel's loop, or NULL */
    bool is_local;   /* that loop does not communicate, so the other ranks run nothing */
    uint64_t work;   /* for a loop that computes */

    ht_sampling sampling;
    uint64_t warmup_window; /* 0: as the layout's */
    bool tails;
    bool checks_before, checks_after; /* the data, in an untimed pass */
    struct ht_visits *visits;         /* where it is visited in many rounds: what they have found */
} ht_point;

#endif
