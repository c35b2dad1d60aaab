/* The result file, which is appended a whole line at a time. */
#ifndef HT_OUTPUT_RESULT_FILE_H
#define HT_OUTPUT_RESULT_FILE_H

#include "output/sink.h"

/*
 * `compare --run` names a file here, which rank 0 appends its launch to. Open MPI's launcher passes only the second
 * name on to other hosts.
 */
#define HT_RESULT_VARIABLE "HALFTRIP_RESULT_FILE"
#define HT_RESULT_VARIABLE_FOR_OMPI "OMPI_" HT_RESULT_VARIABLE

typedef enum {
    HT_FILE_NEW,     /* refuse a file that has contents */
    HT_FILE_REPLACE, /* keep the old contents until there is a measured point to replace them with */
    HT_FILE_APPEND
} ht_file_mode;

/* Opens `path` at once, so that one which cannot be written fails before anything is measured. It keeps `path`. */
ht_status ht_result_file_open(const char *path, ht_file_mode mode, ht_sink **sink, ht_error *error);

#endif
