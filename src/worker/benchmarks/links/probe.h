/* Measures any disjoint pairs of a roster at once, each for itself, with the kernels of `bandwidth` and `pingpong`. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_PROBE_H
#define HT_WORKER_BENCHMARKS_LINKS_PROBE_H

#include "worker/benchmarks/links/endpoints.h"
#include "worker/benchmarks/links/schedule.h"
#include "worker/measure/driver.h"
#include "worker/measure/select.h"

typedef enum { HT_BANDWIDTH, HT_LATENCY, HT_METRICS } ht_metric;

/* Per message, or of half a round trip; 0 on a rank that was not timed. */
typedef struct {
    double time_ns, low_ns, high_ns;
    double noise; /* the deviation of the samples' logarithms */
    double samples, iterations;
} ht_pair_metrics;

/* It must not move. */
typedef struct {
    const ht_endpoints *roster;
    ht_driver driver;
    const ht_kernel *kernels[HT_METRICS];
    ht_layout layouts[HT_METRICS];
    uint64_t bytes[HT_METRICS];
    int corrupt_from, corrupt_to; /* the endpoints, after HT_CORRUPT */
} ht_probe;

/* It leaves the job with the kernel that the engine is opened and closed with: that of the round trip, which needs
 * most. */
void ht_probe_start(ht_probe *probe, const ht_team *team, const ht_endpoints *roster, const ht_plan *plan,
                    const ht_geometry *geometry, const ht_selection *selection);

/* Every rank calls it. HT_CORRUPT, on all, names the link. */
ht_status ht_probe_pairs(ht_probe *probe, ht_metric metric, const ht_turn *turn, ht_pair_metrics *figure,
                         ht_error *error);

#endif
