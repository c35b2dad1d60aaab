/* From a log's rows to points in halftrip's units. */
#ifndef HT_ANALYSIS_IMPORT_METRICS_H
#define HT_ANALYSIS_IMPORT_METRICS_H

#include "analysis/import/launch.h"

/* Joins the rows of one size, and settles from the times what the rate's column counts. Call it once. */
void ht_log_table_settle(ht_log_launch *launch, ht_log_table *table);

/* What holds for all rows of a table. */
typedef struct {
    const ht_log_table *table;
    double bus_factor; /* as the most exact row shows it, or NaN */
} ht_log_formulas;

ht_log_formulas ht_log_formulas_of(const ht_log_table *table);

/* `test` is the table's, with its `id` and `run`. */
ht_record ht_log_point(const ht_log_formulas *formulas, const ht_test_record *test, const ht_log_row *row);

#endif
