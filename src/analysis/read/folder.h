/* Reads a file, or the result files and logs in a folder. */
#ifndef HT_ANALYSIS_READ_FOLDER_H
#define HT_ANALYSIS_READ_FOLDER_H

#include "analysis/read/reader.h"
#include "common/base/alloc.h"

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
