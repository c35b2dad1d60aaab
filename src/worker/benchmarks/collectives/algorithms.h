/* A collective's test with --algorithm: each algorithm is a variant of it. */
#ifndef HT_WORKER_BENCHMARKS_COLLECTIVES_ALGORITHMS_H
#define HT_WORKER_BENCHMARKS_COLLECTIVES_ALGORITHMS_H

#include "worker/measure/sweep.h"

/* Both leave a plan without --algorithm to be a plain sweep. */
ht_status ht_algorithms_resolve(ht_plan *plan, ht_error *error);
ht_test_step ht_algorithms_measure;

/* A variant that is named as an algorithm. It keeps `name`. */
ht_variant ht_algorithm_variant(const ht_test *test, const ht_kernel *kernel, const char *name);

/* The engine's composition after `after`, or its first, that gives the result of the test's collective; or NULL. */
const ht_kernel *ht_next_composition(const ht_test *test, const ht_kernel *after);

#endif
