/* One visit to a point: check the data, warm up, take samples and tails, and check again. */
#ifndef HT_WORKER_MEASURE_VISIT_H
#define HT_WORKER_MEASURE_VISIT_H

#include "common/records/records.h"
#include "worker/measure/batch.h"

/* Times are per iteration. */
typedef struct {
    ht_sampler sampler;  /* on rank 0 */
    double iteration_ns; /* the sampler's last estimate, on every rank */
    int timed_ranks;
    ht_spread_record over_ranks; /* of each timed rank's own mean */
    ht_tails_record tails;       /* where the point asks for them */
    double percentiles_ns[100];  /* with the tails: each, by nearest rank */
    double *by_rank_ns;          /* on rank 0, where the plan asks: each rank's own mean, or NaN */
} ht_timing;

/*
 * Every rank calls it, with a driver that is configured for the point. All return the same status, HT_OK or HT_CORRUPT.
 * The caller frees the timing, whatever that is.
 */
ht_status ht_visit(ht_driver *driver, const ht_point *point, ht_timing *timing, ht_error *error);

void ht_timing_free(ht_timing *timing);

#endif
