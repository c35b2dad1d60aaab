/* Several launches as the records of one, in which every figure is pooled over them. The launches stay as they are. */
#ifndef HT_ANALYSIS_POOL_POOLED_H
#define HT_ANALYSIS_POOL_POOLED_H

#include "analysis/pool/series.h"
#include "common/output/reporter.h"

/* The series' test, and a point of it for each cell. It must not move, and it points into the results. */
typedef struct {
    ht_record test;
    ht_point_record *points; /* in the order of the cells */
} ht_pooled_table;

/* A link scan is not pooled. The caller frees `points`. */
void ht_pooled_table_of(ht_pooled_table *table, const ht_series *series);

/* Reports each table, each kind of warning once, and one end. Link scans follow, each as it is. */
void ht_report_pooled(ht_reporter *reporter, const ht_results *results);

#endif
