/* The test `links`: every directed pair, and a verdict. With HT_VERDICT and HT_NO_VERDICT too, the scan is complete. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_LINKS_H
#define HT_WORKER_BENCHMARKS_LINKS_LINKS_H

#include "worker/measure/benchmark.h"

enum { HT_MAX_LINK_SAMPLES = 1000 };

/* A limit of 0 is none. */
typedef struct {
    bool quick, all_ranks;
    uint64_t tolerance_ppm, min_bytes_per_s, max_latency_ns;
    const char *exclude_file;
} ht_links_options;

extern const ht_benchmark HT_BENCHMARK_LINKS;

static inline const ht_links_options *ht_links_options_of(const ht_plan *plan)
{
    return (const ht_links_options *)plan->options;
}

#endif
