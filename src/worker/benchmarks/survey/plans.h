/* The tests that a survey is made of. */
#ifndef HT_WORKER_BENCHMARKS_SURVEY_PLANS_H
#define HT_WORKER_BENCHMARKS_SURVEY_PLANS_H

#include "worker/api/engine.h"
#include "worker/compat/classic.h"

/* The plan of one of its tests, with what the user asked for. */
ht_plan ht_survey_plan(const ht_plan *asked, ht_test test);

/* Adds pingpong, bandwidth and rate on each engine of `all` that is wanted, and the link scan last. */
void ht_survey_plans(const ht_engine *const *all, const ht_plan *asked, ht_plan_list *list);

/*
 * Every rank calls it, once the runtime has started. It puts the sweeps on one pair, between hosts where it can, and
 * drops the link scan where there is only one host.
 */
void ht_survey_place(ht_plan_list *list, const ht_team *team);

#endif
