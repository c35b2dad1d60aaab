/*
 * --shuffle: each point is visited in many rounds, so that a slow spell of the machine falls on all alike. The first
 * visit checks the data and sizes the others; the last checks it again. A sample is then the median of one visit.
 */
#ifndef HT_WORKER_MEASURE_ROUNDS_H
#define HT_WORKER_MEASURE_ROUNDS_H

#include "worker/measure/visit.h"

enum { HT_VISITS = HT_MIN_FOR_STRETCHES }; /* besides the first */

/* The order of visits, which is the same on every rank. The caller frees `order`. */
typedef struct {
    size_t *order, points;
    size_t round, place;
    uint64_t random;
} ht_rounds;

ht_rounds ht_rounds_of(size_t points, uint64_t seed);
/* Sets the next point to visit. False when only the last round is left. */
bool ht_rounds_next(ht_rounds *rounds, size_t *point);

/* What one point's visits have found. Starts zeroed. */
typedef struct ht_visits {
    uint64_t iterations; /* in each; 0 before the first */
    size_t count;
    double medians_ns[HT_VISITS], total_ns; /* on rank 0 */
} ht_visits;

/* Gives the point the counts and the checks of its next visit. */
void ht_visits_prepare(ht_visits *visits, ht_point *point);

/* Every rank calls it. After the last visit, the timing holds the samples of all in place of its own. */
void ht_visits_add(ht_visits *visits, const ht_team *team, const ht_plan *plan, ht_timing *timing);

#endif
