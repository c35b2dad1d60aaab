#include "analysis/report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/report/markup.h"
#include "common/stats/pool.h"

enum { MAX_FAULTS_SHOWN = 10, MAX_OTHERS_SHOWN = 3, MAX_SOURCES = 3 };

/* Each has a word and a sign, as well as a colour. */
static const struct {
    const char *class, *sign, *word, *one, *several;
} SEVERITIES[] = {
    [HT_SEVERITY_CORRUPT] = {"bad", "✕", "Corrupt data", "report of corrupt data", "reports of corrupt data"},
    [HT_SEVERITY_FAULT] = {"bad", "✕", "Link fault", "link fault", "link faults"},
    [HT_SEVERITY_INCOMPLETE] = {"bad", "✕", "Incomplete", "incomplete launch", "incomplete launches"},
    [HT_SEVERITY_REGRESSION] = {"bad", "✕", "Regression", "regression", "regressions"},
    [HT_SEVERITY_WARNING] = {"warn", "!", "Warning", "warning", "warnings"},
    [HT_SEVERITY_NOTE] = {"note", "i", "Note", "note", "notes"},
};

static const struct {
    const char *kind;
    ht_severity severity;
} KINDS[] = {
    {"corrupt-data", HT_SEVERITY_CORRUPT}, {"slow-sender", HT_SEVERITY_FAULT}, {"slow-receiver", HT_SEVERITY_FAULT},
    {"slow-host", HT_SEVERITY_FAULT},      {"slow-link", HT_SEVERITY_FAULT},   {"slow-fabric", HT_SEVERITY_FAULT},
    {"slow-uplink", HT_SEVERITY_FAULT},    {"unreachable", HT_SEVERITY_FAULT}, {"contention", HT_SEVERITY_NOTE},
    {"eager-limit", HT_SEVERITY_NOTE},     {"step", HT_SEVERITY_NOTE},
};

typedef struct {
    ht_severity severity;
    size_t group, order; /* a group is a code */
    char *code, *message;
    size_t times, source_count;
    size_t launches;  /* of a step: the launches that could have found it */
    ht_words sources; /* the first few */
    bool varies;      /* repeats had other numbers in their messages */
} finding;

struct ht_findings {
    finding *items;
    size_t count;
    json_t *groups, *rows, *sources;
};

/* Takes `message`. Findings with one `identity` are repeats. `source` is empty where there is only one. */
static finding *add(ht_findings *self, ht_severity severity, const char *code, const char *identity, char *message,
                    const char *source)
{
    char *group_key = ht_format("%d %s", severity, code);
    const size_t group = ht_index_row(self->groups, group_key);
    char *key = ht_format("%zu %s", group, identity ? identity : message);
    const size_t row = ht_index_row(self->rows, key);
    if (row == self->count) {
        self->items = ht_grow(self->items, self->count++, sizeof *self->items);
        self->items[row] = (finding){severity, group, row, ht_format("%s", code), .message = ht_format("%s", message)};
    }
    finding *item = &self->items[row];
    item->times++;
    item->varies |= strcmp(item->message, message) != 0;

    char *source_key = ht_format("%zu %s", row, source);
    const size_t known = json_object_size(self->sources);
    if (*source && ht_index_row(self->sources, source_key) == known && item->source_count++ < MAX_SOURCES)
        ht_words_add(&item->sources, "%s", source);
    free(source_key);
    free(group_key);
    free(key);
    free(message);
    return item;
}

void ht_findings_add(ht_findings *findings, ht_severity severity, const char *code, char *message)
{
    add(findings, severity, code, NULL, message, "");
}

/* A kind that a later release adds may well be a fault, so it is not put among the notes. */
static ht_severity severity_of(const ht_record *record)
{
    for (size_t i = 0; record->type == HT_RECORD_FINDING && i < HT_COUNT(KINDS); i++)
        if (ht_text_is(record->as.note.code, KINDS[i].kind))
            return KINDS[i].severity;
    return HT_SEVERITY_WARNING;
}

/* An imported log marks its rows, and has no finding to go with them. */
static void add_failed_points(ht_findings *self, const char *file, const ht_table *table)
{
    const ht_saved_point *first = NULL;
    size_t failed = 0;
    for (size_t i = 0; i < table->count; i++)
        if (ht_text_is(table->points[i].verified, "failed") && failed++ == 0)
            first = &table->points[i];
    if (!first)
        return;
    char *label = ht_series_label(table->test);
    add(self, HT_SEVERITY_CORRUPT, "corrupt-data", NULL,
        ht_format("%s: data arrived wrong at %s, first at %s", label, ht_spell_count(failed, "point", "points").text,
                  ht_spell_size(first->bytes).text),
        file);
    free(label);
}

