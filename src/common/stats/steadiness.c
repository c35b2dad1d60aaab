#include "common/stats/steadiness.h"

#include <math.h>
#include <stdlib.h>

#include "common/stats/stats.h"

#define MIN_DRIFT 1.2
#define MIN_PEAK_RATIO 1.3

bool ht_samples_drift(const double *samples, size_t count, ht_two_levels *levels)
{
    if (count < HT_MIN_FOR_SHAPE)
        return false;
    const size_t third = count / 3;
    const ht_estimate first = ht_stats_estimate(samples, third),
                      last = ht_stats_estimate(samples + count - third, third);
    *levels = (ht_two_levels){first.median, last.median};
    return (last.median > MIN_DRIFT * first.median && last.low > first.high) ||
           (first.median > MIN_DRIFT * last.median && first.low > last.high);
}

static size_t count_near(const double *samples, size_t count, double level, double half_width)
{
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += fabs(samples[i] - level) <= half_width;
    return near;
}

bool ht_samples_have_two_peaks(const double *samples, size_t count, ht_two_levels *levels)
{
    if (count < HT_MIN_FOR_SHAPE)
        return false;
    /* A peak that holds a quarter of the samples has the eighth from its end inside it. */
    double *sorted = ht_stats_sorted(samples, count);
    const double low = sorted[count / 8], high = sorted[count - 1 - count / 8], half_width = (high - low) / 4;
    free(sorted);

    *levels = (ht_two_levels){low, high};
    return high > MIN_PEAK_RATIO * low && 4 * count_near(samples, count, low, half_width) >= count &&
           4 * count_near(samples, count, high, half_width) >= count &&
           20 * count_near(samples, count, (low + high) / 2, half_width) <= count;
}
