/* It is printed as it goes, a point to a line: a link scan has too many to build as one object. */
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/print.h"
#include "common/base/quote.h"

static const char *const SIDE_KEYS[] = {"old", "new"};

static void put_text(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    ht_quote_json(out, text);
}

static void put_words(FILE *out, const char *before, const ht_words *words)
{
    fprintf(out, "%s[", before);
    for (size_t i = 0; i < words->count; i++)
        put_text(out, i ? ", " : "", words->items[i]);
    fputc(']', out);
}

static void put_counts(FILE *out, const size_t *verdicts)
{
    for (int verdict = 0; verdict < HT_CHANGE_COUNT; verdict++)
        fprintf(out, "%s\"%s\": %zu", verdict ? ", " : ", \"counts\": {", HT_CHANGE_NAMES[verdict], verdicts[verdict]);
    fputc('}', out);
}

static void open_point(FILE *out, size_t index, const ht_saved_point *at)
{
    fprintf(out, "%s\n   {\"bytes\": %lld", index ? "," : "", at->bytes > 0 ? (long long)at->bytes : 0);
    if (!at->from || !at->to)
        return;
    put_text(out, ", \"from\": ", at->from);
    put_text(out, ", \"to\": ", at->to);
    if (at->from_rank >= 0 && at->to_rank >= 0)
        fprintf(out, ", \"from_rank\": %lld, \"to_rank\": %lld", (long long)at->from_rank, (long long)at->to_rank);
}

static void put_point(FILE *out, size_t index, const ht_compared_point *point)
{
    open_point(out, index, point->cells[HT_NEW]->first);
    for (int side = 0; side < HT_SIDES; side++) {
        const char *key = SIDE_KEYS[side];
        fprintf(out, ", \"%s_launches\": %zu", key, point->cells[side]->launches);
        if (isfinite(point->time_ns[side]))
            fprintf(out, ", \"%s_ns\": %.7g", key, point->time_ns[side]);
        if (isfinite(ht_point_mb_per_s(point, side)))
            fprintf(out, ", \"%s_mb_per_s\": %.7g", key, ht_point_mb_per_s(point, side));
    }
    fprintf(out, ", \"ratio\": %s", ht_label_ratio(point->ratio).text);
    if (!isnan(point->low))
        fprintf(out, ", \"low\": %s, \"high\": %s, \"outliers\": %zu", ht_label_ratio(point->low).text,
                ht_label_ratio(point->high).text, point->outliers);
    fprintf(out, ", \"indicative\": %s, \"verdict\": \"%s\"}", isnan(point->low) ? "true" : "false",
            HT_CHANGE_NAMES[point->verdict]);
}

static void put_series(FILE *out, const ht_compared_series *series)
{
    put_text(out, "\n  {\"label\": ", series->label);
    const char *separator = ", \"parameters\": {";
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++) {
        const char *value = series->sides[HT_NEW]->measurement.values[row];
        value = value ? value : series->sides[HT_OLD]->measurement.values[row];
        if (!value)
            continue;
        put_text(out, separator, HT_PARAMETERS[row].name);
        put_text(out, ": ", value);
        separator = ", ";
    }
    fputc('}', out);
    put_counts(out, series->verdicts);
    put_words(out, ", \"notes\": ", &series->notes);
    fputs(", \"points\": [", out);
    for (size_t i = 0; i < series->count; i++)
        put_point(out, i, &series->points[i]);
    fputs("], \"not_compared\": [", out);
    for (size_t i = 0; i < series->lone_count; i++) {
        const ht_cell *const *cells = series->lone[i].cells;
        char *reason = ht_lone_reason(&series->lone[i]);
        open_point(out, i, cells[cells[HT_NEW] ? HT_NEW : HT_OLD]->first);
        put_text(out, ", \"reason\": ", reason);
        fputc('}', out);
        free(reason);
    }
    fputs("]}", out);
}

static const char *answer_of(const ht_comparison *self)
{
    if (self->wrong_data_in_new)
        return "corrupt-data";
    if (self->status == HT_VERDICT)
        return self->verdicts[HT_SLOWER] ? "slower" : "failed";
    if (self->status == HT_NO_VERDICT)
        return "inconclusive";
    if (self->verdicts[HT_FASTER])
        return "faster";
    return self->verdicts[HT_INCONCLUSIVE] ? "no-regression" : "same";
}

void ht_comparison_print_json(FILE *out, const ht_comparison *comparison)
{
    put_text(out, "{\"verdict\": ", answer_of(comparison));
    fprintf(out, ", \"status\": %d, \"threshold\": %g, \"rule_out\": %g, \"undecided\": %zu", (int)comparison->status,
            comparison->criteria.threshold, comparison->criteria.rule_out, comparison->undecided);
    put_counts(out, comparison->verdicts);
    if (comparison->launches_needed)
        fprintf(out, ", \"launches_needed\": %zu", comparison->launches_needed);
    for (int side = 0; side < HT_SIDES; side++) {
        fprintf(out, ",\n \"%s\": {\"launches\": %zu", SIDE_KEYS[side], comparison->launches[side]);
        fprintf(out, ", \"more_launches\": %zu", comparison->more_launches[side]);
        put_text(out, ", \"name\": ", comparison->results[side]->name);
        put_words(out, ", \"only_here\": ", &comparison->unmatched[side]);
        fputc('}', out);
    }
    put_words(out, ",\n \"failures\": ", &comparison->failures);
    put_words(out, ", \"gaps\": ", &comparison->gaps);
    fprintf(out, ",\n \"hosts_differ\": %s, \"placement_differs\": %s, \"differences\": [",
            comparison->hosts_differ ? "true" : "false", comparison->placement_differs ? "true" : "false");
    for (size_t i = 0; i < comparison->difference_count; i++) {
        const ht_difference *row = &comparison->differences[i];
        put_text(out, i ? ",\n  {\"name\": " : "\n  {\"name\": ", row->name);
        put_text(out, ", \"old\": ", row->values[HT_OLD]);
        put_text(out, ", \"new\": ", row->values[HT_NEW]);
        fputc('}', out);
    }
    put_words(out, "],\n \"notes\": ", &comparison->notes);
    fputs(",\n \"measurements\": [", out);
    for (size_t i = 0; i < comparison->count; i++) {
        fputs(i ? "," : "", out);
        put_series(out, &comparison->series[i]);
    }
    put_text(out, "],\n \"summary\": ", comparison->summary);
    fputs("}\n", out);
}
