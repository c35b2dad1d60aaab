/* The one way to pool launches. Launches differ by more than one launch's samples do, so each counts as one value. */
#ifndef HT_COMMON_STATS_POOL_H
#define HT_COMMON_STATS_POOL_H

#include <stdbool.h>

#include "common/records/records.h"
#include "common/stats/cores.h"

/*
 * The median of one value from each launch, with an interval. NaNs are left out, and with no value all is NaN.
 *   1 launch       `own`, which is that launch's estimate from its samples
 *   2 to 5         their range, as they are too few for a 95% interval
 *   6 or more      the median's 95% interval; up to 8, that is their range too
 * Pool times, and derive a rate from the pooled time.
 */
ht_estimate ht_pool(const double *values, size_t launches, ht_estimate own);

/* What one launch found at one distance between its cores. A launch may have two. */
typedef struct {
    ht_estimate time;
    double handoff_ns, core_slowdown; /* NaN where the cores were not timed */
    size_t launch;                    /* its figures stand together */
} ht_figure;

/* Writes those of a point that has a time, and returns how many. */
enum { HT_MAX_FIGURES = 2 };
size_t ht_figures_of(const ht_point_record *point, size_t launch, ht_figure *figures);

/* The distance that most figures have; but `usual_ns`, if that is not NaN and has not far fewer. NaN if none has one.
 */
double ht_pool_distance(const ht_figure *figures, size_t count, double usual_ns);

/* Copies a figure for each launch that has one at this distance, and returns how many. */
size_t ht_pool_select(const ht_figure *figures, size_t count, double handoff_ns, ht_figure *selected);

typedef struct {
    ht_estimate time; /* as ht_pool gives it, and wide enough for the cores' slowdown */
    double handoff_ns, core_slowdown;
    size_t launches;
} ht_pooled;

/* Of the figures at this distance; and of those at the commonest other one. Either may have no launches. */
ht_pooled ht_pool_at(const ht_figure *figures, size_t count, double handoff_ns);
ht_pooled ht_pool_elsewhere(const ht_figure *figures, size_t count, double handoff_ns);

/* What the interval of two launches or more is: "their range" or "the 95% interval". */
const char *ht_pool_interval_name(size_t launches);

/*
 * Whether a size that a search found is shown. Chance does not give the same byte twice, and a search often misses a
 * small step: so two launches must have found it, unless there was only one, and a quarter of all.
 */
static inline bool ht_pool_agrees(size_t finders, size_t launches)
{
    return finders >= launches || (finders >= 2 && 4 * finders >= launches);
}

#endif
