/* The launches of `halftrip tune`, and the files that they read and leave. */
#ifndef HT_CLI_TUNE_TRIALS_H
#define HT_CLI_TUNE_TRIALS_H

#include "analysis/tune/tuner.h"
#include "cli/launch/job.h"
#include "common/output/progress.h"

/* The members up to `keep` are the caller's, and the rest start zeroed. */
typedef struct {
    const ht_job_layout *layout;
    const ht_selection_rules *selection;
    size_t collectives;
    uint64_t time_ns, timeout_ns;
    ht_start start;     /* if it is not given, all launches keep to the first one's */
    const char *output; /* trial rules lie beside it, where all ranks can read them */
    const char *keep;   /* a folder for the launches, or NULL */

    char *folder;                   /* that, or a temporary one */
    ht_words saved;                 /* the paths of the launches' files, by ht_trial_kind */
    char *texts[HT_MAX_RULE_FILES]; /* of the rules that were installed last */
    char *paths[HT_MAX_RULE_FILES];
    ht_words settings;
    ht_progress progress;
    size_t launches, raced;
    ht_collective racing;
    uint64_t start_ns;
    bool has_measured;
    ht_status fatal;   /* of a launch after which nothing was to run */
    char *last_output; /* what the last launch printed on standard error, if it failed */
} ht_trials;

/* A close follows, whatever the status. */
ht_status ht_trials_open(ht_trials *trials, ht_error *error);
void ht_trials_close(ht_trials *trials);

/* An ht_tuner's callbacks, whose context is the trials. */
ht_status ht_trials_launch(void *context, const ht_trial *trial, ht_results *results, ht_error *error);
ht_status ht_trials_install(void *context, const ht_rules *rules, bool is_proof, ht_error *error);

/* Asks the worker what chooses algorithms now. */
ht_status ht_trials_ask_selection(const ht_worker *worker, ht_selection_rules *selection, ht_error *error);

/* As the workers, in any directory, must name it. The caller frees it. */
char *ht_absolute_path(const char *path);

#endif
