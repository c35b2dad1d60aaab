/* Starts a test's worker under its launcher, once or as one of several launches. */
#ifndef HT_TOOL_JOB_H
#define HT_TOOL_JOB_H

#include "model/plan.h"
#include "tool/launcher.h"

/* Fills a zeroed process with the whole command. `plan` is what the worker's `arguments` mean. */
ht_status ht_job_command(ht_launch_request request, const ht_words *arguments, ht_plan plan, ht_process *process,
                         ht_error *error);

/* Prints the command on standard error, as a shell's trace would. */
void ht_job_announce(const ht_process *process);

/* Adds the user's arguments. A launch after the first adds to the first's result file, and to its CSV. */
void ht_job_add_arguments(ht_words *arguments, const ht_words *passed, const ht_plan *plan, bool first);

#endif