/* The series that a finding about a curve belongs to, or NULL. */
static const ht_series *series_of(const ht_input *input, const ht_saved_launch *launch, const ht_record *record)
{
    if (record->type != HT_RECORD_FINDING || record->as.note.bytes < 0)
        return NULL;
    for (size_t i = 0; i < input->series.count; i++) {
        const ht_series *series = &input->series.items[i];
        for (size_t j = 0; j < series->table_count; j++)
            if (series->tables[j]->test->run == launch->run && series->tables[j]->test->id == record->as.note.test)
                return series;
    }
    return NULL;
}

/*
 * A step is the same step in every launch that finds it at that size, though its times differ. So is a warning in the
 * launches of one `pool`, which may be NULL.
 */
static void add_note(ht_findings *self, const ht_series *series, const char *pool, const ht_record *record,
                     const char *source)
{
    const ht_note_record *note = &record->as.note;
    char *identity = NULL;
    if (series)
        identity = ht_format("%lld %p", (long long)note->bytes, (const void *)series);
    else if (pool && record->type == HT_RECORD_WARNING)
        identity = ht_format("pool %s", pool);
    add(self, severity_of(record), note->code, identity, ht_format("%s", note->message), source)->launches =
        series ? series->launches : 0;
    free(identity);
}

/* `file` is empty where there is only one. */
static void add_launch(ht_findings *self, const ht_input *input, const char *file, const ht_saved_launch *launch)
{
    char *label = launch->table_count ? ht_series_label(launch->tables[launch->table_count - 1].test) : NULL;
    const bool names_test = label && launch->table_count == 1 && input->series.count > 1;
    char *source = ht_format("%s%s%s", file, *file && names_test ? ": " : "", names_test ? label : "");
    bool reports_corruption = false;
    for (size_t i = 0; i < launch->note_count; i++) {
        reports_corruption |= severity_of(&launch->notes[i]) == HT_SEVERITY_CORRUPT;
        add_note(self, series_of(input, launch, &launch->notes[i]), launch->run->pool, &launch->notes[i], source);
    }
    for (size_t i = 0; !reports_corruption && i < launch->table_count; i++)
        add_failed_points(self, file, &launch->tables[i]);
    if (ht_text_is(launch->end.scan.verdict, "none") && launch->end.scan.message)
        add(self, HT_SEVERITY_WARNING, "no-verdict", NULL,
            ht_format("the link scan has no verdict: %s", launch->end.scan.message), file);
    if (!launch->end.complete)
        add(self, HT_SEVERITY_INCOMPLETE, "incomplete", NULL,
            ht_format("a launch stopped %s %s: %s", label ? "in" : "before", label ? label : "its first test",
                      launch->end.reason ? launch->end.reason : "no reason is recorded"),
            file);
    free(source);
    free(label);
}

typedef struct {
    size_t points, unconverged, skipped, unchecked;
} point_counts;

static void count_points(point_counts *counts, const ht_table *table)
{
    for (const ht_saved_point *point = table->points; point < table->points + table->count; point++) {
        const bool skipped = ht_text_is(point->outcome, "skipped"), failed = ht_text_is(point->verified, "failed");
        counts->points++;
        /* Launches that are pooled are too short to converge, and are not meant to. */
        counts->unconverged += ht_text_is(point->outcome, "out-of-time") && !table->test->run->pool;
        counts->skipped += skipped && !failed;
        counts->unchecked += !skipped && !failed && !ht_text_is(point->verified, "passed");
    }
}

static void add_share(ht_findings *self, const char *code, size_t count, size_t points, const char *what)
{
    if (count > 0)
        ht_findings_add(self, HT_SEVERITY_NOTE, code,
                        ht_format("%s of %s %s", ht_spell_number((double)count, 1).text,
                                  ht_spell_count(points, "point", "points").text, what));
}

ht_findings *ht_findings_open(const ht_page *page)
{
    ht_findings *self = ht_new(1, sizeof *self);
    self->groups = ht_must(json_object());
    self->rows = ht_must(json_object());
    self->sources = ht_must(json_object());
    point_counts counts = {0};
    for (const ht_input *input = page->inputs; input < page->inputs + page->count; input++) {
        const char *file = page->count > 1 ? input->name : "";
        for (size_t i = 0; i < input->results.count; i++) {
            const ht_saved_launch *launch = &input->results.launches[i];
            if (launch->is_copy) {
                add(self, HT_SEVERITY_NOTE, "copy", NULL,
                    ht_format("a launch is a copy of an earlier one, and is left out"), file);
                continue;
            }
            add_launch(self, input, file, launch);
            for (size_t j = 0; j < launch->table_count; j++)
                count_points(&counts, &launch->tables[j]);
        }
    }
    if (counts.points == 0)
        ht_findings_add(self, HT_SEVERITY_WARNING, "empty", ht_format("the results hold no point"));
    add_share(self, "unchecked", counts.unchecked, counts.points, "had no check of the data");
    add_share(self, "skipped", counts.skipped, counts.points, "could not be measured; the tables say why");
    add_share(self, "unconverged", counts.unconverged, counts.points,
              "did not converge: --time ran out while the interval was wider than --precision");
    return self;
}

