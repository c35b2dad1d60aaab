/* The file of --exclude-file: one line of host names, with commas between them. */
#ifndef HT_COMMON_FILES_HOST_LIST_H
#define HT_COMMON_FILES_HOST_LIST_H

#include "common/output/reporter.h"

/* Adds the file's hosts. A file that is absent, or is a device, has none; one that holds anything else is refused. */
ht_status ht_host_list_read(const char *path, ht_words *hosts, ht_error *error);

/* Whether the list has this host, by its name or in a range. */
bool ht_host_list_has(const ht_words *hosts, const char *host);

/* Whether `path` can be read and replaced, and is not `result_file`, which may be NULL. It changes nothing. */
ht_status ht_host_list_check(const char *path, const char *result_file, ht_error *error);

/* Sorts the hosts, and returns the file's text, with each once. The caller frees it. */
char *ht_host_list_text(ht_words *hosts);

/* Adds the hosts that are `blamed`, and removes the others of `scanned`; but with a `doubt`, it warns and removes none.
 */
ht_status ht_host_list_update(const char *path, const ht_words *scanned, const ht_words *blamed, const char *doubt,
                              ht_reporter *reporter, ht_error *error);

#endif
