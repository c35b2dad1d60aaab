/* All benchmarks, in the order in which the help lists them. */
#ifndef HT_WORKER_BENCHMARKS_REGISTRY_H
#define HT_WORKER_BENCHMARKS_REGISTRY_H

#include "worker/measure/benchmark.h"

/* At most 64, since messages take sets of them. */
extern const ht_benchmark *const HT_BENCHMARKS[];
extern const ht_names HT_BENCHMARK_NAMES;

/* NULL where there is none of that name. */
const ht_benchmark *ht_benchmark_named(const char *name);

#endif
