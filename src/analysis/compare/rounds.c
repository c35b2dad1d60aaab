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

bool ht_is_look(ht_looks *looks, size_t round, bool is_last, double *rate)
{
    looks->next = looks->next ? looks->next : FIRST_LOOK;
    const bool is_planned = round == looks->next;
    *rate = is_last      ? looks->rate - looks->spent
            : is_planned ? looks->rate * share_of_look(round, looks->max_rounds)
                         : 0;
    looks->spent += *rate;
    looks->next = is_planned ? look_after(round) : looks->next;
    return is_last || is_planned || round == 1;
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
    if (self->is_decided)
        return self->is_decided(self->context, comparison) ? "no point was still open" : NULL;
    if (is_decided(comparison))
        return comparison->status == HT_OK ? "no point was still open" : "more would not have changed the answer";
    const char *enough = self->review ? self->review(self->context, round, comparison) : NULL;
    return comparison->status == HT_OK ? enough : NULL;
}

ht_status ht_compare_rounds(const ht_rounds *rounds, ht_comparison *comparison, ht_error *error)
{
    *comparison = (ht_comparison){0};
    ht_looks looks = {rounds->criteria->false_alarm_rate, .max_rounds = rounds->max_rounds};
    const char *stop = NULL;
    for (size_t round = 1; !stop; round++) {
        ht_status status = rounds->play(rounds->context, round, first_side(rounds->seed, round), &stop, error);
        if (!stop && round == rounds->max_rounds)
            stop = "the budget of launches was spent";
        double rate = 0;
        if (!status && !ht_is_look(&looks, round, stop != NULL, &rate))
            continue;
        if (status || (status = look(rounds, round, rate, comparison, error)))
            return status;
        stop = stop ? stop : why_stop(rounds, round, comparison);
    }
    ht_words_add(&comparison->notes, "The launches were interleaved, and stopped when %s.", stop);
    return HT_OK;
}
