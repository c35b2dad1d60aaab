/* A file that appears under its name only once all of it is written. */
#ifndef HT_COMMON_FILES_WHOLE_FILE_H
#define HT_COMMON_FILES_WHOLE_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "common/files/file_kind.h"

typedef struct {
    FILE *stream;
    const char *path;
    ht_file_kind kind;
    bool replace;
    char *target, *beside; /* NULL for a device or a pipe, which is written as it is */
} ht_whole_file;

/* Refuses an output that is one of `inputs` by any name, standard input's "-" too. They end with NULL. */
ht_status ht_check_not_input(const char *path, char *const *inputs, ht_error *error);

/* It keeps `path`. A file that has contents is refused, unless it is of this kind, not in use, and to be replaced. */
ht_status ht_whole_file_open(ht_whole_file *self, const char *path, ht_file_kind kind, bool replace, ht_error *error);

/* `status` is the writer's: after a failure, which it returns, all is as it was before. */
ht_status ht_whole_file_close(ht_whole_file *self, ht_status status, ht_error *error);

#endif
