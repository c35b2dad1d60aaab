/* Turns a series into the line of one quantity, saying of each point what a reader should know. */
#ifndef HT_ANALYSIS_REPORT_LINES_H
#define HT_ANALYSIS_REPORT_LINES_H

#include "analysis/report/chart.h"

typedef enum {
    HT_QUANTITY_TIME,
    HT_QUANTITY_BANDWIDTH,
    HT_QUANTITY_BUS_BANDWIDTH,
    HT_QUANTITY_MESSAGES,
    HT_QUANTITY_OVERLAP,
    HT_QUANTITY_P50,
    HT_QUANTITY_P99,
    HT_QUANTITY_P999,
    HT_QUANTITY_MAX
} ht_quantity;

/* Whether any point has it. */
bool ht_series_has(const ht_series *series, ht_quantity quantity);

/* The cache line's trip at which its line is drawn; NaN where the cores were not timed. */
double ht_series_floor(const ht_input *input, const ht_series *series);

/* With its dots and jumps. The label, the detail and the style are left to the caller. */
ht_line ht_line_of(const ht_input *input, const ht_series *series, ht_quantity quantity);

/* A link scan is drawn as a map, and not as a line. */
bool ht_table_is_scan(const ht_table *table);

#endif
