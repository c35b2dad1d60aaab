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

/* What the visits to one turn have found. It starts zeroed, and its owner frees `times_ns`. */
typedef struct {
    double *times_ns; /* on a rank that is timed */

    /* The same on every rank. */
    size_t count, visits;
    uint64_t iterations;
    double slowest_ns; /* the slowest pair's iteration, in the visit where that was quickest */
    ht_layout layout;  /* of the last visit */
} ht_turn_samples;

typedef struct {
    const ht_endpoints *endpoints;
    ht_test *test;
    ht_point points[HT_METRICS];  /* which get their pairs and their pages in each visit */
    int corrupt_from, corrupt_to; /* the endpoints, after HT_CORRUPT */
    uint64_t moved_bytes[2];      /* that this rank has received from other hosts, and sent to them, at least */
} ht_probe;

/* It gives the test's job the round trip's kernel, for which the engine is opened, as that one needs most. */
ht_probe ht_probe_of(ht_test *test, const ht_endpoints *endpoints);

/* How many visits a turn gets. */
size_t ht_probe_visits(const ht_plan *plan);

/* Every rank calls it, to add one visit to `samples`. HT_CORRUPT, on all, names the link. */
ht_status ht_probe_visit(ht_probe *probe, ht_metric metric, const ht_turn *turn, ht_turn_samples *samples,
                         ht_error *error);

/* Of this rank's pair. */
ht_pair_metrics ht_turn_samples_metrics(const ht_turn_samples *samples);

#endif
