/* Writes HTML and SVG so that no text can become markup, and formats numbers and names for a page. */
#ifndef HT_ANALYSIS_REPORT_MARKUP_H
#define HT_ANALYSIS_REPORT_MARKUP_H

#include <stdio.h>

#include "common/base/units.h"

/*
 * As fprintf, but only the format is markup: every %s is escaped, and one that is NULL prints nothing. It also knows
 * %.*s, %d, %zu, %lld and %%, and %f and %g with a precision.
 */
void ht_markup(FILE *out, const char *format, ...) HT_PRINTF(2);

/* With `digits` significant digits at least, and commas between thousands. Empty for what is not finite. */
ht_label ht_spell_number(double value, int digits);
/* "4 KiB", or "no size" for HT_ABSENT. */
ht_label ht_spell_size(int64_t bytes);
/* "1 launch", "2 launches". */
ht_label ht_spell_count(size_t count, const char *one, const char *several);

size_t ht_count_characters(const char *text);
/* The start of the character that is `count` after the first, or the end. */
const char *ht_skip_characters(const char *text, size_t count);
/* At most `max_length` characters, with an ellipsis for the middle. The caller frees it. */
char *ht_shorten(const char *text, size_t max_length);

#endif
