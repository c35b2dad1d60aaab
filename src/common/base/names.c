#include "common/base/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/base/arith.h"

enum { MAX_COMPARED = 40 };

const char *ht_name(const ht_names *names, size_t row)
{
    if (row >= names->count)
        return NULL;
    const void *start =
        names->row_bytes ? (const char *)names->rows + row * names->row_bytes : ((const void *const *)names->rows)[row];
    return *(const char *const *)start;
}

int ht_names_find(const ht_names *names, const char *word)
{
    for (size_t row = 0; row < names->count; row++) {
        const char *name = ht_name(names, row);
        if (name && strcmp(name, word) == 0)
            return (int)row;
    }
    return -1;
}

/* Edit distance, ignoring case, in which swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, MAX_COMPARED), columns = strnlen(b, MAX_COMPARED);
    size_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = ht_min(cost[i - 1][j - 1] + differs, ht_min(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = ht_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *ht_names_nearest(const ht_names *names, const char *word)
{
    const size_t length = strlen(word);
    const char *nearest = NULL;
    size_t min_edits = ht_min(length, MAX_COMPARED) / 4 + 2; /* allows one edit, and one more per 4 letters */
    for (size_t row = 0; row < names->count; row++) {
        const char *name = ht_name(names, row);
        if (!name)
            continue;
        const size_t edits = length >= 3 && strncmp(name, word, length) == 0 ? 1 : distance(word, name);
        if (edits < min_edits) {
            min_edits = edits;
            nearest = name;
        }
    }
    return nearest;
}

ht_status ht_names_choose(const ht_names *names, const char *what, const char *word, int *row, ht_error *error)
{
    *row = ht_names_find(names, word);
    if (*row >= 0)
        return HT_OK;
    const char *nearest = ht_names_nearest(names, word);
    ht_error_set(error, "unknown %s '%.60s'", what, word);
    if (nearest)
        ht_error_append(error, "; did you mean '%s'?", nearest);
    ht_error_append(error, "\n  choose from: %s", ht_names_join(names, HT_EVERY_ROW, ", ").text);
    return HT_USAGE;
}

ht_name_list ht_names_join(const ht_names *names, uint64_t rows, const char *separator)
{
    ht_name_list list = {""};
    for (size_t row = 0; row < ht_min(names->count, 64); row++) {
        const char *name = ht_name(names, row);
        const size_t used = strlen(list.text);
        if (name && (rows & HT_BIT(row)))
            snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? separator : "", name);
    }
    return list;
}

bool ht_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

int ht_natural_order(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}
