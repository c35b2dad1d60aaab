#include "common/survey/ranking.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/stats/stats.h"

/* Of two equal engines, either may lead by chance at any of three sizes: this is passed 1 time in 6 x 20. */
#define DEVIATIONS 2.394

/* Mann and Whitney's test, which one disturbed launch does not upset. So far out, the normal curve errs safely. */
static bool wins_most(const ht_entrant *one, const ht_entrant *other)
{
    double wins = 0;
    for (size_t i = 0; i < one->launches; i++)
        for (size_t j = 0; j < other->launches; j++)
            wins += one->times[i] < other->times[j];
    const double pairs = (double)one->launches * (double)other->launches;
    const double deviation = sqrt(pairs * (double)(one->launches + other->launches + 1) / 12);
    return wins - pairs / 2 - 0.5 >= DEVIATIONS * deviation;
}

static ht_estimate range_of(const ht_entrant *entrant)
{
    ht_estimate range = {entrant->median, INFINITY, 0};
    for (size_t i = 0; i < entrant->launches; i++) {
        range.low = fmin(range.low, entrant->times[i]);
        range.high = fmax(range.high, entrant->times[i]);
    }
    return range;
}

/* Four launches a side are too few for that test. Chance seldom leaves a gap of half their wider range. */
static bool is_far_ahead(const ht_entrant *one, const ht_entrant *other)
{
    const ht_estimate a = range_of(one), b = range_of(other);
    return b.low / a.high > sqrt(fmax(a.high / a.low, b.high / b.low));
}

bool ht_entrant_beats(const ht_entrant *one, const ht_entrant *other)
{
    return other->median / fmax(other->core_slowdown, 1) > HT_MIN_LEAD * one->median &&
           (wins_most(one, other) || is_far_ahead(one, other));
}

static int fastest_first(const void *left, const void *right)
{
    const ht_entrant *a = left, *b = right;
    return (a->median > b->median) - (a->median < b->median);
}

size_t ht_rank_entrants(ht_entrant *entrants, size_t count)
{
    qsort(entrants, count, sizeof *entrants, fastest_first);
    for (size_t leaders = 1; leaders < count; leaders++) {
        bool all = true;
        for (size_t i = 0; all && i < leaders; i++)
            for (size_t j = leaders; all && j < count; j++)
                all = ht_entrant_beats(&entrants[i], &entrants[j]);
        if (all)
            return leaders;
    }
    return count;
}
