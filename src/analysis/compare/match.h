/* Pairs the sides' series, and then their points. */
#ifndef HT_ANALYSIS_COMPARE_MATCH_H
#define HT_ANALYSIS_COMPARE_MATCH_H

#include "analysis/compare/comparison.h"

/*
 * Fills `series` and `unmatched` from `gathered`. Where no point is on both sides, it fails and says what differs.
 * Where there are too many measurements to try, it fails and leaves `series` NULL.
 */
ht_status ht_match(ht_comparison *comparison, ht_error *error);

#endif
