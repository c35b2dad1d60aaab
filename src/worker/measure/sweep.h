/* Measures a plan's sizes, in shuffled rounds. */
#ifndef HT_WORKER_MEASURE_SWEEP_H
#define HT_WORKER_MEASURE_SWEEP_H

#include "worker/api/algorithms.h"
#include "worker/measure/test.h"

ht_test_step ht_sweep;

/* One of several ways to do a test's job. Each is a test of its own in the results. */
typedef struct {
    const ht_kernel *kernel;
    const ht_algorithm *algorithm; /* or NULL */
    uint64_t min_bytes, max_bytes; /* it has the plan's sizes between these */
    ht_record record;              /* on rank 0: the test's, with what sets this variant apart */
    ht_estimate *times_ns;         /* on rank 0, unless it is NULL: gets the time at each of the plan's sizes, or NaN */
} ht_variant;

/* The test as it is, to be changed. */
ht_variant ht_variant_of(const ht_test *test);

/* The variants take turns in the same rounds, and on the same buffers. One without sizes is left out. */
ht_status ht_sweep_variants(ht_test *test, ht_variant *variants, size_t count, ht_error *error);

#endif
