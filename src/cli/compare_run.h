/* `compare --run`: turns two shell commands into launches. */
#ifndef HT_CLI_COMPARE_RUN_H
#define HT_CLI_COMPARE_RUN_H

#include "analysis/compare/comparison.h"

typedef struct {
    uint64_t launches, time_ns; /* 0: not given */
    uint64_t seed;
    const char *keep; /* a folder, or NULL */
} ht_run_budget;

/*
 * Fills both results and the comparison. The caller frees these, and the results' names, which are the commands without
 * their secrets. After a signal it fails, but the comparison has a summary if a round was finished.
 */
ht_status ht_compare_commands(char *const *commands, const ht_run_budget *given, ht_criteria criteria,
                              ht_results *results, ht_comparison *comparison, ht_error *error);

#endif
