/* Runs the shell commands of `compare --run`, so that a signal ends all that one has started. */
#ifndef HT_CLI_COMPARE_SHELL_H
#define HT_CLI_COMPARE_SHELL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/base/status.h"

/* While it is open, signals that ask to stop only set `stopped_by`. */
typedef struct {
    sigset_t held, before;
    int stopped_by;
} ht_shell;

void ht_shell_open(ht_shell *shell);
void ht_shell_close(ht_shell *shell);

typedef struct {
    const char *command;
    const char *result_file; /* for the workers that it starts */
    uint64_t limit_ns;
    FILE *out, *err;        /* files, which get what it prints */
    const char *open_sizes; /* for those workers too, or NULL */
    bool started;
    int exit_status; /* set where it exits by itself */
} ht_shell_job;

/* HT_STALLED past the limit, and HT_FAILED on a signal. The message goes on from a subject: "was ended by ...". */
ht_status ht_shell_run(ht_shell *shell, ht_shell_job *job, ht_error *error);

#endif
