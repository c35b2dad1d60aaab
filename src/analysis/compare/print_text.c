/* The terminal's table and Markdown: one layout, in two styles. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/comparison.h"
#include "analysis/compare/steps.h"
#include "common/base/arith.h"
#include "common/base/quote.h"

enum { MAX_SIZES = 200, MAX_PAIRS = 60, SHORT_LIST = 20, MAX_NAMES = 4, MAX_COLUMNS = 8 };

/* Its first row is the heading. */
typedef struct {
    ht_words cells;
    const char *align; /* 'l' or 'r' for each column */
} grid;

typedef struct {
    void (*quote)(FILE *out, const char *text);
    void (*print_grid)(FILE *out, const grid *rows);
    const char *heading, *after_heading, *item, *after_grid;
    bool answer_first; /* as well as last, since a page is read from its top */
} style;

typedef struct {
    FILE *out;
    const style *style;
} page;

static void quote_markdown(FILE *out, const char *text)
{
    ht_text plain;
    ht_quote_terminal(ht_text_open(&plain), text);
    for (const char *at = ht_text_close(&plain); *at; at++)
        fprintf(out, "%s%c", strchr("\\`*_[]<>|&~#$@", *at) ? "\\" : "", *at);
    free(plain.data);
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void print_aligned(FILE *out, const grid *rows)
{
    const size_t columns = strlen(rows->align);
    size_t widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < rows->cells.count; i++)
        widths[i % columns] = ht_max(widths[i % columns], width_of(rows->cells.items[i]));
    for (size_t i = 0; i < rows->cells.count; i++) {
        const size_t column = i % columns;
        const int padding = (int)(widths[column] - width_of(rows->cells.items[i]));
        const bool right = rows->align[column] == 'r', last = column + 1 == columns;
        fprintf(out, "  %*s", right ? padding : 0, "");
        ht_quote_terminal(out, rows->cells.items[i]);
        fprintf(out, "%*s%s", right || last ? 0 : padding, "", last ? "\n" : "");
    }
}

static void print_piped(FILE *out, const grid *rows)
{
    const size_t columns = strlen(rows->align);
    for (size_t i = 0; i < rows->cells.count; i++) {
        fputs("| ", out);
        quote_markdown(out, rows->cells.items[i]);
        fputs((i + 1) % columns ? " " : " |\n", out);
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            fprintf(out, "|%s%s", rows->align[column] == 'r' ? "--:" : "---", column + 1 == columns ? "|\n" : "");
    }
}

static const style TERMINAL = {ht_quote_terminal, print_aligned, "\n", "\n", "  ", "", false};
static const style MARKDOWN = {quote_markdown, print_piped, "\n### ", "\n\n", "- ", "\n", true};

static void put(const page *self, const char *before, const char *text, const char *after)
{
    fputs(before, self->out);
    self->style->quote(self->out, text);
    fputs(after, self->out);
}

static void put_heading(const page *self, const char *text)
{
    put(self, self->style->heading, text, self->style->after_heading);
}

/* Frees the text. */
static void put_item(const page *self, char *text)
{
    put(self, self->style->item, text, "\n");
    free(text);
}

static void put_notes(const page *self, const ht_words *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        put(self, self->style->item, notes->items[i], "\n");
}

/* Frees the grid. */
static void put_grid(const page *self, grid *rows)
{
    self->style->print_grid(self->out, rows);
    fputs(self->style->after_grid, self->out);
    ht_words_free(&rows->cells);
}

static bool is_scan(const ht_compared_series *series)
{
    return series->count > 0 && series->points[0].cells[HT_NEW]->first->from;
}

static bool shows_rates(const ht_compared_series *series)
{
    const ht_compared_point *last = &series->points[series->count - 1];
    return (series->sides[HT_OLD]->test->window > 0 || series->sides[HT_NEW]->test->window > 0) &&
           (isfinite(ht_point_mb_per_s(series, last, HT_OLD)) || isfinite(ht_point_mb_per_s(series, last, HT_NEW)));
}

