/* The formulas: from a plan and the times of its iterations to the records of a test and its points. */
#ifndef HT_WORKER_MEASURE_METRICS_H
#define HT_WORKER_MEASURE_METRICS_H

#include "worker/measure/samples.h"

/* A test record, and what it points to. It must not move. */
typedef struct {
    ht_record record;
    char time_means[400];
    ht_label pairs, root, dims, layout;
    int64_t *idle_ranks;
} ht_test_metrics;

void ht_metrics_of_test(ht_test_metrics *metrics, const ht_run_record *run, const ht_driver *driver);
void ht_test_metrics_free(ht_test_metrics *metrics);

/* A point record, and what it points to. It must not move. */
typedef struct {
    ht_record record;
    double samples_ns[HT_MAX_RAW_SAMPLES], percentiles_ns[100];
} ht_point_metrics;

/* The test's time, from that of an iteration. */
ht_estimate ht_metrics_time_of(ht_estimate iteration_ns, const ht_job *job);

/* Makes the record from the timing, whose times by rank it divides in place, as it does the others. */
void ht_metrics_of_point(ht_point_metrics *metrics, const ht_timing *timing, const ht_test_record *test,
                         const ht_job *job);

/* A point with no times. It keeps `reason`. */
ht_record ht_skipped_point(const ht_test_record *test, uint64_t bytes, const char *reason);

#endif