static int most_severe_first(const void *left, const void *right)
{
    const finding *a = left, *b = right;
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_verdict(const ht_findings *self, FILE *out)
{
    size_t counts[HT_SEVERITY_NOTE + 1] = {0};
    for (const finding *item = self->items; item < self->items + self->count; item++)
        counts[item->severity] += item->severity == HT_SEVERITY_INCOMPLETE ? item->times : 1;
    if (self->count == 0 || self->items[0].severity == HT_SEVERITY_NOTE) {
        fputs("<p class=\"verdict good\">No fault or warning is recorded.</p>\n", out);
        return;
    }
    ht_markup(out, "<p class=\"verdict %s\">", SEVERITIES[self->items[0].severity].class);
    const char *separator = "";
    for (int severity = 0; severity < HT_SEVERITY_NOTE; severity++) {
        if (counts[severity] == 0)
            continue;
        ht_markup(out, "%s%s", separator,
                  ht_spell_count(counts[severity], SEVERITIES[severity].one, SEVERITIES[severity].several).text);
        separator = ", ";
    }
    fputs("</p>\n", out);
}

static void write_message(FILE *out, const finding *item, const finding *next)
{
    const size_t length = strcspn(item->message, "\n");
    ht_markup(out, "<p>%.*s", (int)length, item->message);

    const size_t named = item->sources.count;
    const bool counted = item->times > 1 || item->launches > 1;
    if (counted || named > 0) {
        fputs(" <small>(", out);
        if (item->launches > 1)
            ht_markup(out, "found by %zu of %zu launches", item->times, item->launches);
        else if (counted)
            ht_markup(out, "%zu times", item->times);
        ht_markup(out, "%s%s", item->varies ? ", with the values of the first" : "", counted && named ? ", " : "");
        for (size_t i = 0; i < named; i++)
            ht_markup(out, "%s%s", i ? "; " : "in ", item->sources.items[i]);
        if (item->source_count > named)
            ht_markup(out, " and %zu more", item->source_count - named);
        fputs(")</small>", out);
    }
    /* Advice that several share follows the last of them. */
    if (item->message[length] && !(next && ht_text_is(strchr(next->message, '\n'), item->message + length)))
        ht_markup(out, "<span class=\"advice\">%s</span>", item->message + length + 1);
    fputs("</p>\n", out);
}

static void write_group(FILE *out, const finding *items, size_t count)
{
    ht_markup(out,
              "<li class=\"%s\"><div class=\"kind\"><i aria-hidden=\"true\">%s</i><b>%s</b> <code>%s</code></div><div>",
              SEVERITIES[items->severity].class, SEVERITIES[items->severity].sign, SEVERITIES[items->severity].word,
              items->severity == HT_SEVERITY_INCOMPLETE ? "" : items->code);
    const size_t limit = items->severity < HT_SEVERITY_WARNING ? MAX_FAULTS_SHOWN : MAX_OTHERS_SHOWN;
    const size_t shown = count > limit + 1 ? limit : count;
    for (size_t i = 0; i < count; i++) {
        if (i == shown)
            ht_markup(out, "<details><summary>%zu more</summary>\n", count - shown);
        write_message(out, &items[i], i + 1 == shown || i + 1 == count ? NULL : &items[i + 1]);
    }
    fputs(shown < count ? "</details></div></li>\n" : "</div></li>\n", out);
}

static void free_finding(finding *item)
{
    free(item->code);
    free(item->message);
    ht_words_free(&item->sources);
}

/* The survey's answers and the charts leave these out, so the findings must not assert them. */
static void drop_rare_steps(ht_findings *self)
{
    size_t kept = 0;
    for (finding *item = self->items; item < self->items + self->count; item++) {
        if (ht_pool_agrees(item->times, item->launches) || !ht_finding_is_of_curve(item->code))
            self->items[kept++] = *item;
        else
            free_finding(item);
    }
    self->count = kept;
}

bool ht_findings_are_grave(const ht_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].severity < HT_SEVERITY_WARNING)
            return true;
    return false;
}

void ht_findings_close(ht_findings *findings, FILE *out)
{
    drop_rare_steps(findings);
    if (findings->count > 0)
        qsort(findings->items, findings->count, sizeof *findings->items, most_severe_first);
    write_verdict(findings, out);
    fputs("<ul class=\"findings\">\n", out);
    for (size_t first = 0, end = 0; first < findings->count; first = end) {
        while (end < findings->count && findings->items[end].group == findings->items[first].group)
            end++;
        write_group(out, &findings->items[first], end - first);
    }
    fputs("</ul>\n", out);

    for (size_t i = 0; i < findings->count; i++)
        free_finding(&findings->items[i]);
    free(findings->items);
    json_decref(findings->groups);
    json_decref(findings->rows);
    json_decref(findings->sources);
    free(findings);
}
