/* A test for each collective of the catalogue. The all-to-all can also be made of one-sided operations. */
#include "worker/benchmarks/collectives/algorithms.h"
#include "worker/measure/benchmark.h"

#define BENCHMARK(constant, its_name, sends, receives, root, reduces, displaced, its_summary)                          \
    const ht_benchmark HT_BENCHMARK_##constant = {                                                                     \
        .name = (its_name),                                                                                            \
        .summary = (its_summary),                                                                                      \
        .two_sided = HT_PATTERN_COLLECTIVE,                                                                            \
        .one_sided = HT_COLLECTIVE_##constant == HT_COLLECTIVE_ALLTOALL ? HT_PATTERN_ALLTOALL : HT_PATTERN_COLLECTIVE, \
        .collective = HT_COLLECTIVE_##constant,                                                                        \
        .resolve = ht_algorithms_resolve,                                                                              \
        .measure = ht_algorithms_measure,                                                                              \
    };

HT_EACH_COLLECTIVE(BENCHMARK)
