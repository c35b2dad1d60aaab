/* `halftrip run TEST` without --launches: several short launches, and one table over them. */
#ifndef HT_CLI_RUN_POOLED_H
#define HT_CLI_RUN_POOLED_H

#include "cli/launch/job.h"

/* `passed` is the test and its options, and `list` their plans. `budget_ns` is 0 where none was given. */
ht_status ht_run_pooled(const ht_job_layout *layout, uint64_t budget_ns, const ht_words *passed,
                        const ht_plan_list *list, ht_error *error);

#endif
