/* Puts a result file in order, after several jobs have appended to it at once. */
#ifndef HT_COMMON_FILES_SHARED_FILE_H
#define HT_COMMON_FILES_SHARED_FILE_H

#include "common/records/launch_tag.h"

/*
 * For the holder of the write lock, whose launch has ended. Makes each launch one block of lines, unless a reader or a
 * job on another host may be at work. Returns how many bytes of the file carry `own`, or -1 with errno.
 */
int64_t ht_shared_file_tidy(int descriptor, ht_launch_tag own);

#endif
