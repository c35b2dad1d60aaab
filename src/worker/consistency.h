/* Checks that the ranks are one job, of one program, with one command. */
#ifndef HT_WORKER_CONSISTENCY_H
#define HT_WORKER_CONSISTENCY_H

#include <stdbool.h>

#include "common/environment/launched.h"
#include "worker/api/team.h"

/* Whether the launcher started several processes, each of which the runtime takes for a job of its own. */
bool ht_job_is_split(const ht_team *team, const ht_launched *launched);

bool ht_is_open_mpi(const char *launch_note);

/* What to say if the runtime then dies in its start, where the launcher is the likely cause; or NULL. */
const char *ht_doubt_about_start(const char *launch_note, const ht_launched *launched);

/* Every rank calls it first, and all return the same status. `argv` is the whole command. */
ht_status ht_check_consistency(const ht_team *team, const ht_launched *launched, char *const *argv, ht_error *error);

/* Every rank calls it. A launcher that does not know the scheduler starts all ranks where it runs, and says nothing. */
ht_status ht_check_hosts(const ht_team *team, ht_error *error);

#endif
