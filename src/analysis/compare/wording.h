/* The sentences of a comparison's notes. */
#ifndef HT_ANALYSIS_COMPARE_WORDING_H
#define HT_ANALYSIS_COMPARE_WORDING_H

#include "analysis/compare/comparison.h"

static inline const char *ht_plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* What a reader should know before trusting the series' verdicts. */
void ht_note_series(ht_compared_series *series);

/* Notes incomplete launches and wrong data, in any test. Returns whether any data arrived wrong. */
bool ht_note_launches(ht_comparison *comparison, int side);

bool ht_launch_has_note(const ht_saved_launch *launch, const char *code);
bool ht_launch_has_wrong_data(const ht_saved_launch *launch);

#endif
