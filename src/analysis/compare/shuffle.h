/* How large a difference appears, at any point, when whole launches are dealt to the two sides by chance. */
#ifndef HT_ANALYSIS_COMPARE_SHUFFLE_H
#define HT_ANALYSIS_COMPARE_SHUFFLE_H

#include "analysis/compare/sample.h"

/* Whether there are so many deals that one of them is as rare as `chance`. */
bool ht_shuffle_can_tell(size_t old_launches, size_t new_launches, double chance);

/*
 * Sets the variance that is added to each side's in every t, so that points which are steady by chance do not set the
 * limit. It is that of the series' quieter points, and does not depend on the deal.
 */
void ht_shuffle_cushion(ht_samples *samples);

/* What the largest |t| of Welch, over all points, exceeds with at most that chance. The series share their launches. */
double ht_shuffle_limit(const ht_samples *const *series, size_t count, double chance);

#endif
