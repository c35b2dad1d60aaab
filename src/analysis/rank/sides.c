/* A source is one side, unless it did a job in several ways: then each of them is one. */
#include <stdlib.h>

#include "analysis/rank/steps.h"
#include "common/base/arith.h"

/* `rows` says, by row of HT_PARAMETERS, which ones count. */
static bool are_alike(const ht_rank_entry *a, const ht_rank_entry *b, const bool *rows)
{
    bool alike = a->source == b->source;
    for (size_t row = 0; alike && row < HT_PARAMETER_COUNT; row++)
        alike = !rows[row] || ht_same_text(a->series->measurement.values[row], b->series->measurement.values[row]);
    return alike;
}

static bool separates(const ht_ranking *self, const ht_rank_source *source, const bool *rows, size_t row)
{
    for (const ht_ranked_job *job = self->jobs; job < self->jobs + self->job_count; job++)
        for (const ht_rank_entry *a = job->entries; a < job->entries + job->count; a++)
            for (const ht_rank_entry *b = job->entries; a->source == source && b < a; b++)
                if (are_alike(a, b, rows) &&
                    !ht_same_text(a->series->measurement.values[row], b->series->measurement.values[row]))
                    return true;
    return false;
}

/* A finding of wrong data with no failed point could be about any of its launch's tests. */
static bool has_unplaced_wrong_data(const ht_saved_launch *launch)
{
    for (size_t i = 0; i < launch->table_count; i++)
        for (size_t j = 0; j < launch->tables[i].count; j++)
            if (ht_text_is(launch->tables[i].points[j].verified, "failed"))
                return false;
    return ht_launch_has_note(launch, "corrupt-data");
}

static void join(ht_rank_side *side, ht_rank_entry *entry)
{
    entry->side = side;
    side->launches = ht_max(side->launches, entry->series->launches);
}

/* Wrong data counts against a side in any of its tests, ranked or not. */
static void check_launches(ht_rank_side *side, const ht_rank_entry *example, const bool *rows)
{
    const ht_series_list *list = &side->source->series;
    for (const ht_series *series = list->items; series < list->items + list->count; series++) {
        if (!are_alike(example, &(ht_rank_entry){example->source, .series = series}, rows))
            continue;
        for (size_t i = 0; i < series->count; i++)
            side->has_wrong_data |= series->cells[i].failed > 0;
        for (size_t i = 0; i < series->table_count; i++) {
            const ht_saved_launch *launch = &side->source->input->results->launches[series->launch_of[i]];
            side->has_wrong_data |= has_unplaced_wrong_data(launch);
            side->ended_early |= !launch->end.complete;
        }
    }
}

static ht_status split(ht_ranking *self, const ht_rank_source *source, ht_error *error)
{
    /* As few as tell its entries apart. The test's own row, which is the first, is tried last. */
    bool rows[HT_PARAMETER_COUNT] = {false};
    for (size_t i = 1; i <= HT_PARAMETER_COUNT; i++)
        rows[i % HT_PARAMETER_COUNT] = separates(self, source, rows, i % HT_PARAMETER_COUNT);

    const ht_rank_entry *examples[HT_MAX_SIDES];
    const size_t first = self->side_count;
    for (const ht_ranked_job *job = self->jobs; job < self->jobs + self->job_count; job++) {
        for (ht_rank_entry *entry = job->entries; entry < job->entries + job->count; entry++) {
            if (entry->source != source)
                continue;
            size_t side = first;
            while (side < self->side_count && !are_alike(examples[side], entry, rows))
                side++;
            if (side == HT_MAX_SIDES)
                return ht_rank_refuse_count(error);
            if (side == self->side_count) {
                examples[self->side_count++] = entry;
                self->sides[side].source = source;
                check_launches(&self->sides[side], entry, rows);
            }
            join(&self->sides[side], entry);
        }
    }
    return HT_OK;
}

ht_status ht_rank_find_sides(ht_ranking *ranking, ht_error *error)
{
    ranking->sides = ht_new(HT_MAX_SIDES, sizeof *ranking->sides);
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < ranking->source_count; i++)
        status = split(ranking, &ranking->sources[i], error);
    return status;
}
