/* Measures any disjoint pairs of endpoints at once, each for itself, with the kernels of `bandwidth` and `pingpong`. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_PROBE_H
#define HT_WORKER_BENCHMARKS_LINKS_PROBE_H

#include "worker/benchmarks/links/endpoints.h"
#include "worker/benchmarks/links/links.h"
#include "worker/benchmarks/links/schedule.h"

typedef enum { HT_BANDWIDTH, HT_LATENCY, HT_METRICS } ht_metric;

/* Per message, or of half a round trip; 0 on a rank that was not timed. */
typedef struct {
    double time_ns, low_ns, high_ns;
    double noise; /* the deviation of the samples' logarithms */
    double samples, iterations;
} ht_pair_metrics;

typedef struct {
    const ht_endpoints *endpoints;
    ht_driver *driver;
    ht_point points[HT_METRICS];  /* which get their pairs in each turn */
    int corrupt_from, corrupt_to; /* the endpoints, after HT_CORRUPT */
} ht_probe;

/* It gives the test's job the round trip's kernel, for which the engine is opened, as that one needs most. */
ht_probe ht_probe_of(ht_test *test, const ht_endpoints *endpoints);

/* Every rank calls it. HT_CORRUPT, on all, names the link. */
ht_status ht_probe_pairs(ht_probe *probe, ht_metric metric, const ht_turn *turn, ht_pair_metrics *measured,
                         ht_error *error);

#endif
