/* Runs a launch's plans in order, into its sinks. */
#ifndef HT_WORKER_RUN_H
#define HT_WORKER_RUN_H

#include "common/plan/plan_list.h"
#include "worker/measure/test.h"

/*
 * Every rank calls it, and all return the same status. `selections` are by plan; `argv` is the whole command. It gives
 * `reporter` its sinks, and closes it.
 */
ht_status ht_run_plans(const ht_team *team, const ht_launched *launched, char *const *argv, ht_plan_list *list,
                       const ht_selection *selections, ht_reporter *reporter, ht_error *error);

#endif
