#include "common/base/alloc.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"

void *ht_must(void *allocated)
{
    if (!allocated) {
        fputs("halftrip: out of memory\n", stderr);
        exit(HT_FAILED);
    }
    return allocated;
}

void *ht_new(size_t count, size_t size)
{
    return ht_must(calloc(count ? count : 1, size));
}

void *ht_resize(void *array, size_t count, size_t size)
{
    return ht_must(realloc(array, ht_max(ht_mul(count, size), 1)));
}

static char *format_new(const char *format, va_list arguments)
{
    char *text = NULL;
    return ht_must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void *ht_grow(void *array, size_t count, size_t size)
{
    const bool full = (count & (count - 1)) == 0; /* it doubles, so it is full at 0 and at each power of two */
    return full ? ht_resize(array, count ? 2 * count : 1, size) : array;
}

char *ht_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_new(format, arguments);
    va_end(arguments);
    return text;
}

FILE *ht_text_open(ht_text *text)
{
    text->stream = ht_must(open_memstream(&text->data, &text->length));
    return text->stream;
}

char *ht_text_close(ht_text *text)
{
    const int failed = ferror(text->stream);
    return ht_must(fclose(text->stream) != 0 || failed ? NULL : text->data);
}

void ht_words_add(ht_words *words, const char *format, ...)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((words->count & (words->count - 1)) == 0)
        words->items = ht_resize(words->items, 2 * words->count + 2, sizeof *words->items);

    va_list arguments;
    va_start(arguments, format);
    words->items[words->count++] = format_new(format, arguments);
    va_end(arguments);
    words->items[words->count] = NULL;
}

void ht_words_extend(ht_words *words, char *const *more)
{
    for (; more && *more; more++)
        ht_words_add(words, "%s", *more);
}

bool ht_words_have(const ht_words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

void ht_words_free(ht_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (ht_words){0};
}
