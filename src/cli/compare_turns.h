/* `compare --run`: turns shell commands into launches, a round at a time. */
#ifndef HT_CLI_COMPARE_TURNS_H
#define HT_CLI_COMPARE_TURNS_H

#include "analysis/pool/results.h"
#include "cli/compare_shell.h"
#include "common/output/progress.h"

typedef struct {
    uint64_t launches, time_ns; /* 0: not given */
    uint64_t seed;
    const char *keep; /* a folder, or NULL */
} ht_run_budget;

/* The caller sets the members up to `budget`. The lists are by side. */
typedef struct {
    char *const *commands;
    size_t count;
    const char *const *names;   /* in messages: "OLD's command" */
    const char *const *folders; /* under --keep */
    ht_results *results;        /* the caller frees their names, which are the commands without their secrets */
    ht_run_budget budget;

    char *folder; /* absolute, since a command may change its directory */
    uint64_t start_ns;
    ht_shell shell;
    ht_progress progress;
    bool has_limits; /* from the user */
} ht_turns;

/* Of one command, in one round. It starts zeroed. */
typedef struct {
    char *path;
    ht_status status;
    ht_error error;
    uint64_t took_ns;
    bool has_records;
    bool broke; /* it crashed, stalled or delivered wrong data, and was not just mistyped or interrupted */
} ht_attempt;

/* Close it after a failure too. Closing returns `status`, or fails if a signal came. */
ht_status ht_turns_open(ht_turns *self, ht_error *error);
ht_status ht_turns_close(ht_turns *self, ht_status status, ht_error *error);

/* Runs one command, and leaves its launch in a file. `open_sizes` are for its workers, or NULL. */
void ht_turns_launch(ht_turns *self, size_t round, size_t side, const char *open_sizes, ht_attempt *result);

/* Adds that file to the side's results. */
ht_status ht_turns_load(ht_turns *self, size_t side, const char *path, ht_error *error);

/* Takes each side's attempt. Their files stay only with --keep, and if the round `counts`. */
void ht_turns_end_round(const ht_turns *self, ht_attempt *attempts, bool counts);

/* Whether another round would end too late; and whether a user who gave no limit has waited long enough. */
bool ht_turns_are_out_of_time(const ht_turns *self, size_t round);
bool ht_turns_have_waited(const ht_turns *self, size_t round);

#endif
