#include "common/fabric/host_range.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"

enum { MAX_DIGITS = 18, MAX_BRACKETS = 16 };

/* "01-16" or "20". */
typedef struct {
    uint64_t low, high;
    int digits;
    const char *end;
} span;

/* A pair of brackets, and the number that it stands for now. */
typedef struct {
    const char *open, *close;
    span span;
    uint64_t number;
} bracket;

typedef struct {
    const char *start, *end;
    bracket brackets[MAX_BRACKETS];
    int count;
} pattern;

static const char *read_number(const char *at, uint64_t *number)
{
    const size_t digits = strspn(at, "0123456789");
    *number = strtoull(at, NULL, 10);
    return digits > 0 && digits <= MAX_DIGITS ? at + digits : NULL;
}

/* Its `end` is NULL if it is wrong. */
static span read_span(const char *at)
{
    span read = {0};
    read.end = read_number(at, &read.low);
    read.high = read.low;
    read.digits = read.end ? (int)(read.end - at) : 0;
    if (read.end && *read.end == '-')
        read.end = read_number(read.end + 1, &read.high);
    if (read.end && *read.end != ',' && *read.end != ']')
        read.end = NULL;
    return read;
}

static void start_span(bracket *self, const char *before)
{
    self->span = read_span(before + 1);
    self->number = self->span.low;
}

/* Returns what is wrong with it, or NULL. */
static const char *read_bracket(const char *open, bracket *self, uint64_t *numbers)
{
    const char *at = open;
    for (*numbers = 0; *at != ']';) {
        const span next = read_span(at + 1);
        if (!next.end)
            return strchr(at, ']') ? "brackets hold only numbers and ranges, as in [1-4,7]" : "a [ is not closed";
        if (next.high < next.low)
            return "a range runs backwards";
        *numbers = ht_add(*numbers, next.high - next.low + 1);
        at = next.end;
    }
    *self = (bracket){.open = open, .close = at};
    start_span(self, open);
    return NULL;
}

static const char *read_pattern(const char *at, pattern *self, uint64_t *names)
{
    self->start = at;
    self->count = 0;
    for (*names = 1; *(at += strcspn(at, "[], \t")) == '['; at = self->brackets[self->count++].close + 1) {
        uint64_t numbers = 0;
        const char *wrong = self->count == MAX_BRACKETS ? "a name has more than 16 pairs of brackets"
                                                        : read_bracket(at, &self->brackets[self->count], &numbers);
        if (wrong)
            return wrong;
        *names = ht_mul(*names, numbers);
    }
    self->end = at;
    return *at == ']' ? "a ] has no [" : NULL;
}

static bool append(char *name, size_t *used, const char *text, size_t length)
{
    if (length > HT_MAX_RANGE_NAME - *used)
        return false;
    memcpy(name + *used, text, length);
    name[ *used += length] = '\0';
    return true;
}

static bool write_name(const pattern *self, char *name)
{
    size_t used = 0;
    const char *at = self->start;
    for (const bracket *each = self->brackets; each < self->brackets + self->count; at = each++->close + 1) {
        char number[32];
        const int digits =
            snprintf(number, sizeof number, "%0*llu", each->span.digits, (unsigned long long)each->number);
        if (!append(name, &used, at, (size_t)(each->open - at)) || !append(name, &used, number, (size_t)digits))
            return false;
    }
    return append(name, &used, at, (size_t)(self->end - at));
}

/* As an odometer does. False after the last name. */
static bool advance(pattern *self)
{
    for (int i = self->count - 1; i >= 0; i--) {
        bracket *each = &self->brackets[i];
        if (each->number++ < each->span.high)
            return true;
        const bool has_more = each->span.end != each->close;
        start_span(each, has_more ? each->span.end : each->open);
        if (has_more)
            return true;
    }
    return false;
}

ht_status ht_host_range_expand(const char *list, ht_name_visitor *visit, void *context, ht_error *error)
{
    pattern each;
    uint64_t total = 0;
    for (const char *at = list; *(at += strspn(at, ", \t")); at = each.end) {
        uint64_t names = 0;
        const char *wrong = read_pattern(at, &each, &names);
        if (wrong)
            return ht_fail(error, HT_USAGE, "in '%.60s', %s", at, wrong);
        total = ht_add(total, names);
        if (total > HT_MAX_RANGE_NAMES)
            return ht_fail(error, HT_USAGE, "'%.60s' stands for more than %d names", list, HT_MAX_RANGE_NAMES);
        do {
            char name[HT_MAX_RANGE_NAME + 1];
            if (!write_name(&each, name))
                return ht_fail(error, HT_USAGE, "'%.60s' has a name of more than %d bytes", at, HT_MAX_RANGE_NAME);
            const ht_status status = visit(context, name, error);
            if (status)
                return status;
        } while (advance(&each));
    }
    return HT_OK;
}
