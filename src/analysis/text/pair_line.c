#include "analysis/text/pair_line.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/records/fields.h"

#define START "{\"type\":\"point\""
#define TAG ",\"launch\":"
#define DIGITS "0123456789"

/* Each of these returns what follows, or NULL. This one ends the text in place. */
static char *take_text(char *at, const char **text)
{
    if (*at++ != '"')
        return NULL;
    *text = at;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    if (*at != '"')
        return NULL;
    *at = '\0';
    return at + 1;
}

/* It has no sign or exponent, and so few digits that a double holds them all. */
static char *take_number(char *at, bool is_whole, double *number)
{
    const size_t whole = strspn(at, DIGITS), decimals = at[whole] == '.' ? strspn(at + whole + 1, DIGITS) : 0;
    if (whole == 0 || (whole > 1 && *at == '0') || whole + decimals > DBL_DIG || (is_whole && decimals > 0))
        return NULL;
    double digits = 0, scale = 1;
    for (size_t i = 0; i < whole; i++)
        digits = 10 * digits + (*at++ - '0');
    at += decimals > 0;
    for (size_t i = 0; i < decimals; i++) {
        digits = 10 * digits + (*at++ - '0');
        scale *= 10;
    }
    *number = digits / scale; /* both are exact, so this rounds as strtod does */
    return at;
}

static char *take_value(char *at, const ht_field *field, void *value)
{
    if (field->item_bytes)
        return NULL;
    if (field->type == HT_FIELD_TEXT)
        return take_text(at, value);
    if (field->type == HT_FIELD_REAL)
        return take_number(at, false, value);
    double number = 0;
    if (field->type != HT_FIELD_INTEGER || !(at = take_number(at, true, &number)))
        return NULL;
    *(int64_t *)value = (int64_t)number;
    return at;
}

static bool take_members(char *at, const char *end, ht_point_record *point)
{
    const char *key = NULL;
    if (strncmp(at, TAG, strlen(TAG)) == 0)
        at = take_text(at + strlen(TAG), &key);
    for (const ht_field *field = HT_RECORDS[HT_RECORD_POINT].fields; at && *at == ','; field++) {
        if (!(at = take_text(at + 1, &key)) || *at != ':')
            return false;
        while (field->key && strcmp(field->key, key) != 0)
            field++;
        if (!field->key)
            return false;
        at = take_value(at + 1, field, (char *)point + field->offset);
    }
    return at && *at == '}' && at + 1 == end && point->test >= 0 && point->from;
}

ht_decoded *ht_decode_pair_line(const char *text, size_t length)
{
    if (length <= strlen(START) || memcmp(text, START, strlen(START)) != 0)
        return NULL;
    char *copy = memcpy(ht_new(length + 1, 1), text, length);
    ht_decoded *decoded = ht_new(1, sizeof *decoded);
    decoded->record = ht_record_blank(HT_RECORD_POINT);
    decoded->lists = ht_new(1, sizeof *decoded->lists);
    decoded->lists[decoded->list_count++] = copy;
    if (take_members(copy + strlen(START), copy + length, &decoded->record.as.point))
        return decoded;
    ht_decoded_free(decoded);
    return NULL;
}
