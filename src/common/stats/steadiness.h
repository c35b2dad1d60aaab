/* Signs that a point's samples are not of one steady state, so that their median and its interval mislead. */
#ifndef HT_COMMON_STATS_STEADINESS_H
#define HT_COMMON_STATS_STEADINESS_H

#include <stdbool.h>
#include <stddef.h>

/* With fewer samples, neither is ever found. */
enum { HT_MIN_FOR_SHAPE = 30 };

typedef struct {
    double one, other;
} ht_two_levels;

/* The medians of the first and the last third are over 20% apart, and so far apart that their intervals do not meet. */
bool ht_samples_drift(const double *samples, size_t count, ht_two_levels *levels);

/* At least a quarter lie near each of two levels that are over 30% apart, and hardly any lie half-way. */
bool ht_samples_have_two_peaks(const double *samples, size_t count, ht_two_levels *levels);

#endif
