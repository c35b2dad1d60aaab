/* What an existing file holds. An output replaces only a file of its own kind. */
#ifndef HT_COMMON_FILES_FILE_KIND_H
#define HT_COMMON_FILES_FILE_KIND_H

#include "common/base/status.h"

typedef enum { HT_KIND_RESULTS, HT_KIND_REPORT, HT_KIND_CHART, HT_KIND_HOSTS, HT_KIND_RULES } ht_file_kind;

/* Fails, naming `path`, if the open file has contents of another kind. */
ht_status ht_file_kind_check(int descriptor, const char *path, ht_file_kind kind, ht_error *error);

#endif
