/* One thing to measure: a size, and who takes part. A benchmark makes points, and the core visits them. */
#ifndef HT_WORKER_MEASURE_POINT_H
#define HT_WORKER_MEASURE_POINT_H

#include "worker/api/engine.h"
#include "worker/buffers/layout.h"

/* Each rank has its own part in it. */
typedef struct {
    uint64_t bytes;
    ht_assignment assignment;
    const char *peer_host; /* of a peer that was drawn; or NULL */
    const int *peers;      /* a target's `layout.origins` peers, where those are not all other ranks; or NULL */
    const ht_kernel *kernel;
    const struct ht_algorithm *algorithm; /* or NULL */
    ht_layout layout;
    bool is_filled; /* its buffers rotate and were filled in an earlier visit, as they are too many to fill in each */
    int last_root;  /* where the root rotates: that of the last timed call, from which the next visit goes on */

    ht_loop *origin;   /* what an origin runs in place of the kernel's loop, or NULL */
    bool is_local;     /* that loop does not communicate, so the other ranks run nothing */
    bool single_calls; /* each iteration is timed by itself, as a collective's call is */
    uint64_t work;     /* for a loop that computes */

    uint64_t warmup_window; /* 0: as the layout's */
} ht_point;

#endif
