#include "analysis/compare/sample.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/compare/steps.h"
#include "common/base/arith.h"

/* The standard normal density at the quartiles, 0.674 from the mean: half of all values lie where it is higher. */
#define TYPICAL_DENSITY 0.32

static bool is_to_judge(const ht_compared_point *point)
{
    return !point->pairs && !point->cores_moved && point->cells[HT_OLD]->launches >= HT_MIN_LAUNCHES &&
           point->cells[HT_NEW]->launches >= HT_MIN_LAUNCHES;
}

size_t *ht_number_launches(const ht_series *series, size_t first)
{
    size_t *numbers = ht_new(series->launch_of[series->table_count - 1] + 1, sizeof *numbers);
    for (size_t i = 0; i < series->table_count; i++) {
        first += i > 0 && series->launch_of[i] != series->launch_of[i - 1];
        numbers[series->launch_of[i]] = first;
    }
    return numbers;
}

ht_samples ht_samples_of(const ht_compared_series *series)
{
    ht_samples samples = {.launches = {series->sides[HT_OLD]->launches, series->sides[HT_NEW]->launches}};
    size_t *numbers[] = {ht_number_launches(series->sides[HT_OLD], 0),
                         ht_number_launches(series->sides[HT_NEW], samples.launches[HT_OLD])};
    size_t total = 0;
    for (size_t i = 0; i < series->count; i++)
        total += series->points[i].cells[HT_OLD]->launches + series->points[i].cells[HT_NEW]->launches;
    samples.items = ht_new(series->count, sizeof *samples.items);
    ht_observation *next = samples.storage = ht_new(total, sizeof *next);

    for (ht_compared_point *point = series->points; point < series->points + series->count; point++) {
        if (!is_to_judge(point))
            continue;
        ht_observation *first = next;
        for (int side = 0; side < HT_SIDES; side++) {
            const ht_cell *cell = point->cells[side];
            for (size_t i = 0; i < cell->launches; i++)
                *next++ = (ht_observation){log(cell->times_ns[i]), numbers[side][cell->launch_of[i]]};
        }
        samples.items[samples.count++] = (ht_sample){point, first, (size_t)(next - first)};
    }
    free(numbers[HT_OLD]);
    free(numbers[HT_NEW]);
    return samples;
}

ht_sums ht_sum_side(const ht_samples *samples, const ht_sample *sample, int side)
{
    ht_sums sums = {0};
    for (size_t i = 0; i < sample->count; i++) {
        const double value = sample->items[i].value - sample->items[0].value;
        if (ht_side_of(samples, sample->items[i].launch) == side)
            sums = (ht_sums){sums.count + 1, sums.sum + value, sums.squares + value * value};
    }
    return sums;
}

static int ascending(const void *left, const void *right)
{
    const ht_observation *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

double ht_sample_scatter(ht_sample *sample)
{
    qsort(sample->items, sample->count, sizeof *sample->items, ascending);
    const size_t lag = ht_max(2, sample->count / 6), count = sample->count - lag;
    double *spacings = ht_new(count, sizeof *spacings);
    for (size_t i = 0; i < count; i++)
        spacings[i] = sample->items[i + lag].value - sample->items[i].value;
    const double spacing = ht_stats_estimate(spacings, count).median;
    free(spacings);
    return spacing * TYPICAL_DENSITY * (double)sample->count / (double)lag;
}

void ht_samples_free(ht_samples *samples)
{
    free(samples->items);
    free(samples->storage);
}
