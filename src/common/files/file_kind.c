#include "common/files/file_kind.h"

#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

#define START "^(\xef\xbb\xbf)?[[:space:]]*"

static const struct {
    const char *name, *pattern;
} KINDS[] = {
    /* A job that was killed may have left only the start of its first record. */
    [HT_KIND_RESULTS] = {"a result file", START "[{](\"type\":\"r?u?n?$|.*\"type\" *: *\"run\")"},
    [HT_KIND_REPORT] = {"a report of halftrip's", START "<!DOCTYPE html>.*name=\"generator\" content=\"halftrip"},
    [HT_KIND_CHART] = {"an SVG file", START "(<[?]xml[^>]*>[[:space:]]*)?<svg"},
    [HT_KIND_HOSTS] = {"a list of hosts", "^[][[:alnum:][:space:],._-]*$"},
    [HT_KIND_RULES] = {"a file of rules from `halftrip tune`", START "(# halftrip tune|[{][[:space:]]*\"collective=)"},
};

ht_status ht_file_kind_check(int descriptor, const char *path, ht_file_kind kind, ht_error *error)
{
    char *start = ht_new(HT_MIB + 1, 1);
    regex_t pattern;
    if (regcomp(&pattern, KINDS[kind].pattern, REG_EXTENDED | REG_NOSUB) != 0)
        ht_must(NULL);
    const bool fits = pread(descriptor, start, HT_MIB, 0) == 0 || regexec(&pattern, start, 0, NULL, 0) == 0;
    regfree(&pattern);
    free(start);
    if (fits)
        return HT_OK;
    return ht_fail(error, HT_FAILED, "%.400s is not %s, so it is left as it is\n  choose another name, or remove it",
                   path, KINDS[kind].name);
}
