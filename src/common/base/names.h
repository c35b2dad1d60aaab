/* Looks words up in a table's names, and says what was probably meant. */
#ifndef HT_COMMON_BASE_NAMES_H
#define HT_COMMON_BASE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/status.h"

/* A view of the `const char *` that opens each row of a table. Rows whose name is NULL are skipped. */
typedef struct {
    const void *rows;
    size_t count;
    size_t row_bytes; /* 0 where the table holds pointers to its rows */
} ht_names;

#define HT_NAMES(table)                                                 \
    {                                                                   \
        (table), sizeof(table) / sizeof((table)[0]), sizeof((table)[0]) \
    }

/* A set of rows, of a table that has at most 64. */
#define HT_BIT(row) ((uint64_t)1 << (row))
#define HT_EVERY_ROW UINT64_MAX

const char *ht_name(const ht_names *names, size_t row);
/* The row, or -1. */
int ht_names_find(const ht_names *names, const char *word);
/* The name within a few typing mistakes of `word`, or NULL. */
const char *ht_names_nearest(const ht_names *names, const char *word);

/* As ht_names_find, but a miss is an error that suggests the nearest name and lists them all. `what` is a noun. */
ht_status ht_names_choose(const ht_names *names, const char *what, const char *word, int *row, ht_error *error);

bool ht_starts_with(const char *text, const char *start);

/* For qsort and bsearch on strings: n9 comes before n10. */
int ht_natural_order(const void *left, const void *right);

typedef struct {
    char text[512];
} ht_name_list;

ht_name_list ht_names_join(const ht_names *names, uint64_t rows, const char *separator);

#endif
