/* How two measurements differ, and which flags would make them one. */
#ifndef HT_ANALYSIS_COMPARE_MISMATCH_H
#define HT_ANALYSIS_COMPARE_MISMATCH_H

#include "analysis/pool/series.h"

/* The least distance of series that cannot be compared, and of those that are not even the same test. */
enum { HT_CONFLICT = 1000, HT_OTHER_TEST = HT_PARAMETER_COUNT * HT_CONFLICT };

/* 0 for equal measurements. What a log does not state is more likely the usual value than another. */
int ht_mismatch_distance(const ht_series *before, const ht_series *after);

/* The caller frees these. "op (send against isend)"; and "to compare them, run NEW with --op send". */
char *ht_mismatch_describe(const ht_series *before, const ht_series *after);
char *ht_mismatch_advise(const ht_series *before, const ht_series *after);

#endif
