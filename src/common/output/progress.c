#include "common/output/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/records/records.h"

#define ERASE_LINE "\033[K"

/* Open MPI's launcher is its local ranks' parent, and passes their standard error on to its own. */
static bool parent_forwards_to_a_terminal(void)
{
    struct stat own;
    if (fstat(STDERR_FILENO, &own) != 0 || !S_ISFIFO(own.st_mode) || !getenv("OMPI_COMM_WORLD_RANK"))
        return false;
    char path[64], device[32] = "";
    snprintf(path, sizeof path, "/proc/%ld/fd/2", (long)getppid());
    return readlink(path, device, sizeof device - 1) > 0 && strncmp(device, "/dev/pts/", strlen("/dev/pts/")) == 0;
}

bool ht_progress_is_wanted(void)
{
    const char *told = getenv(HT_PROGRESS_VARIABLE);
    if (told)
        return strcmp(told, "1") == 0;
    return !ht_text_is(getenv("TERM"), "dumb") && (isatty(STDERR_FILENO) || parent_forwards_to_a_terminal());
}

/*
 * A launcher forwards the two streams in any order. So the line is shorter than any row and leaves the cursor at its
 * start: a row that overtakes the erasure covers it.
 */
void ht_progress_show(ht_progress *progress, const char *format, ...)
{
    if (!progress->wanted)
        return;
    char line[40];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, ERASE_LINE "%s\r", line);
    progress->showing = true;
}

void ht_progress_clear(ht_progress *progress)
{
    if (progress->showing)
        fputs(ERASE_LINE, stderr);
    progress->showing = false;
}
