/* One link scan, as rows of senders and columns of receivers in natural order. It holds only the measured pairs. */
#ifndef HT_ANALYSIS_REPORT_MATRIX_H
#define HT_ANALYSIS_REPORT_MATRIX_H

#include "analysis/pool/results.h"

typedef enum { HT_METRIC_BANDWIDTH, HT_METRIC_LATENCY, HT_METRICS } ht_map_metric;

typedef struct {
    const char *host;
    int64_t rank;       /* HT_ABSENT in a scan of hosts */
    char *name, *label; /* in full, and short enough for an axis */
} ht_map_endpoint;

typedef struct {
    size_t from, to;
    const ht_saved_point *point;
} ht_map_pair;

/* Endpoints from `first` up to `end`. */
typedef struct {
    size_t first, end;
} ht_span;

/* Where a finding lies. One of the two is empty for a host that is slow one way with all others. */
typedef struct {
    ht_span senders, receivers;
    ht_map_metric metric;
} ht_map_fault;

typedef struct {
    ht_map_endpoint *endpoints;
    size_t endpoint_count;
    ht_map_pair *pairs; /* by row, then by column; each once */
    size_t count;
    ht_map_fault *faults;
    size_t fault_count;
    double medians[HT_METRICS]; /* NaN where no pair has the metric */
    /* What pairs are compared with, and its name: the median, or a good pair where the median one is at fault. */
    double references[HT_METRICS];
    const char *reference_names[HT_METRICS];
} ht_matrix;

ht_matrix ht_matrix_of(const ht_saved_launch *launch, const ht_table *table);
void ht_matrix_free(ht_matrix *matrix);

/* In MB/s or microseconds, and above 0; or NaN. */
double ht_pair_value(const ht_map_pair *pair, ht_map_metric metric);

/* How many times slower than the reference a pair is, or NaN. */
double ht_pair_slowness(const ht_matrix *matrix, const ht_map_pair *pair, ht_map_metric metric);

#endif
