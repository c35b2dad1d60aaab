/* The sentences of a comparison: its caveats and its answer. */
#ifndef HT_COMPARE_WORDING_H
#define HT_COMPARE_WORDING_H

#include "compare/comparison.h"

static inline const char *ht_plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* What a reader should know before trusting the series' verdicts. */
void ht_note_series(ht_compared_series *series);

/* Notes incomplete launches and wrong data, in any test. Returns whether any data arrived wrong. */
bool ht_note_launches(ht_comparison *comparison, int side, const bool *left_out);

/* The caller frees it. */
char *ht_summarise(const ht_comparison *comparison, bool identical);

#endif
