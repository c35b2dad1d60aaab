/* What a job has printed, which may be records with a launcher's and a library's own lines among them. */
#ifndef HT_CLI_LAUNCH_OUTPUT_H
#define HT_CLI_LAUNCH_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* In memory, and not a pipe, which a rank that outlives its launcher would hold open. The caller closes it. */
FILE *ht_scratch_file(void);

/* Where the line's record starts, past what a launcher has put before it; or NULL. */
const char *ht_record_in(const char *line);

/*
 * Reads `from` from its start. Records go to `records`, less what a launcher has put before them, and other lines to
 * `rest`; either may be NULL. Returns whether there was a record.
 */
bool ht_sort_output(FILE *from, FILE *records, FILE *rest);

#endif
