/* Where records go. */
#ifndef HT_COMMON_OUTPUT_SINK_H
#define HT_COMMON_OUTPUT_SINK_H

#include <stdio.h>

#include "common/base/status.h"
#include "common/plan/catalog.h"
#include "common/records/launch_tag.h"
#include "common/records/records.h"

/* A sink gets a launch's records in order: run, then tests, points and notes, then end. It ignores what it likes. */
typedef struct ht_sink {
    ht_status (*write)(struct ht_sink *sink, const ht_record *record, ht_error *error);
    /* Frees the sink. */
    ht_status (*close)(struct ht_sink *sink, ht_error *error);
    /*
     * Both may be NULL. The first gives what the output would end with if this record were the last, which the caller
     * frees. The second writes that, and is safe in a signal handler.
     */
    char *(*prepare_last)(struct ht_sink *sink, const ht_record *record);
    void (*write_last)(struct ht_sink *sink, const char *lines);
} ht_sink;

/* The `close` of a sink that holds nothing but its own memory. */
ht_status ht_sink_free(ht_sink *sink, ht_error *error);

/* Prints one record. `memory` is the printer's own between records, and starts at 0. */
typedef void ht_printer(FILE *out, const ht_record *record, unsigned *memory);

ht_printer ht_print_table, ht_print_csv, ht_print_jsonl;
void ht_print_tagged(FILE *out, const ht_record *record, ht_launch_tag tag);

/* What ends a table whose launch did not. */
#define HT_INCOMPLETE_LINE "\n  INCOMPLETE: this launch ended early\n"

/* Prints to standard output, and flushes after each record so that rows pass through a pipe as they finish. */
ht_sink *ht_stdout_sink(ht_output_format format, bool header);

/* Prints nothing, for a reporter that is to show only the warnings. */
ht_sink *ht_null_sink(void);

/* Flushes standard output, and reports any write to it that has failed. */
ht_status ht_flush_stdout(ht_error *error);

/* The lines above a table, which say what was measured, where and how. */
void ht_print_heading(FILE *out, const ht_test_record *test);

#endif
