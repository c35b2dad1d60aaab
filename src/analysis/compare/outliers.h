/* Sets aside the few launches that lie far from all others, on whichever side those others are. */
#ifndef HT_ANALYSIS_COMPARE_OUTLIERS_H
#define HT_ANALYSIS_COMPARE_OUTLIERS_H

#include "analysis/compare/sample.h"

/* First launches that stand out over the whole series, then those that do at one point. */
void ht_outliers_remove(ht_samples *samples);

#endif
