/* A log-linear histogram of times: constant memory, and percentiles within 0.4%. */
#ifndef HT_COMMON_STATS_HISTOGRAM_H
#define HT_COMMON_STATS_HISTOGRAM_H

#include <stdint.h>

/* 128 buckets to each doubling, up to 2^44 ns (nearly five hours); longer times share the last. */
enum { HT_HISTOGRAM_STEP_BITS = 7, HT_HISTOGRAM_BUCKETS = (44 - HT_HISTOGRAM_STEP_BITS + 1) << HT_HISTOGRAM_STEP_BITS };

/* Starts zeroed. Doubles, so that ranks merge theirs by a sum of `counts` and a maximum of `max_ns`. */
typedef struct {
    double counts[HT_HISTOGRAM_BUCKETS];
    double max_ns;
} ht_histogram;

void ht_histogram_add(ht_histogram *histogram, uint64_t time_ns);
/* It writes only the buckets that grow, so that most pages of `sum` are never touched. */
void ht_histogram_merge(ht_histogram *sum, const ht_histogram *more);
double ht_histogram_count(const ht_histogram *histogram);

/* By nearest rank, of a histogram that is not empty. */
double ht_histogram_nearest(const ht_histogram *histogram, double percent);

/* The same, but NaN where there are too few times for any to lie above it: p99.9 needs 1000. */
double ht_histogram_percentile(const ht_histogram *histogram, double percent);

#endif
