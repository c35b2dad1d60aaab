/* How two measurements differ, and which flags would make them one. */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/steps.h"
#include "common/base/alloc.h"

/* More than all usual values together, and so little that all unusual ones together stay below HT_CONFLICT. */
enum { UNUSUAL = 30 };

static bool conflicts(const ht_series *a, const ht_series *b, size_t row)
{
    const char *one = a->measurement.values[row], *other = b->measurement.values[row];
    if (ht_text_is(one, HT_SOME_GPU) || ht_text_is(other, HT_SOME_GPU))
        return ht_text_is(one, "host") || ht_text_is(other, "host");
    return one && other && strcmp(one, other) != 0;
}

/* Labels count only where a side has several for one measurement: nothing else says which of them is meant. */
static bool labels_conflict(const ht_series *a, const ht_series *b)
{
    return (a->has_other_labels || b->has_other_labels) && !ht_same_text(a->test->run->label, b->test->run->label);
}

static const char *label_or_none(const ht_series *series)
{
    return series->test->run->label ? series->test->run->label : "none";
}

int ht_mismatch_distance(const ht_series *before, const ht_series *after)
{
    int sum = labels_conflict(before, after) ? HT_CONFLICT : 0;
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++) {
        const ht_measurement *one = &before->measurement, *other = &after->measurement;
        if (conflicts(before, after, row))
            sum += row == 0 ? HT_OTHER_TEST : HT_CONFLICT;
        else if (!one->values[row] != !other->values[row])
            sum += ht_measurement_is_unusual(one->values[row] ? one : other, row) ? UNUSUAL : 1;
    }
    return sum;
}

char *ht_mismatch_describe(const ht_series *before, const ht_series *after)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++)
        if (conflicts(before, after, row))
            fprintf(out, "%s%s (%s against %s)", ftell(out) > 0 ? ", " : "", HT_PARAMETERS[row].name,
                    before->measurement.values[row], after->measurement.values[row]);
    if (labels_conflict(before, after))
        fprintf(out, "%slabel (%s against %s)", ftell(out) > 0 ? ", " : "", label_or_none(before),
                label_or_none(after));
    return ht_text_close(&text);
}

/* Those that make `own` measure what `wanted` does; none where a difference has no flag. The caller frees them. */
static ht_words flags_for(const ht_series *own, const ht_series *wanted)
{
    ht_words flags = {0};
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++) {
        if (!conflicts(own, wanted, row))
            continue;
        char *flag = ht_measurement_flag(&wanted->measurement, row, own->test);
        if (!flag) {
            ht_words_free(&flags);
            return (ht_words){0};
        }
        if (*flag && !ht_words_have(&flags, flag))
            ht_words_add(&flags, "%s", flag);
        free(flag);
    }
    return flags;
}

char *ht_mismatch_advise(const ht_series *before, const ht_series *after)
{
    if (labels_conflict(before, after))
        return ht_format("%s mixes labels, which are never pooled, so give each side one label, or both the same ones",
                         HT_SIDE_NAMES[before->has_other_labels ? HT_OLD : HT_NEW]);
    /* A baseline can seldom be run again. */
    ht_words flags = flags_for(after, before);
    const char *side = flags.count ? "NEW" : "OLD";
    if (flags.count == 0)
        flags = flags_for(before, after);
    ht_text text;
    FILE *out = ht_text_open(&text);
    if (flags.count)
        fprintf(out, "to compare them, run %s with", side);
    else
        fputs("run the same test on both sides", out);
    for (size_t i = 0; i < flags.count; i++)
        fprintf(out, " %s", flags.items[i]);
    ht_words_free(&flags);
    return ht_text_close(&text);
}
