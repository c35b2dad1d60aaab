/* Saves a report's files: none over another without --force, and none by halves. */
#ifndef HT_ANALYSIS_REPORT_FILES_H
#define HT_ANALYSIS_REPORT_FILES_H

#include <stdbool.h>

#include "common/files/file_kind.h"

/* Fails where saving would, as far as can be told. No input is a report or a chart, so none is ever replaced. */
ht_status ht_file_check(const char *path, ht_file_kind kind, bool force, ht_error *error);

ht_status ht_file_save(const char *path, ht_file_kind kind, const char *text, bool force, ht_error *error);

/* Makes the folder, and those above it, where they are missing. */
ht_status ht_folder_make(const char *path, ht_error *error);

#endif
