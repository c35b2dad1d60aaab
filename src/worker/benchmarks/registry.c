#include "worker/benchmarks/registry.h"

#define EACH_BENCHMARK(X) \
    X(LATENCY)            \
    X(PINGPONG)           \
    X(EXCHANGE)           \
    X(BANDWIDTH)          \
    X(BIBANDWIDTH)        \
    X(RATE)               \
    X(HALO)               \
    X(FAN_IN)             \
    X(FAN_OUT)            \
    X(BISECTION)          \
    X(CONGESTION)         \
    X(LINKS)              \
    X(OVERLAP)            \
    X(GUIDELINES)         \
    X(SURVEY)             \
    HT_EACH_COLLECTIVE(X)

/* A collective's row has more columns than its constant. */
#define DESCRIPTOR(constant, ...) HT_BENCHMARK_##constant
#define DECLARE(...) extern const ht_benchmark DESCRIPTOR(__VA_ARGS__, );
#define LIST(...) &DESCRIPTOR(__VA_ARGS__, ),

EACH_BENCHMARK(DECLARE)
const ht_benchmark *const HT_BENCHMARKS[] = {EACH_BENCHMARK(LIST)};
const ht_names HT_BENCHMARK_NAMES = {HT_BENCHMARKS, HT_COUNT(HT_BENCHMARKS), 0};

const ht_benchmark *ht_benchmark_named(const char *name)
{
    const int row = ht_names_find(&HT_BENCHMARK_NAMES, name);
    return row < 0 ? NULL : HT_BENCHMARKS[row];
}
