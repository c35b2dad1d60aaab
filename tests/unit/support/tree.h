/* A scratch folder of files and symbolic links, which is removed when the next is made or the program ends. */
#ifndef UNIT_SUPPORT_TREE_H
#define UNIT_SUPPORT_TREE_H

#include "common/base/status.h"

/* Returns its path. */
const char *new_tree(void);

/* Paths are within it, and their folders are made. This returns the whole path, which lasts until the next call. */
const char *put_file(const char *contents, const char *path_format, ...) HT_PRINTF(2);

/* `files` is a list such as "mtu=1500|flags=0x1003|device>devices/one", where > makes a link. Each gets a newline. */
void put_files(const char *files, const char *folder_format, ...) HT_PRINTF(2);

#endif
