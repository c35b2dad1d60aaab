/* Bookkeeping memory. Running out of it ends the process with status 1; message buffers are not allocated here. */
#ifndef HT_COMMON_BASE_ALLOC_H
#define HT_COMMON_BASE_ALLOC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/base/status.h"

/* Returns `allocated`, unless it is NULL. */
void *ht_must(void *allocated) __attribute__((returns_nonnull));

/* The caller frees what these return. ht_new's memory is zeroed. */
void *ht_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *ht_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *ht_format(const char *format, ...) HT_PRINTF(1) __attribute__((returns_nonnull));

/* Adds space for one more item to an array of `count` that only this function has allocated. */
void *ht_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* A string that is built by printing to `stream`. It must not move between open and close. */
typedef struct {
    FILE *stream;
    char *data;
    size_t length;
} ht_text;

FILE *ht_text_open(ht_text *text);
/* Returns the string, which the caller frees. */
char *ht_text_close(ht_text *text);

/* A growing list that owns its strings. It starts zeroed, and `items` ends with NULL as argv does. */
typedef struct {
    char **items;
    size_t count;
} ht_words;

void ht_words_add(ht_words *words, const char *format, ...) HT_PRINTF(2);
/* Adds each of `more`, up to NULL. `more` may be NULL itself, as an empty list's items are. */
void ht_words_extend(ht_words *words, char *const *more);
bool ht_words_have(const ht_words *words, const char *word);
void ht_words_free(ht_words *words);

#endif
