/* Times one size: its checks, its samples and its tails. */
#ifndef HT_WORKER_MEASURE_TIMING_H
#define HT_WORKER_MEASURE_TIMING_H

#include "common/records/records.h"
#include "worker/measure/driver.h"
#include "worker/measure/sampler.h"

/* Times are per iteration. */
typedef struct {
    ht_sampler sampler; /* on rank 0 */
    int timed_ranks;
    ht_spread_record over_ranks; /* of each timed rank's own mean */
    ht_overlap_record overlap;
    ht_overlap_means overlap_means;
    ht_tails_record tails;      /* where the plan asks for them */
    double percentiles_ns[100]; /* with the tails: each, by nearest rank */
    double *by_rank_ns;         /* on rank 0, where the plan asks: each rank's own mean, or NaN */
} ht_timing;

/*
 * Every rank calls it, with a driver that has been aimed. It checks the data before and after, unless the plan says
 * not to, and all ranks return the same status. The caller frees the timing, whatever that is.
 */
ht_status ht_time_size(ht_driver *driver, double clock_ns, ht_timing *timing, ht_error *error);

void ht_timing_free(ht_timing *timing);

#endif
