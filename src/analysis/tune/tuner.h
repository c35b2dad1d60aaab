/*
 * From a list of collectives to rules that fresh launches have proved. It starts nothing itself, so its decisions are
 * tested on made-up launches.
 */
#ifndef HT_ANALYSIS_TUNE_TUNER_H
#define HT_ANALYSIS_TUNE_TUNER_H

#include "analysis/compare/comparison.h"
#include "analysis/tune/rules.h"
#include "common/plan/sizes.h"

/* The first two are the sides of the proof. */
typedef enum { HT_TRIAL_WITHOUT = HT_OLD, HT_TRIAL_WITH = HT_NEW, HT_TRIAL_RACE, HT_TRIAL_CHECK } ht_trial_kind;

/* One launch. A check is of other arguments than were tuned, and its times are not used. */
typedef struct {
    ht_trial_kind kind;
    ht_collective collective;
    const char *sizes, *algorithms;
    size_t round; /* from 1 */
} ht_trial;

/* A size at which a rule is put to the proof, or that is only to be no slower. */
typedef struct {
    uint64_t bytes;
    const ht_contender *algorithm; /* or NULL */
    const char *ran;               /* the function that it was in the race, or NULL */
    enum { HT_CLAIM_OPEN, HT_CLAIM_PROVED, HT_CLAIM_NO_GAIN, HT_CLAIM_NOT_OBEYED, HT_CLAIM_SLOWER } state;
    const ht_compared_point *point; /* of the proof, or NULL */
} ht_claim;

typedef struct {
    ht_race race;
    uint64_t step_bytes; /* its sizes are multiples of this */
    ht_words left_out;   /* sentences on algorithms that failed */
    ht_claim *claims;    /* ascending; none where the race has no winner */
    size_t claim_count;
    char *given_up; /* why it has no rules, whatever its claims say; or NULL */
} ht_tuned;

/* The members up to `context` are the caller's, and the rest start zeroed. It must not move. */
typedef struct {
    const ht_selection_rules *selection;
    const ht_collective *collectives;
    size_t count;
    const ht_sizes *sizes;
    const char *algorithms; /* those that enter, as --algorithm takes them */
    double threshold;
    uint64_t assumptions, max_launches;
    int ranks;

    /* Adds the launch to `results`, as far as it came. HT_USAGE stands for any failure after which nothing is to run.
     */
    ht_status (*launch)(void *context, const ht_trial *trial, ht_results *results, ht_error *error);
    /* The launches that follow, of the kinds WITH and CHECK, are to have these rules. A proof starts if `is_proof`. */
    ht_status (*install)(void *context, const ht_rules *rules, bool is_proof, ht_error *error);
    void *context;

    ht_tuned *tuned; /* by collective */
    ht_results raced, sides[HT_SIDES];
    ht_comparison proof;
    ht_rules rules; /* that were proved and checked */
} ht_tuner;

/* Whether rules can be written for it. Libraries know the others' sizes by arguments that only some ranks pass. */
bool ht_is_tunable(ht_collective collective);

/* Free the tuner also after a failure. */
ht_status ht_tune(ht_tuner *tuner, ht_error *error);
void ht_tuner_free(ht_tuner *tuner);

/* HT_OK, or HT_NO_VERDICT where there is no rule and the launches could not have shown a gain. */
ht_status ht_tuner_status(const ht_tuner *tuner);

/* The gain by collective and size, and what was left out. */
void ht_tuner_print(FILE *out, const ht_tuner *tuner);

/* The second half of ht_tune. */
ht_status ht_tuner_prove(ht_tuner *tuner, ht_error *error);

/* What a launch's status says of an algorithm: "delivered wrong data". */
const char *ht_failure_words(ht_status status);

#endif
