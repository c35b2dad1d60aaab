/* How large a difference appears, at any point, when whole launches are assigned to the two sides by chance. */
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/sample.h"
#include "common/base/random.h"

/* Where there are too many splits to try, a seeded choice of them is tried: enough that several lie past the limit. */
enum { MIN_SPLITS = 1000, SPLITS_PAST_LIMIT = 20, FEW_PAST_LIMIT = 4 };

/* With equal sides, a split and its mirror image give one |t|, and count as one. */
static double possible_splits(size_t old_launches, size_t new_launches)
{
    double splits = old_launches == new_launches ? 0.5 : 1;
    for (size_t i = 1; i <= old_launches && isfinite(splits); i++)
        splits = splits * (double)(new_launches + i) / (double)i;
    return splits;
}

bool ht_permutation_can_tell(size_t old_launches, size_t new_launches, double chance)
{
    return possible_splits(old_launches, new_launches) * chance >= 1;
}

void ht_permutation_pad(ht_samples *samples)
{
    if (samples->count < 4)
        return;
    double *scatters = ht_new(samples->count, sizeof *scatters);
    for (size_t i = 0; i < samples->count; i++)
        scatters[i] = ht_sample_scatter(&samples->items[i]);
    double *sorted = ht_stats_sorted(scatters, samples->count);
    samples->added_variance = pow(sorted[(samples->count - 1) / 4], 2);
    free(sorted);
    free(scatters);
}

static double squared_t(const ht_sample *sample, double added_variance, const double *is_new)
{
    ht_sums all = {.count = (double)sample->count}, one = {0};
    for (size_t i = 0; i < sample->count; i++) {
        const double value = sample->items[i].value - sample->items[0].value, in = is_new[sample->items[i].launch];
        all.sum += value;
        all.squares += value * value;
        one.count += in;
        one.sum += in * value;
        one.squares += in * value * value;
    }
    const ht_sums other = {all.count - one.count, all.sum - one.sum, all.squares - one.squares};
    if (one.count < 2 || other.count < 2)
        return 0;
    const double shift = one.sum / one.count - other.sum / other.count;
    return shift * shift /
           ((ht_variance(&one) + added_variance) / one.count + (ht_variance(&other) + added_variance) / other.count);
}

static double largest_t(const ht_samples *const *series, size_t count, const double *is_new)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < series[i]->count; j++) {
            const double squared = squared_t(&series[i]->items[j], series[i]->added_variance, is_new);
            largest = squared > largest ? squared : largest;
        }
    }
    return sqrt(largest);
}

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b;
    *b = held;
}

/* In lexicographic order. So launch 0 stays in OLD for the first half of the splits, which has no mirror images. */
static void next_split(double *is_new, size_t launches)
{
    size_t rise = launches - 1, last = launches - 1;
    while (rise > 0 && is_new[rise - 1] >= is_new[rise])
        rise--;
    if (rise == 0)
        return;
    while (is_new[last] == 0)
        last--;
    swap(&is_new[rise - 1], &is_new[last]);
    for (last = launches - 1; rise < last; rise++, last--)
        swap(&is_new[rise], &is_new[last]);
}

static void random_split(double *is_new, size_t launches, uint64_t *random)
{
    for (size_t left = launches; left > 1; left--)
        swap(&is_new[left - 1], &is_new[ht_random_next(random) % left]);
}

double ht_permutation_limit(const ht_samples *const *series, size_t count, double chance, bool is_hurried)
{
    const size_t *sides = series[0]->launches, launches = sides[HT_OLD] + sides[HT_NEW];
    const double possible = possible_splits(sides[HT_OLD], sides[HT_NEW]);
    const double wanted = fmax(MIN_SPLITS, SPLITS_PAST_LIMIT / chance);
    const double drawn = is_hurried ? fmax(MIN_SPLITS, FEW_PAST_LIMIT / chance) : wanted;
    const size_t splits = (size_t)round(possible <= wanted ? possible : drawn);

    double *is_new = ht_new(launches, sizeof *is_new), *largest = ht_new(splits, sizeof *largest);
    for (size_t launch = sides[HT_OLD]; launch < launches; launch++)
        is_new[launch] = 1;
    uint64_t random = 0;
    for (size_t split = 0; split < splits; split++) { /* the first is the real one */
        largest[split] = largest_t(series, count, is_new);
        if (possible <= wanted)
            next_split(is_new, launches);
        else
            random_split(is_new, launches, &random);
    }

    double *sorted = ht_stats_sorted(largest, splits);
    const double limit = sorted[splits - 1 - (size_t)(chance * (double)splits)];
    free(sorted);
    free(largest);
    free(is_new);
    return limit;
}
