/* The logarithms of one point's times, from both sides. */
#ifndef HT_ANALYSIS_COMPARE_SAMPLE_H
#define HT_ANALYSIS_COMPARE_SAMPLE_H

#include "analysis/compare/comparison.h"

/* Of log times. Launches that agree to the last digit of a log are not known to be closer than 0.1%. */
#define HT_MIN_VARIANCE 1e-6

typedef struct {
    double value;
    size_t launch; /* numbered within the series, OLD's first */
} ht_observation;

typedef struct {
    ht_compared_point *point;
    ht_observation *items;
    size_t count;
} ht_sample;

/* Of one series: the points that have enough launches for a verdict. */
typedef struct {
    ht_sample *items;
    size_t count;
    size_t launches[HT_SIDES];
    double cushion; /* a variance: see shuffle.h */
    ht_observation *storage;
} ht_samples;

ht_samples ht_samples_of(const ht_compared_series *series);
void ht_samples_free(ht_samples *samples);

/*
 * Sorts the sample, and estimates a standard deviation from the distances between neighbours. It is blind to the
 * sides, and a step between them, or an outlier, hardly widens it.
 */
double ht_sample_scatter(ht_sample *sample);

static inline int ht_side_of(const ht_samples *samples, size_t launch)
{
    return launch < samples->launches[HT_OLD] ? HT_OLD : HT_NEW;
}

typedef struct {
    double count, sum, squares;
} ht_sums;

/* Of the values less the sample's first, which keeps the squares small. */
ht_sums ht_sum_side(const ht_samples *samples, const ht_sample *sample, int side);

/* Of one value, from at least two. */
static inline double ht_variance(const ht_sums *sums)
{
    const double variance = (sums->squares - sums->sum * sums->sum / sums->count) / (sums->count - 1);
    return variance > HT_MIN_VARIANCE ? variance : HT_MIN_VARIANCE;
}

#endif