static void add_row(grid *rows, const ht_compared_series *series, const ht_compared_point *point)
{
    char *name = ht_point_name(series->sides[HT_NEW], point->cells[HT_NEW]);
    ht_words_add(&rows->cells, "%s", name);
    free(name);
    for (int side = 0; shows_rates(series) && side < HT_SIDES; side++)
        ht_words_add(&rows->cells, "%s", ht_label_real(ht_point_mb_per_s(series, point, side), 4).text);
    for (int side = 0; side < HT_SIDES; side++)
        ht_words_add(&rows->cells, "%s", ht_label_real(point->time_ns[side] / 1e3, 4).text);
    ht_words_add(&rows->cells, "%s", ht_label_ratio(point->ratio).text);
    if (isnan(point->low))
        ht_words_add(&rows->cells, "%s", "indicative");
    else
        ht_words_add(&rows->cells, "%s to %s", ht_label_ratio(point->low).text, ht_label_ratio(point->high).text);
    ht_words_add(&rows->cells, "%s", HT_CHANGE_NAMES[point->verdict]);
}

static int most_notable_first(const void *left, const void *right)
{
    const ht_compared_point *a = *(const ht_compared_point *const *)left, *b = *(const ht_compared_point *const *)right;
    static const int RANKS[] = {[HT_SLOWER] = 0, [HT_FASTER] = 1, [HT_INCONCLUSIVE] = 2, [HT_SAME] = 3};
    const double change = fabs(log(b->ratio)) - fabs(log(a->ratio));
    if (a->verdict != b->verdict)
        return RANKS[a->verdict] - RANKS[b->verdict];
    return change != 0 ? (change > 0) - (change < 0) : (a > b) - (a < b);
}

static void put_points(const page *self, const ht_compared_series *series)
{
    const ht_compared_point **order = ht_new(series->count, sizeof(const ht_compared_point *));
    for (size_t i = 0; i < series->count; i++)
        order[i] = &series->points[i];
    const size_t shown = series->count > (is_scan(series) ? MAX_PAIRS : MAX_SIZES) ? SHORT_LIST : series->count;
    if (shown < series->count)
        qsort(order, series->count, sizeof(const ht_compared_point *), most_notable_first);

    grid rows = {.align = shows_rates(series) ? "rrrrrrll" : "rrrrll"};
    ht_words_add(&rows.cells, "%s", is_scan(series) ? "Pair" : "Size");
    if (shows_rates(series))
        ht_words_extend(&rows.cells, (char *[]){"OLD (MB/s)", "NEW (MB/s)", NULL});
    ht_words_extend(&rows.cells, (char *[]){"OLD (us)", "NEW (us)", "Ratio", "Interval", "Verdict", NULL});
    for (size_t i = 0; i < shown; i++)
        add_row(&rows, series, order[i]);
    put_grid(self, &rows);
    free(order);

    const size_t *verdicts = series->verdicts;
    if (shown < series->count)
        put_item(self, ht_format("These are the %zu most notable of %zu points: %zu slower, %zu faster, %zu same, %zu "
                                 "inconclusive. --format json has all.",
                                 shown, series->count, verdicts[HT_SLOWER], verdicts[HT_FASTER], verdicts[HT_SAME],
                                 verdicts[HT_INCONCLUSIVE]));
}

