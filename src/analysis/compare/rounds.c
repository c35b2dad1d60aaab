#include "analysis/compare/rounds.h"

#include <math.h>

#include "common/base/random.h"

enum { FIRST_LOOK = 6 };

static size_t look_after(size_t round)
{
    return round + (round + 2) / 3;
}

/*
 * The looks before the last share half of the rate. The first has a quarter of that at least, since six launches a
 * side can be split in too few ways for less.
 */
static double share_of_look(size_t round, size_t max_rounds)
{
    double looks = 0;
    for (size_t at = FIRST_LOOK; at < max_rounds; at = look_after(at))
        looks++;
    const double first = 1 / fmin(looks, 4);
    return (round == FIRST_LOOK ? first : (1 - first) / (looks - 1)) / 2;
}

/* In each two rounds, each side goes first once. */
static int first_side(uint64_t seed, size_t round)
{
    return (int)((ht_hash(seed, (round - 1) / 2) + round) % 2);
}

static ht_status look(const ht_rounds *self, size_t round, double rate, ht_comparison *comparison, ht_error *error)
{
    ht_comparison_free(comparison);
    ht_criteria criteria = *self->criteria;
    criteria.false_alarm_rate = rate;
    criteria.rounds = round;
    return ht_compare(&self->results[HT_OLD], &self->results[HT_NEW], criteria, comparison, error);
}

static bool is_decided(const ht_comparison *comparison)
{
    if (comparison->status == HT_VERDICT || comparison->status == HT_CORRUPT)
        return true;
    for (size_t i = 0; i < comparison->count; i++)
        for (size_t j = 0; j < comparison->series[i].count; j++)
            if (ht_point_is_open(&comparison->series[i].points[j], &comparison->criteria))
                return false;
    return true;
}

/* NULL to go on. */
static const char *why_stop(const ht_rounds *self, size_t round, const ht_comparison *comparison)
{
    if (is_decided(comparison))
        return comparison->status == HT_OK ? "no point was still open" : "more would not have changed the answer";
    const char *enough = self->review ? self->review(self->context, round, comparison) : NULL;
    return comparison->status == HT_OK ? enough : NULL;
}

/* The last look has what the others have not spent. */
ht_status ht_compare_rounds(const ht_rounds *rounds, ht_comparison *comparison, ht_error *error)
{
    *comparison = (ht_comparison){0};
    double left = rounds->criteria->false_alarm_rate;
    const char *stop = NULL;
    for (size_t round = 1, next_look = FIRST_LOOK; !stop; round++) {
        ht_status status = rounds->play(rounds->context, round, first_side(rounds->seed, round), &stop, error);
        if (!stop && round == rounds->max_rounds)
            stop = "the budget of launches was spent";
        if (!status && !stop && round != next_look && round > 1)
            continue;

        /* The look after the first round is free. It gives no verdict, but shows sides that cannot be compared. */
        double rate = stop ? left : 0;
        if (!stop && round == next_look) {
            rate = rounds->criteria->false_alarm_rate * share_of_look(round, rounds->max_rounds);
            next_look = look_after(round);
        }
        left -= rate;
        if (status || (status = look(rounds, round, rate, comparison, error)))
            return status;
        stop = stop ? stop : why_stop(rounds, round, comparison);
    }
    ht_words_add(&comparison->notes, "The launches were interleaved, and stopped when %s.", stop);
    return HT_OK;
}
