#include "common/stats/cores.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"

#define DISTANCE_RATIO 1.4

bool ht_same_distance(double one_ns, double other_ns)
{
    return !(one_ns > DISTANCE_RATIO * other_ns || other_ns > DISTANCE_RATIO * one_ns);
}

double ht_usual_distance(const double *handoffs_ns, size_t count)
{
    double *timed = ht_new(count, sizeof *timed);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (handoffs_ns[i] > 0)
            timed[known++] = handoffs_ns[i];
    double *sorted = ht_stats_sorted(timed, known), usual_ns = NAN;
    for (size_t first = 0, end = 0, most = 0; first < known; first++) {
        while (end < known && ht_same_distance(sorted[first], sorted[end]))
            end++;
        if (end - first > most) {
            most = end - first;
            usual_ns = sorted[first + most / 2];
        }
    }
    free(sorted);
    free(timed);
    return usual_ns;
}

ht_estimate ht_allow_for_slowdown(ht_estimate estimate, double slowdown)
{
    if (slowdown > 1 && isfinite(estimate.low + estimate.high)) {
        estimate.low = fmin(estimate.low, estimate.median / slowdown);
        estimate.high = fmax(estimate.high, estimate.median * slowdown);
    }
    return estimate;
}
