/* The result file, which is appended a whole line at a time. */
#ifndef HT_COMMON_FILES_RESULT_FILE_H
#define HT_COMMON_FILES_RESULT_FILE_H

#include "common/output/sink.h"
#include "common/plan/plan_list.h"

/*
 * `compare --run` names a file here, which rank 0 appends its launch to. Open MPI's launcher passes only the second
 * name on to other hosts.
 */
#define HT_RESULT_VARIABLE "HALFTRIP_RESULT_FILE"
#define HT_RESULT_VARIABLE_FOR_OMPI "OMPI_" HT_RESULT_VARIABLE

/* Here, and with the same prefix, it lists the sizes that it is not yet sure of. */
#define HT_OPEN_SIZES_VARIABLE "HALFTRIP_OPEN_SIZES"

typedef enum {
    HT_FILE_NEW,     /* refuse a file that has contents */
    HT_FILE_REPLACE, /* keep the old contents until there is a measured point to replace them with */
    HT_FILE_APPEND
} ht_file_mode;

static inline ht_file_mode ht_file_mode_of(const ht_launch_options *options)
{
    return options->force ? HT_FILE_REPLACE : options->append ? HT_FILE_APPEND : HT_FILE_NEW;
}

/*
 * Opens `path` at once, so that nothing is measured for a file that cannot be written, is of another kind, or is
 * another job's. Jobs that all append may share one. "-" is standard output. It keeps `path`.
 */
ht_status ht_result_file_open(const char *path, ht_file_mode mode, ht_sink **sink, ht_error *error);

/* Keeps another `halftrip run` from replacing a result file between this one's launches. Starts zeroed. */
typedef struct {
    const char *path; /* NULL while nothing is reserved */
    int descriptor;
    bool created;
} ht_reservation;

/* It keeps `path`, which may be NULL. */
ht_status ht_result_file_reserve(ht_reservation *self, const char *path, ht_file_mode mode, ht_error *error);
/* After a failure, it removes the file if reserving made it and nothing has come into it. */
void ht_result_file_release(ht_reservation *self, bool failed);

#endif
