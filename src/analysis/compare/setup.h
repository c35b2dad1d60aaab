/* Finds what differs between the set-ups of the launches that were compared. */
#ifndef HT_ANALYSIS_COMPARE_SETUP_H
#define HT_ANALYSIS_COMPARE_SETUP_H

#include "analysis/compare/comparison.h"

/* Fills `differences`, and notes what only one side states. */
void ht_setup_compare(ht_comparison *comparison);

#endif
