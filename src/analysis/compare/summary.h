/* The answer of a comparison, as one line. */
#ifndef HT_ANALYSIS_COMPARE_SUMMARY_H
#define HT_ANALYSIS_COMPARE_SUMMARY_H

#include "analysis/compare/comparison.h"

/* The caller frees it. */
char *ht_summarise(const ht_comparison *comparison);

#endif
