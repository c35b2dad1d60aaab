#include "common/stats/histogram.h"

#include <math.h>
#include <stddef.h>

#include "common/base/arith.h"

enum { STEPS = 1 << HT_HISTOGRAM_STEP_BITS };

static uint64_t bucket_of(uint64_t time_ns)
{
    if (time_ns < STEPS)
        return time_ns;
    const int shift = 63 - __builtin_clzll(time_ns) - HT_HISTOGRAM_STEP_BITS;
    return ht_min((uint64_t)shift * STEPS + (time_ns >> shift), HT_HISTOGRAM_BUCKETS - 1);
}

static double middle_of(int bucket)
{
    if (bucket < STEPS)
        return bucket;
    const double width = ldexp(1, bucket / STEPS - 1);
    return (STEPS + bucket % STEPS) * width + (width - 1) / 2;
}

void ht_histogram_add(ht_histogram *histogram, uint64_t time_ns)
{
    histogram->counts[bucket_of(time_ns)]++;
    if ((double)time_ns > histogram->max_ns)
        histogram->max_ns = (double)time_ns;
}

void ht_histogram_merge(ht_histogram *sum, const ht_histogram *more)
{
    for (size_t i = 0; i < HT_HISTOGRAM_BUCKETS; i++)
        if (more->counts[i] > 0)
            sum->counts[i] += more->counts[i];
    sum->max_ns = fmax(sum->max_ns, more->max_ns);
}

double ht_histogram_count(const ht_histogram *histogram)
{
    double count = 0;
    for (int bucket = 0; bucket < HT_HISTOGRAM_BUCKETS; bucket++)
        count += histogram->counts[bucket];
    return count;
}

/* The small term keeps 99.9% of 1000 from rounding up to 1000. */
static double rank_of(const ht_histogram *histogram, double percent)
{
    return fmax(ceil(ht_histogram_count(histogram) * percent / 100 - 1e-6), 1);
}

double ht_histogram_nearest(const ht_histogram *histogram, double percent)
{
    double left = rank_of(histogram, percent);
    int bucket = 0;
    while (bucket + 1 < HT_HISTOGRAM_BUCKETS && left > histogram->counts[bucket])
        left -= histogram->counts[bucket++];
    return fmin(middle_of(bucket), histogram->max_ns);
}

double ht_histogram_percentile(const ht_histogram *histogram, double percent)
{
    return rank_of(histogram, percent) < ht_histogram_count(histogram) ? ht_histogram_nearest(histogram, percent) : NAN;
}
