/* Collects launches a round at a time, and compares them now and then. All looks share one rate of false alarms. */
#ifndef HT_ANALYSIS_COMPARE_ROUNDS_H
#define HT_ANALYSIS_COMPARE_ROUNDS_H

#include "analysis/compare/comparison.h"

/* When to look, and how the looks share a rate of false alarms. The last two members start zeroed. */
typedef struct {
    double rate;
    size_t max_rounds;
    double spent;
    size_t next;
} ht_looks;

/*
 * Call it once after each round. It sets the look's `rate`: for the last, what the others have not spent. The look
 * after the first round is free. It gives no verdict, but shows sides that cannot be compared.
 */
bool ht_is_look(ht_looks *looks, size_t round, bool is_last, double *rate);

typedef struct {
    const ht_criteria *criteria; /* `play` may set their `failure`, and then stops */
    size_t max_rounds;
    uint64_t seed;
    /*
     * Runs each side once, `first` first, and adds both to the results, or neither. It may set `stop` to why no round
     * should follow.
     */
    ht_status (*play)(void *context, size_t round, int first, const char **stop, ht_error *error);
    void *context;
    const ht_results *results; /* of both sides */
    /*
     * Is shown each look that has left points open, or is NULL. It may return why no round should follow, which only a
     * look that has found no regression heeds.
     */
    const char *(*review)(void *context, size_t round, const ht_comparison *comparison);
    /* Is shown each look, and says whether it is the last. If it is NULL, the rounds look for a regression. */
    bool (*is_decided)(void *context, const ht_comparison *comparison);
} ht_rounds;

/* As ht_compare. `play` must not stop without a failure before one round is in. */
ht_status ht_compare_rounds(const ht_rounds *rounds, ht_comparison *comparison, ht_error *error);

#endif
