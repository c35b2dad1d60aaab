/* `halftrip run links`: scans each rail in launches of its own, goes on past dead links, and gives one verdict. */
#ifndef HT_CLI_RUN_LINKS_H
#define HT_CLI_RUN_LINKS_H

#include "cli/launch/job.h"

/* `list` holds the plans for `passed`. It clears `has_run`, and does nothing, where one plain launch is all that fits.
 */
ht_status ht_run_links(const ht_launch_request *request, uint64_t repeats, const ht_words *passed,
                       const ht_plan_list *list, bool *has_run, ht_error *error);

#endif
