/* Reads the small files and the folders of sysfs. */
#ifndef HT_COMMON_FABRIC_SYSFS_H
#define HT_COMMON_FABRIC_SYSFS_H

#include <stdint.h>

#include "common/base/alloc.h"

typedef struct {
    char text[1024];
} ht_sysfs_text;

/* Empty if it is too long, and nothing is found under an empty folder. */
ht_sysfs_text ht_sysfs_path(const char *format, ...) HT_PRINTF(1);

bool ht_sysfs_has(const char *folder, const char *name);
/* The first line, less trailing blanks; empty where it cannot be read. */
ht_sysfs_text ht_sysfs_line(const char *folder, const char *name);
/* The decimal or 0x number that opens the file; -1 where there is none, or it is negative. */
int64_t ht_sysfs_number(const char *folder, const char *name);
/* The last part of a symbolic link's target, or an empty text. */
ht_sysfs_text ht_sysfs_link(const char *folder, const char *name);
/* A folder's entries, in their natural order. The caller frees them. */
ht_words ht_sysfs_list(const char *folder, const char *name);

/* Copies as much as fits into an array. */
#define HT_SET_TEXT(array, from) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, from)

#endif
