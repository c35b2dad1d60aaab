#include "common/output/variants_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/output/sink.h"

enum { DIGITS = 4 };

typedef struct ht_variant_row {
    size_t name, reason; /* in the table's lists */
    uint64_t bytes;
    double time_ns, low_ns, high_ns;
    int64_t launches;
    bool is_checked;
    const char *needs;
} row;

static size_t place_of(ht_words *words, const char *word)
{
    size_t place = 0;
    while (place < words->count && strcmp(words->items[place], word) != 0)
        place++;
    if (place == words->count)
        ht_words_add(words, "%s", word);
    return place;
}

static const char *name_of(const ht_test_record *test)
{
    return test->algorithm ? test->algorithm : ht_text_is(test->packing, "hand") ? "by hand" : "derived type";
}

static void add_row(ht_variants_table *table, const ht_point_record *point)
{
    table->rows = ht_grow(table->rows, table->count, sizeof *table->rows);
    table->rows[table->count++] = (row){
        place_of(&table->names, name_of(point->of)),
        place_of(&table->reasons, point->reason ? point->reason : "no call started on time"),
        (uint64_t)point->bytes,
        point->time_ns,
        point->low_ns,
        point->high_ns,
        point->launches,
        ht_text_is(point->verified, "passed"),
        .needs = ht_text_is(point->needs, "commutative") ? "only for commutative operations"
                 : point->needs                          ? "only if all ranks pass one datatype"
                                                         : NULL,
    };
}

static int compare_numbers(double left, double right)
{
    return (left > right) - (left < right);
}

/* Those with a time by size and time; then the others by name and size. */
static int compare_rows(const void *left, const void *right)
{
    const row *a = left, *b = right;
    const bool is_timed = a->time_ns > 0;
    const int by_size = compare_numbers((double)a->bytes, (double)b->bytes),
              by_name = compare_numbers((double)a->name, (double)b->name);
    if (is_timed != (b->time_ns > 0))
        return is_timed ? -1 : 1;
    if (!is_timed)
        return by_name ? by_name : by_size;
    return by_size ? by_size : a->time_ns != b->time_ns ? compare_numbers(a->time_ns, b->time_ns) : by_name;
}

static void print_time(FILE *out, double time_ns)
{
    fprintf(out, " %10s", time_ns > 0 ? ht_label_real(time_ns / 1000, DIGITS).text : "-");
}

static void print_row(const ht_variants_table *table, FILE *out, const row *at, const row *fastest, int width)
{
    const char *name = table->names.items[at->name];
    fprintf(out, "%s%10s  ", at == fastest ? "\n" : "", at == fastest ? ht_label_bytes(at->bytes).text : "");
    ht_quote_terminal(out, name);
    fprintf(out, "%*s", width - (int)strlen(name), "");
    print_time(out, at->time_ns);
    print_time(out, at->low_ns);
    print_time(out, at->high_ns);
    fprintf(out, " %9.2f  %s", at->time_ns / fastest->time_ns, at->is_checked ? "ok" : "unchecked");
    if (table->is_pooled)
        fprintf(out, " %*" PRId64, at->is_checked ? 12 : 5, at->launches);
    fprintf(out, "%s%s\n", at->needs ? "  " : "", at->needs ? at->needs : "");
}

/* Neighbouring sizes with one reason share a line. */
static void print_skipped(const ht_variants_table *table, FILE *out, const row *first, const row *end)
{
    fputs(first < end ? "\n  Not measured:\n" : "", out);
    for (const row *last = first; first < end; first = ++last) {
        while (last + 1 < end && last[1].name == first->name && last[1].reason == first->reason)
            last++;
        fputs("    ", out);
        ht_quote_terminal(out, table->names.items[first->name]);
        fprintf(out, ", %s%s%s: ", ht_label_bytes(first->bytes).text, last > first ? " to " : "",
                last > first ? ht_label_bytes(last->bytes).text : "");
        ht_quote_terminal(out, table->reasons.items[first->reason]);
        fputc('\n', out);
    }
}

static void print_rows(ht_variants_table *table, FILE *out)
{
    size_t width = strlen("Algorithm");
    for (size_t i = 0; i < table->names.count; i++)
        width = ht_max(width, strlen(table->names.items[i]));
    fprintf(out, "\n%10s  %-*s %10s %10s %10s %9s  Data%s\n", "Size", (int)width,
            table->is_of_packings ? "Packing" : "Algorithm", "Time (us)", "Low", "High", "x fastest",
            table->is_pooled ? "   Launches" : "");
    qsort(table->rows, table->count, sizeof *table->rows, compare_rows);
    const row *at = table->rows, *end = table->rows + table->count;
    for (const row *fastest = at; at < end && at->time_ns > 0; at++) {
        fastest = at->bytes == fastest->bytes ? fastest : at;
        print_row(table, out, at, fastest, (int)width);
    }
    print_skipped(table, out, at, end);
}

static void close_table(ht_variants_table *table, FILE *out)
{
    if (table->count > 0)
        print_rows(table, out);
    free(table->test);
    free(table->rows);
    ht_words_free(&table->names);
    ht_words_free(&table->reasons);
    *table = (ht_variants_table){.findings = table->findings, .has_printed = table->has_printed};
}

static void open_table(ht_variants_table *table, FILE *out, const ht_test_record *test)
{
    ht_test_record all = *test;
    all.algorithm = all.packing = NULL;
    all.times_handoff = false;
    fputs(table->has_printed ? "\n" : "", out);
    ht_print_heading(out, &all);
    table->test = ht_format("%s", test->test);
    table->is_of_packings = !test->algorithm;
    table->is_pooled = test->pooled_launches > 0;
    table->has_printed = true;
}

static void print_lines(FILE *out, const char *text)
{
    char *lines = ht_format("%s", text);
    for (char *rest = lines; rest;) {
        fputs("  ", out);
        ht_quote_terminal(out, strsep(&rest, "\n"));
        fputc('\n', out);
    }
    free(lines);
}

static void print_end(ht_variants_table *table, FILE *out, const ht_end_record *end, bool was_open)
{
    fputs(table->findings.count > 0 ? "\n  Slow collectives:\n" : "", out);
    for (size_t i = 0; i < table->findings.count; i++)
        print_lines(out, table->findings.items[i]);
    ht_words_free(&table->findings);
    if (end && end->answer) {
        fputc('\n', out);
        print_lines(out, end->answer);
    }
    if (end && was_open && !end->complete)
        fputs(HT_INCOMPLETE_LINE, out);
}

bool ht_variants_table_follow(ht_variants_table *table, FILE *out, const ht_record *record)
{
    const bool was_open = table->test != NULL;
    if (!record || record->type == HT_RECORD_END) {
        close_table(table, out);
        print_end(table, out, record ? &record->as.end : NULL, was_open);
        return was_open;
    }
    if (record->type == HT_RECORD_TEST) {
        const ht_test_record *test = &record->as.test;
        const bool goes_on =
            test->variants > 1 && ht_text_is(table->test, test->test) && !ht_words_have(&table->names, name_of(test));
        if (!goes_on)
            close_table(table, out);
        if (!goes_on && test->variants > 1)
            open_table(table, out, test);
        if (table->test)
            place_of(&table->names, name_of(test));
    } else if (record->type == HT_RECORD_POINT && was_open) {
        add_row(table, &record->as.point);
    } else if (record->type == HT_RECORD_FINDING && record->as.note.faster) {
        ht_words_add(&table->findings, "  %s", record->as.note.message);
    }
    return table->test != NULL;
}
