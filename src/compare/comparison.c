#include "compare/comparison.h"

#include <stdlib.h>

#include "compare/judge.h"
#include "compare/match.h"
#include "compare/setup.h"
#include "compare/wording.h"

const char *const HT_SIDE_NAMES[] = {"OLD", "NEW"};
const char *const HT_CHANGE_NAMES[] = {
    [HT_SLOWER] = "slower", [HT_FASTER] = "faster", [HT_SAME] = "same", [HT_INCONCLUSIVE] = "inconclusive"};

/*
 * A launch that is on both sides counts on one: in OLD, as when NEW is OLD's file with more appended, unless NEW has no
 * others. Returns whether the sides hold just the same launches, in which case both keep them.
 */
static bool share_out(ht_comparison *self, bool *const *left_out)
{
    size_t shared = 0;
    for (int side = 0; side < HT_SIDES; side++) {
        for (size_t i = 0; i < self->results[side]->count; i++) {
            const ht_saved_launch *launch = &self->results[side]->launches[i];
            self->launches[side] += !launch->is_copy;
            shared += side == HT_NEW && !launch->is_copy && ht_results_hold(self->results[HT_OLD], launch);
        }
    }
    const int loser = shared < self->launches[HT_NEW] ? HT_NEW : HT_OLD;
    if (shared == 0 || shared == self->launches[loser])
        return shared > 0;
    for (size_t i = 0; i < self->results[loser]->count; i++)
        left_out[loser][i] = ht_results_hold(self->results[!loser], &self->results[loser]->launches[i]);
    self->launches[loser] -= shared;
    ht_words_add(&self->notes, "Both sides hold %zu launch%s, counted in %s only.", shared, ht_plural(shared, "es"),
                 HT_SIDE_NAMES[!loser]);
    return false;
}

ht_status ht_compare(const ht_results *before, const ht_results *after, ht_criteria criteria, ht_comparison *comparison,
                     ht_error *error)
{
    *comparison = (ht_comparison){.results = {before, after}, .threshold = criteria.threshold};
    bool *left_out[] = {ht_new(before->count, sizeof(bool)), ht_new(after->count, sizeof(bool))};
    const bool identical = share_out(comparison, left_out);
    for (int side = 0; side < HT_SIDES; side++) {
        comparison->gathered[side] = ht_series_gather_but(comparison->results[side], left_out[side]);
        if (ht_note_launches(comparison, side, left_out[side]) && side == HT_NEW)
            comparison->status = HT_CORRUPT;
        free(left_out[side]);
    }

    /* Wrong data may be the reason why no point is on both sides, and is then the answer. */
    const ht_status status = ht_match(comparison, error);
    if (status && !(comparison->status == HT_CORRUPT && comparison->count > 0))
        return status;
    ht_judge(comparison, identical ? 0 : criteria.false_alarm_rate);
    if (!comparison->status && comparison->verdicts[HT_SLOWER])
        comparison->status = HT_VERDICT;

    ht_setup_compare(comparison);
    for (size_t i = 0; i < comparison->count; i++)
        ht_note_series(&comparison->series[i]);
    comparison->summary = ht_summarise(comparison, identical);
    return HT_OK;
}

double ht_point_mb_per_s(const ht_compared_point *point, int side)
{
    const ht_figure *first = point->cells[side]->first;
    return first->mb_per_s * first->time_ns / point->time_ns[side];
}

void ht_comparison_free(ht_comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++) {
        ht_compared_series *series = &comparison->series[i];
        free(series->label);
        free(series->points);
        free(series->lone);
        ht_words_free(&series->notes);
    }
    for (size_t i = 0; i < comparison->difference_count; i++) {
        free(comparison->differences[i].name);
        free(comparison->differences[i].values[HT_OLD]);
        free(comparison->differences[i].values[HT_NEW]);
    }
    for (int side = 0; side < HT_SIDES; side++) {
        ht_words_free(&comparison->unmatched[side]);
        ht_series_free(&comparison->gathered[side]);
    }
    ht_words_free(&comparison->notes);
    free(comparison->series);
    free(comparison->differences);
    free(comparison->summary);
    *comparison = (ht_comparison){0};
}
