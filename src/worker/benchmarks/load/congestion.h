/* What the files of `congestion` share: its options and plans (congestion.c), and one plan's run (probe.c). */
#ifndef HT_WORKER_BENCHMARKS_LOAD_CONGESTION_H
#define HT_WORKER_BENCHMARKS_LOAD_CONGESTION_H

#include "worker/benchmarks/load/load.h"
#include "worker/measure/benchmark.h"

/* The `options` of each plan. */
typedef struct {
    const char *probe;
    ht_load_kind load;
} ht_congestion_case;

/* A fifth, rounded up, and at least two. */
size_t ht_probe_hosts(size_t hosts);

/* The members of a probe's descriptor. */
ht_test_step ht_probe_run;
void ht_probe_draw(const ht_test *test, ht_point *point, size_t visit);
extern const ht_parts HT_PROBE_PARTS;

#endif
