/*
 * Reads a result file a line at a time, and holds one launch's run and test records, and more only where launches
 * interleave. What does not start as a result file is read as another tool's log, and gives the same records.
 */
#ifndef HT_ANALYSIS_READ_READER_H
#define HT_ANALYSIS_READ_READER_H

#include "analysis/text/decode.h"
#include "analysis/text/lines.h"
#include "common/base/alloc.h"

/* "-" is standard input. Torn lines, rows that are left out and incomplete launches are warned of on standard error. */
ht_status ht_read_results(const char *path, ht_visitor *visit, void *context, ht_error *error);

/* The same, and sets `foreign` if that fails because it is no result file or log at all. */
ht_status ht_read_file(const char *path, ht_visitor *visit, void *context, bool *foreign, ht_error *error);

/* The same, from an open file, which messages call `name`. */
ht_status ht_read_stream(FILE *file, const char *name, ht_visitor *visit, void *context, ht_error *error);

typedef struct {
    ht_visitor *visit;
    void *context;
    const char *file;    /* the one that is being read */
    ht_words *passed_by; /* if not NULL, it gets the paths that were left out */
} ht_walk;

/*
 * A folder's files come in natural order. What is no result file or log at all, such as a README or a job's empty
 * standard error, is left out with a warning. One that is damaged is an error.
 */
ht_status ht_read_path(const char *path, ht_walk *walk, ht_error *error);

#endif
