/* Checks that the ranks are one job, of one program, with one command. */
#ifndef HT_WORKER_CONSISTENCY_H
#define HT_WORKER_CONSISTENCY_H

#include "worker/worker.h"

/* Whether the launcher started several processes, each of which the runtime takes for a job of its own. */
bool ht_are_singletons(const ht_team *team, const ht_launched *launched);

/* Every rank calls it first, and all return the same status. `argv` is the whole command. */
ht_status ht_check_consistency(const ht_runtime *runtime, const ht_team *team, const ht_launched *launched,
                               char *const *argv, ht_error *error);

/* Every rank calls it. A launcher that does not know the scheduler starts all ranks where it runs, and says nothing. */
ht_status ht_check_hosts(const ht_team *team, ht_error *error);

#endif
