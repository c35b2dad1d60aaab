/* Matches a plan with the kernels that a worker has. */
#ifndef HT_WORKER_MEASURE_SELECT_H
#define HT_WORKER_MEASURE_SELECT_H

#include "worker/api/engine.h"

typedef struct {
    const ht_engine *engine;
    const ht_kernel *kernel;
} ht_selection;

/*
 * `engines` ends with NULL, and its first is the default. Fills in the choices that the plan left open, and completes
 * it. A combination that no kernel has is refused with those that exist.
 */
ht_status ht_select(const ht_engine *const *engines, ht_plan *plan, ht_selection *selection, ht_error *error);

/* The kernel after `after`, or the first, that serves the test with `op`; HT_OP_NONE stands for any. */
const ht_kernel *ht_next_kernel(const ht_engine *engine, const ht_kernel *after, ht_test test, ht_op op);

/* The choices among those kernels, as sets. */
typedef struct {
    uint64_t ops, syncs, granularities, streams, collectives;
} ht_offer;

ht_offer ht_engine_offer(const ht_engine *engine, ht_test test, ht_op op);

ht_granularity ht_kernel_granularity(const ht_kernel *kernel);
ht_streams ht_kernel_streams(const ht_kernel *kernel);
/* The --collective that chooses the kernel in this test. */
ht_test ht_kernel_overlaps(const ht_kernel *kernel, ht_test test);

#endif
