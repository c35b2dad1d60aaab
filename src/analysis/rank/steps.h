/* The steps of ht_rank, in their order. Each has a file of its own. */
#ifndef HT_ANALYSIS_RANK_STEPS_H
#define HT_ANALYSIS_RANK_STEPS_H

#include "analysis/compare/steps.h"
#include "analysis/rank/ranking.h"

/* Fills `sources`, and notes the launches that are copies or incomplete. */
ht_status ht_rank_find_sources(ht_ranking *ranking, const ht_rank_input *inputs, size_t count, ht_error *error);

/* Fills `jobs` with their entries, and `unranked`. */
ht_status ht_rank_find_jobs(ht_ranking *ranking, ht_error *error);

/* Fills `sides`, and gives each entry its own. */
ht_status ht_rank_find_sides(ht_ranking *ranking, ht_error *error);

/* Fills `differences`, and the sides' names and set-ups. */
void ht_rank_name_sides(ht_ranking *ranking);

/* Fills the job's sizes with rows in their order. Those that have a time are indicative. */
void ht_rank_order(ht_ranked_job *job, bool across_distances);

/* Gives the rows their ratios and verdicts. */
void ht_rank_judge(ht_ranking *ranking);

/* Notes what a reader should know before trusting the job's order, and counts the sides' wins and missing sizes. */
void ht_rank_note_job(ht_ranking *ranking, ht_ranked_job *job);

/* The answer in one line, which the caller frees. */
char *ht_rank_summarise(const ht_ranking *ranking);

/* A tuning variable's value, or NULL. */
const char *ht_variable_in(const ht_list *tuning, const char *name);

/* The label, or else the input's name. */
static inline const char *ht_rank_source_name(const ht_rank_source *source)
{
    return source->label ? source->label : source->input->name;
}

#endif
