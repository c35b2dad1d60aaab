#include "cli/launch/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/base/alloc.h"

FILE *ht_scratch_file(void)
{
    return ht_must(fdopen(memfd_create("output", MFD_CLOEXEC), "a+"));
}

const char *ht_record_in(const char *line)
{
    return strstr(line, "{\"type\":");
}

bool ht_sort_output(FILE *from, FILE *records, FILE *rest)
{
    rewind(from);
    char *line = NULL;
    size_t capacity = 0;
    bool has_records = false;
    for (ssize_t length = 0; (length = getline(&line, &capacity, from)) > 0;) {
        const char *record = ht_record_in(line), *start = record ? record : line;
        if (record ? records : rest)
            fwrite(start, 1, (size_t)(line + length - start), record ? records : rest);
        has_records |= record != NULL;
    }
    free(line);
    return has_records;
}
