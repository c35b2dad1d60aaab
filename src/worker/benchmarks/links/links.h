/* The test `links`: every directed pair, and a verdict. With HT_VERDICT and HT_NO_VERDICT too, the scan is complete. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_LINKS_H
#define HT_WORKER_BENCHMARKS_LINKS_LINKS_H

#include "common/fabric/scan_options.h"
#include "worker/measure/benchmark.h"

enum { HT_MAX_LINK_SAMPLES = 1000 };

extern const ht_benchmark HT_BENCHMARK_LINKS;

#endif
