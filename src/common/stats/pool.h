/* The one way to pool launches. Launches differ by more than one launch's samples do, so each counts as one value. */
#ifndef HT_COMMON_STATS_POOL_H
#define HT_COMMON_STATS_POOL_H

#include <stdbool.h>

#include "common/stats/stats.h"

/*
 * The median of one value from each launch, with an interval. NaNs are left out, and with no value all is NaN.
 *   1 launch       `own`, which is that launch's estimate from its samples
 *   2 to 5         their range, as they are too few for a 95% interval
 *   6 or more      the median's 95% interval; up to 8, that is their range too
 * Pool times, and derive a rate from the pooled time.
 */
ht_estimate ht_pool(const double *values, size_t launches, ht_estimate own);

/* What the interval of two launches or more is: "their range" or "the 95% interval". */
const char *ht_pool_interval_name(size_t launches);

/* What fewer than half of the launches found may be chance, and is not shown. */
static inline bool ht_pool_agrees(size_t finders, size_t launches)
{
    return 2 * finders >= launches;
}

#endif
