/* `compare --run` tells halftrip's workers which sizes are still open, and they spend their rounds on those. */
#ifndef HT_CLI_COMPARE_STEERING_H
#define HT_CLI_COMPARE_STEERING_H

#include "analysis/compare/comparison.h"

/* Starts zeroed. */
typedef struct {
    char *open_sizes; /* as --sizes takes them, or NULL for all. The caller frees it */
    bool is_unheard;  /* by one side, whose launches were then not like the other's */
} ht_steering;

void ht_steering_choose(ht_steering *steering, const ht_comparison *comparison);

/* After each round. `results` are those of both sides. */
void ht_steering_check(ht_steering *steering, const ht_results *results);

#endif
