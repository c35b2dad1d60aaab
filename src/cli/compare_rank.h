/* `compare` as a ranking: of files, or of commands that take turns. */
#ifndef HT_CLI_COMPARE_RANK_H
#define HT_CLI_COMPARE_RANK_H

#include "analysis/rank/ranking.h"
#include "cli/compare_turns.h"

typedef void ht_ranking_printer(FILE *out, const ht_ranking *ranking);

/* `sides` are paths, or commands if there is a `budget`. It prints the ranking, and returns the exit status. */
ht_status ht_compare_rank(const ht_words *sides, const ht_run_budget *budget, ht_criteria criteria,
                          ht_ranking_printer *print, ht_error *error);

#endif
