/* The hosts in a launcher's command: which it names, and the same command for others. */
#ifndef HT_CLI_LAUNCH_HOSTS_H
#define HT_CLI_LAUNCH_HOSTS_H

#include "cli/launch/job.h"

/* Adds those that the command lists, or that its host file does, each once. Slurm's ranges are left out. */
void ht_job_listed_hosts(const ht_job_layout *layout, ht_words *hosts);

/*
 * As ht_job_command, with so many ranks on each of these hosts alone. It fails where the launcher is not one whose
 * options it knows, such as a script.
 */
ht_status ht_job_command_on(const ht_job_layout *layout, const ht_words *hosts, uint64_t ranks_each,
                            const ht_words *arguments, const ht_plan_list *list, ht_process *process, ht_error *error);

#endif
