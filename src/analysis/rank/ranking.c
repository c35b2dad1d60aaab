#include "analysis/rank/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/rank/steps.h"

const char *const HT_RANK_VERDICT_NAMES[] = {
    [HT_RANK_FASTEST] = "fastest",       [HT_RANK_TIED] = "tied",
    [HT_RANK_SLOWER] = "slower",         [HT_RANK_INCONCLUSIVE] = "inconclusive",
    [HT_RANK_INDICATIVE] = "indicative", [HT_RANK_ALONE] = "alone",
    [HT_RANK_MISSING] = "missing",       [HT_RANK_WRONG_DATA] = "wrong-data"};

static ht_status status_of(const ht_ranking *self)
{
    if (self->has_wrong_data)
        return HT_CORRUPT;
    bool lacks = false;
    for (size_t i = 0; i < self->source_count; i++)
        lacks |= self->sources[i].is_given && !self->sources[i].is_ranked;
    for (size_t i = 0; i < self->side_count; i++)
        lacks |= self->sides[i].missing && self->sides[i].ended_early;
    const size_t *sizes = self->verdicts;
    const bool is_decided =
        !sizes[HT_RANK_INCONCLUSIVE] && !sizes[HT_RANK_INDICATIVE] && sizes[HT_RANK_FASTEST] + sizes[HT_RANK_TIED] > 0;
    return is_decided && !lacks ? HT_OK : HT_NO_VERDICT;
}

ht_status ht_rank(const ht_rank_input *inputs, size_t count, ht_criteria criteria, ht_ranking *ranking, ht_error *error)
{
    if (criteria.rule_out == 0)
        criteria.rule_out = fmax(HT_DEFAULT_RULE_OUT, criteria.threshold);
    *ranking = (ht_ranking){.criteria = criteria};
    ht_status status = ht_rank_find_sources(ranking, inputs, count, error);
    if (status || (status = ht_rank_find_jobs(ranking, error)) || (status = ht_rank_find_sides(ranking, error)))
        return status;
    ht_rank_name_sides(ranking);
    for (size_t i = 0; i < ranking->job_count; i++)
        ht_rank_order(&ranking->jobs[i], criteria.across_distances);
    ht_rank_judge(ranking);
    for (size_t i = 0; i < ranking->job_count; i++)
        ht_rank_note_job(ranking, &ranking->jobs[i]);
    ranking->status = status_of(ranking);
    ranking->summary = ht_rank_summarise(ranking);
    return HT_OK;
}

double ht_rank_mb_per_s(const ht_rank_row *row)
{
    return row->cell->first->mb_per_s * row->cell->first->time_ns / row->pooled.time.median;
}

static void free_job(ht_ranked_job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        if (job->entries[i].view)
            ht_series_view_free(job->entries[i].view);
        free(job->entries[i].view);
    }
    for (size_t i = 0; i < job->size_count; i++)
        free(job->sizes[i].rows);
    free(job->sizes);
    free(job->entries);
    free(job->title);
    ht_words_free(&job->notes);
}

void ht_ranking_free(ht_ranking *ranking)
{
    for (size_t i = 0; i < ranking->job_count; i++)
        free_job(&ranking->jobs[i]);
    for (size_t i = 0; i < ranking->side_count; i++) {
        free(ranking->sides[i].name);
        json_decref(ranking->sides[i].set_up);
    }
    for (size_t i = 0; i < ranking->source_count; i++)
        ht_series_free(&ranking->sources[i].series);
    free(ranking->jobs);
    free(ranking->sides);
    free(ranking->sources);
    ht_words_free(&ranking->differences);
    ht_words_free(&ranking->unranked);
    ht_words_free(&ranking->notes);
    free(ranking->summary);
    *ranking = (ht_ranking){0};
}
