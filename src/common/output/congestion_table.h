/* The tests of `congestion` as one table, with a row for each. The terminal and the report show the same cells. */
#ifndef HT_COMMON_OUTPUT_CONGESTION_TABLE_H
#define HT_COMMON_OUTPUT_CONGESTION_TABLE_H

#include <stdio.h>

#include "common/base/units.h"
#include "common/records/records.h"

enum { HT_CONGESTION_FIGURES = 3 };

/* Median, mean and p99. */
extern const char *const HT_CONGESTION_FIGURE_NAMES[HT_CONGESTION_FIGURES];

/* A figure that is missing is "-". */
typedef struct {
    const char *unit; /* us, or MB/s */
    struct {
        ht_label quiet, loaded, impact;
    } figures[HT_CONGESTION_FIGURES];
    ht_label range, load_rate; /* of the median's impact; in MB/s */
} ht_congestion_row;

ht_congestion_row ht_congestion_row_of(const ht_point_record *point);

void ht_print_congestion_heads(FILE *out, const ht_test_record *test);
/* The start of a row, and its cells up to the samples. */
void ht_print_congestion_case(FILE *out, const ht_test_record *test);
void ht_print_congestion_figures(FILE *out, const ht_point_record *point);

#endif