/* The points from `first` on that have its reason. Marks them as done. */
static char *describe_lone(const ht_compared_series *series, size_t first, bool *done)
{
    char *reason = ht_lone_reason(&series->lone[first]);
    ht_text text;
    FILE *out = ht_text_open(&text);
    size_t count = 0;
    for (size_t i = first; i < series->lone_count; i++) {
        char *other = done[i] ? NULL : ht_lone_reason(&series->lone[i]);
        const bool alike = ht_text_is(other, reason);
        free(other);
        done[i] |= alike;
        if (!alike || count++ >= MAX_NAMES)
            continue;
        char *name = ht_lone_name(series, &series->lone[i]);
        fprintf(out, "%s%s", count > 1 ? ", " : "Not compared: ", name);
        free(name);
    }
    if (count > MAX_NAMES)
        fprintf(out, " and %zu more", count - MAX_NAMES);
    fprintf(out, " (%s).", reason);
    free(reason);
    return ht_text_close(&text);
}

static void put_lone(const page *self, const ht_compared_series *series)
{
    bool *done = ht_new(series->lone_count, sizeof *done);
    size_t lines = 0, others = 0;
    for (size_t i = 0; i < series->lone_count; i++) {
        if (!done[i] && lines++ < SHORT_LIST)
            put_item(self, describe_lone(series, i, done));
        others += !done[i];
    }
    if (others)
        put_item(self, ht_format("Not compared, for other reasons: %zu more. --format json has all.", others));
    free(done);
}

static void put_series(const page *self, const ht_compared_series *series)
{
    const size_t launches = series->sides[HT_OLD]->launches;
    char *title = ht_format("%s (%zu launch%s against %zu)", series->label, launches, ht_plural(launches, "es"),
                            series->sides[HT_NEW]->launches);
    put_heading(self, title);
    free(title);
    if (series->count > 0)
        put_points(self, series);
    put_lone(self, series);
    put_notes(self, &series->notes);
}

static void put_set_up(const page *self, const ht_comparison *comparison)
{
    if (comparison->difference_count > 0)
        put_heading(self, "Differences in the set-up");
    for (size_t i = 0; i < comparison->difference_count; i++) {
        const ht_difference *row = &comparison->differences[i];
        char *const *values = row->values;
        put_item(self, strcmp(values[HT_OLD], values[HT_NEW]) == 0
                           ? ht_format("%s: %s on each side", row->name, values[HT_OLD])
                           : ht_format("%s: %s in OLD, %s in NEW", row->name, values[HT_OLD], values[HT_NEW]));
    }
}

static void print_page(const page *self, const ht_comparison *comparison)
{
    if (self->style->answer_first)
        put(self, "**", comparison->summary, "**\n\n");
    for (int side = 0; side < HT_SIDES; side++) {
        char *title = ht_side_title(comparison, side, comparison->results[side]->name);
        put_item(self, ht_format("%s: %s, %zu launch%s", HT_SIDE_NAMES[side], title, comparison->launches[side],
                                 ht_plural(comparison->launches[side], "es")));
        free(title);
    }
    put_item(self, ht_format("A ratio is NEW's time over OLD's. With 95%% confidence, every ratio lies in its "
                             "interval. The threshold is %g%%.",
                             100 * comparison->criteria.threshold));
    for (size_t i = 0; i < comparison->count; i++)
        put_series(self, &comparison->series[i]);
    for (int side = 0; side < HT_SIDES; side++) {
        if (comparison->unmatched[side].count > 0)
            put_heading(self, side == HT_OLD ? "Only in OLD" : "Only in NEW");
        put_notes(self, &comparison->unmatched[side]);
    }
    if (comparison->failures.count + comparison->gaps.count > 0)
        put_heading(self, HT_MISSING_HEADING);
    put_notes(self, &comparison->failures);
    put_notes(self, &comparison->gaps);
    put_set_up(self, comparison);
    if (comparison->notes.count > 0)
        put_heading(self, "Notes");
    put_notes(self, &comparison->notes);
    put(self, "\n", comparison->summary, "\n");
}

void ht_comparison_print_table(FILE *out, const ht_comparison *comparison)
{
    print_page(&(page){out, &TERMINAL}, comparison);
}

void ht_comparison_print_markdown(FILE *out, const ht_comparison *comparison)
{
    print_page(&(page){out, &MARKDOWN}, comparison);
}
