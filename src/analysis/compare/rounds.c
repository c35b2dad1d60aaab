#include "analysis/compare/rounds.h"

#include "common/base/random.h"

enum { FIRST_LOOK = 6 };

static size_t look_after(size_t round)
{
    return round + (round + 1) / 2;
}

static size_t early_looks(size_t max_rounds)
{
    size_t looks = 0;
    for (size_t round = FIRST_LOOK; round < max_rounds; round = look_after(round))
        looks++;
    return looks;
}

/* In each two rounds, each side goes first once. */
static int first_side(uint64_t seed, size_t round)
{
    return (int)((ht_hash(seed, (round - 1) / 2) + round) % 2);
}

static ht_status look(const ht_rounds *self, double rate, ht_comparison *comparison, ht_error *error)
{
    ht_comparison_free(comparison);
    ht_criteria criteria = *self->criteria;
    criteria.false_alarm_rate = rate;
    return ht_compare(&self->results[HT_OLD], &self->results[HT_NEW], criteria, comparison, error);
}

static bool is_decided(const ht_comparison *comparison)
{
    return comparison->status == HT_VERDICT || comparison->status == HT_CORRUPT ||
           comparison->verdicts[HT_INCONCLUSIVE] + comparison->undecided == 0;
}

/* Early looks share half of the rate, and the last has what they have not spent. */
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
            rate = rounds->criteria->false_alarm_rate / 2 / (double)early_looks(rounds->max_rounds);
            next_look = look_after(round);
        }
        left -= rate;
        if (status || (status = look(rounds, rate, comparison, error)))
            return status;
        if (!stop && is_decided(comparison))
            stop = "more would not have changed the answer";
    }
    ht_words_add(&comparison->notes, "The launches were interleaved, and stopped when %s.", stop);
    return HT_OK;
}
