/* Prints a comparison. */
#ifndef HT_ANALYSIS_COMPARE_PRINT_H
#define HT_ANALYSIS_COMPARE_PRINT_H

#include "analysis/compare/comparison.h"

/* These two shorten long lists, and say so. */
void ht_comparison_print_table(FILE *out, const ht_comparison *comparison);
void ht_comparison_print_markdown(FILE *out, const ht_comparison *comparison);

void ht_comparison_print_json(FILE *out, const ht_comparison *comparison);

#endif
