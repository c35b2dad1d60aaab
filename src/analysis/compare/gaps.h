/* Finds what OLD measured and NEW lacks, and tells a failure of NEW from something that the user left out. */
#ifndef HT_ANALYSIS_COMPARE_GAPS_H
#define HT_ANALYSIS_COMPARE_GAPS_H

#include "analysis/compare/comparison.h"

/* Adds to `failures` and `gaps`, and counts what was left out on purpose. The sides have been matched. */
void ht_find_gaps(ht_comparison *comparison);

#endif
