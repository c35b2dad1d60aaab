/* The key `launch`, which tells apart the records of jobs that append to one file at once. */
#ifndef HT_COMMON_RECORDS_LAUNCH_TAG_H
#define HT_COMMON_RECORDS_LAUNCH_TAG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `type` comes first in a record: by that, a reader finds where a launch starts after a torn line. */
#define HT_RUN_START "{\"type\":\"run\""
#define HT_END_START "{\"type\":\"end\""

/* The high half stands for rank 0's host, and the low half is drawn. 0 is no tag. The file has it in hexadecimal. */
typedef uint64_t ht_launch_tag;

ht_launch_tag ht_launch_tag_new(void);

static inline bool ht_launch_tags_share_host(ht_launch_tag one, ht_launch_tag other)
{
    return one >> 32 == other >> 32;
}

/* A line of a result file, which may be cut short. */
typedef struct {
    const char *text;
    size_t length, number;
    ht_launch_tag tag;
    size_t launch; /* the index of its launch's first line, once they are grouped */
} ht_tagged_line;

ht_tagged_line ht_tagged_line_of(const char *text, size_t length, size_t number);
bool ht_tagged_line_starts(const ht_tagged_line *line, const char *start);

/* Sorts the lines, which lie in one buffer, into whole launches in the order in which those start. */
void ht_tagged_lines_group(ht_tagged_line *lines, size_t count);

#endif
