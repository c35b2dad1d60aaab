#include "common/files/shared_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/files/file_lock.h"

static bool read_all(int descriptor, char *data, size_t length)
{
    ssize_t got = 1;
    for (size_t at = 0; at < length && got > 0; at += (size_t)got)
        got = pread(descriptor, data + at, length - at, (off_t)at);
    return got > 0;
}

/* A line's number is its offset. A last line that is unended is not among them, and so stays last. */
static ht_tagged_line *split_lines(const char *data, size_t length, size_t *count)
{
    ht_tagged_line *lines = NULL;
    for (const char *at = data, *end = NULL; (end = memchr(at, '\n', length - (size_t)(at - data))); at = end + 1) {
        lines = ht_grow(lines, *count, sizeof *lines);
        lines[(*count)++] = ht_tagged_line_of(at, (size_t)(end + 1 - at), (size_t)(at - data));
    }
    return lines;
}

/* Some file systems keep locks within a host, so an unfinished launch from another host forbids moving its lines. */
static bool may_move(const ht_tagged_line *lines, size_t count, ht_launch_tag own)
{
    for (size_t i = 0; i < count; i++) {
        const bool is_last = i + 1 == count || lines[i + 1].launch != lines[i].launch;
        if (is_last && lines[i].tag && !ht_launch_tags_share_host(lines[i].tag, own) &&
            !ht_tagged_line_starts(&lines[i], HT_END_START))
            return false;
    }
    return true;
}

/* The same bytes go back in one write, so the file needs no more space, and other jobs' descriptors stay good. */
static bool rewrite(int descriptor, const ht_tagged_line *lines, size_t count, size_t offset)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t i = 0; i < count; i++)
        fwrite(lines[i].text, 1, lines[i].length, out);
    ht_text_close(&text);
    const bool written = fcntl(descriptor, F_SETFL, 0) == 0 && /* or pwrite would append */
                         pwrite(descriptor, text.data, text.length, (off_t)offset) == (ssize_t)text.length;
    free(text.data);
    return written;
}

int64_t ht_shared_file_tidy(int descriptor, ht_launch_tag own)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return -1;
    char *data = ht_new((size_t)file.st_size + 1, 1);
    if (!read_all(descriptor, data, (size_t)file.st_size)) {
        free(data);
        return -1;
    }
    size_t count = 0, first = 0, offset = 0;
    ht_tagged_line *lines = split_lines(data, (size_t)file.st_size, &count);
    ht_tagged_lines_group(lines, count);

    int64_t own_bytes = 0;
    for (size_t i = 0; i < count; i++)
        own_bytes += lines[i].tag == own ? (int64_t)lines[i].length : 0;
    while (first < count && lines[first].number == offset)
        offset += lines[first++].length;
    if (first < count && may_move(lines + first, count - first, own) &&
        ht_lock_try(descriptor, HT_LOCK_ORDER, F_WRLCK) && !rewrite(descriptor, lines + first, count - first, offset))
        own_bytes = -1;
    free(lines);
    free(data);
    return own_bytes;
}
