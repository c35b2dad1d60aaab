/* What the visits to a point have found, kept apart by how far apart they found the ranks' cores. */
#ifndef HT_WORKER_MEASURE_SAMPLES_H
#define HT_WORKER_MEASURE_SAMPLES_H

#include "common/records/records.h"
#include "common/stats/stats.h"
#include "worker/measure/visit.h"
#include "worker/system/cores.h"

/* A distance is an index. The last is for visits in which the cores moved, and for those with no trip timed. */
enum { HT_NO_DISTANCE = 4, HT_DISTANCES };

/* Those that a test has seen. It starts zeroed, and is the same on every rank. */
typedef struct {
    double total_ns[HT_DISTANCES];
    uint64_t visits[HT_DISTANCES];
} ht_distances;

/* Counts a visit between these two timings of a cache line's trip, and returns its distance. */
int ht_distances_add(ht_distances *distances, double before_ns, double after_ns);

/* The visits at one distance. Times are per iteration. */
typedef struct {
    double *times_ns;               /* on rank 0: each visit's median; or the batches of the only visit */
    double *handoffs_ns, *loops_ns; /* the cores' state at each */
    size_t count;
    double total_ns, iterations;   /* on rank 0 */
    double own_ns, own_iterations; /* this rank's */
    ht_histogram *tails;           /* this rank's, or NULL */
} ht_sample_set;

/* It starts zeroed. */
typedef struct {
    ht_sample_set at[HT_DISTANCES];
    uint64_t iterations, late; /* on rank 0 */
    double iteration_ns;       /* the last visit's estimate, on every rank */
} ht_point_samples;

void ht_point_samples_add(ht_point_samples *samples, const ht_visit *visit, int distance, ht_cores_state cores,
                          bool is_only_visit);
void ht_point_samples_free(ht_point_samples *samples);

/* On rank 0: the distance whose samples give the point's time. It is the test's usual one, where those are enough. */
int ht_point_samples_distance(const ht_point_samples *samples, const ht_distances *distances);

/* NaN where the cores were not timed. */
double ht_sample_set_slowdown(const ht_sample_set *set, const ht_cores *cores);

/* All NaN for an empty set. */
ht_estimate ht_sample_set_estimate(const ht_sample_set *set, const ht_cores *cores);

typedef enum { HT_CONVERGED, HT_COUNTED, HT_OUT_OF_TIME, HT_CUT_SHORT } ht_outcome;

/* A point's result. It points into the samples. */
typedef struct {
    const ht_point_samples *samples;
    const ht_sample_set *set, *other; /* `other` is the largest at another distance, or NULL */
    const ht_cores *cores;
    ht_outcome outcome;

    /* From all ranks, so only where the outcome is not HT_CUT_SHORT. */
    int timed_ranks;
    ht_spread_record over_ranks; /* of each timed rank's own mean */
    ht_tails_record tails;
    double percentiles_ns[100]; /* with the tails: each, by nearest rank */
    double *by_rank_ns;         /* on rank 0, where the plan asks: each rank's own mean, or NaN. The caller frees it */
} ht_timing;

/* As far as rank 0 knows it by itself. */
void ht_timing_so_far(ht_timing *timing, const ht_point_samples *samples, int distance, const ht_cores *cores);

/* Every rank calls it, with a driver that is configured for the point. It ends the samples' use for anything else. */
void ht_timing_complete(ht_timing *timing, const ht_driver *driver, ht_outcome outcome);

#endif
