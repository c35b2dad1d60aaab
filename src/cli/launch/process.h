/* Finds and starts other programs. No shell is involved. */
#ifndef HT_CLI_LAUNCH_PROCESS_H
#define HT_CLI_LAUNCH_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/alloc.h"

/* The id of a process that sends its signals to this one's whole group, so that they need not be passed on. */
#define HT_SUPERVISOR_VARIABLE "HALFTRIP_SUPERVISOR"

/* Starts zeroed. */
typedef struct {
    ht_words settings;  /* NAME=VALUE, added to the environment */
    ht_words words;     /* the program and its arguments */
    FILE *out, *err;    /* files for its standard output and error, or NULL */
    const char *answer; /* if its output is captured: once it has printed this, it gets only a moment to end */
} ht_process;

/* A path that the caller frees, or NULL. A name with a slash is not looked up on PATH. */
char *ht_find_program(const char *name);

/* Adds a setting, unless the user's environment has that name already. Returns whether it did. */
bool ht_process_default(ht_process *process, const char *name, const char *value);

/* As it could be typed. */
void ht_process_print(const ht_process *process, FILE *out);

/* Waits for it, passing on signals that ask to stop. Statuses that halftrip does not define become HT_FAILED. */
ht_status ht_process_run(const ht_process *process, ht_error *error);

/* Whether a signal has asked this program to stop while it waited there. */
bool ht_process_was_interrupted(void);

typedef struct {
    char *out, *err;
} ht_output;

void ht_output_free(ht_output *output);

/* Runs it with no input, and keeps the start of what it prints. Past `limit_ns` it is ended, with HT_STALLED. */
ht_status ht_process_capture(const ht_process *process, uint64_t limit_ns, ht_output *output, ht_error *error);

void ht_process_free(ht_process *process);

#endif
