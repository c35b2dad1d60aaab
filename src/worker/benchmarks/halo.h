/* The test `halo`: a stencil's exchange of faces, in every way that an engine has. */
#ifndef HT_WORKER_BENCHMARKS_HALO_H
#define HT_WORKER_BENCHMARKS_HALO_H

#include "worker/measure/benchmark.h"

extern const ht_benchmark HT_BENCHMARK_HALO;

/* Adds a plan like `asked`, which is one of halo, for each way that it leaves open. `engines` ends with NULL. */
void ht_halo_add_ways(const ht_engine *const *engines, const ht_plan *asked, ht_plan_list *list);

#endif
