#include "common/survey/ranking.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/*
 * Of two engines, either may lead by chance at any of three sizes: 2.394 deviations are passed 1 time in 6 x 20.
 * With more engines a lead takes two such tests or more at once, so each asks less: four launches all ahead of four.
 */
#define DEVIATIONS_FOR_TWO 2.394
#define DEVIATIONS_FOR_MORE 2.16

/* Mann and Whitney's test, which one disturbed launch does not upset. In so far a tail, the normal curve errs safely.
 */
static bool beats(const ht_entrant *one, const ht_entrant *other, double deviations)
{
    double wins = 0;
    for (size_t i = 0; i < one->launches; i++)
        for (size_t j = 0; j < other->launches; j++)
            wins += one->times[i] < other->times[j];
    const double pairs = (double)one->launches * (double)other->launches;
    const double deviation = sqrt(pairs * (double)(one->launches + other->launches + 1) / 12);
    return other->median > HT_MIN_LEAD * one->median && wins - pairs / 2 - 0.5 >= deviations * deviation;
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
                all = beats(&entrants[i], &entrants[j], count == 2 ? DEVIATIONS_FOR_TWO : DEVIATIONS_FOR_MORE);
        if (all)
            return leaders;
    }
    return count;
}
