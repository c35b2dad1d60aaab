/* `compare --run` of two commands: launches them until there is a verdict. */
#ifndef HT_CLI_COMPARE_RUN_H
#define HT_CLI_COMPARE_RUN_H

#include "analysis/compare/comparison.h"
#include "cli/compare_turns.h"

/*
 * Fills both results and the comparison. The caller frees these, and the results' names, which are the commands without
 * their secrets. After a signal it fails, but the comparison has a summary if a round was finished.
 */
ht_status ht_compare_commands(char *const *commands, const ht_run_budget *given, ht_criteria criteria,
                              ht_results *results, ht_comparison *comparison, ht_error *error);

#endif
