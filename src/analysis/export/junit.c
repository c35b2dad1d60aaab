/* JUnit's XML: a suite for each measurement of each run, and a case for each size, or each host's adapter. */
#include <math.h>
#include <stdlib.h>

#include "analysis/export/formats.h"
#include "common/base/quote.h"
#include "common/base/units.h"

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, OUTCOMES } outcome;

static const char *const ELEMENTS[] = {[FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};

/* An element's counts come before its children. */
typedef struct {
    ht_text body;
    size_t counts[OUTCOMES];
    const char *name;
} group;

typedef struct {
    outcome outcome;
    const char *type, *message, *details; /* each may be NULL. A pass has details only */
} result;

static void put_attribute(FILE *out, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(out, " %s=\"", name);
    ht_quote_markup(out, value);
    fputc('"', out);
}

static void put_case(group *suite, const char *name, result how)
{
    FILE *out = suite->body.stream;
    suite->counts[how.outcome]++;
    fputs("  <testcase", out);
    put_attribute(out, "classname", suite->name);
    put_attribute(out, "name", name);
    const char *element = how.outcome == PASSED ? "system-out" : ELEMENTS[how.outcome];
    fprintf(out, "><%s", element);
    put_attribute(out, "type", how.type);
    put_attribute(out, "message", how.message);
    fputc('>', out);
    ht_quote_markup(out, how.details ? how.details : "");
    fprintf(out, "</%s></testcase>\n", element);
}

/* Ends the start tag, and the element. */
static void close_group(FILE *out, group *self, const char *element)
{
    const size_t *counts = self->counts;
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n%s%s\n",
            counts[PASSED] + counts[FAILURE] + counts[ERROR] + counts[SKIPPED], counts[FAILURE], counts[ERROR],
            counts[SKIPPED], ht_text_close(&self->body), element);
    free(self->body.data);
}

static void close_suite(group *all, group *suite, const char *started)
{
    FILE *out = all->body.stream;
    fputs(" <testsuite", out);
    put_attribute(out, "name", suite->name);
    if (!isnan(ht_seconds_of(started))) /* JUnit's time stamps have no zone */
        fprintf(out, " timestamp=\"%.19s\"", started);
    for (int i = 0; i < OUTCOMES; i++)
        all->counts[i] += suite->counts[i];
    close_group(out, suite, " </testsuite>");
}

static void put_point(group *suite, const ht_point_record *point)
{
    char *figures =
        ht_format("%s us%s%s%s%s", ht_label_real(point->time_ns / 1e3, 4).text, point->mb_per_s > 0 ? ", " : "",
                  ht_label_real(point->mb_per_s, 4).text, point->mb_per_s > 0 ? " MB/s" : "",
                  ht_text_is(point->verified, "passed") ? "" : "; the data was not checked");
    result how = {PASSED, .details = figures};
    if (ht_text_is(point->verified, "failed"))
        how = (result){FAILURE, "corrupt-data", "data arrived wrong", point->reason};
    else if (ht_text_is(point->outcome, "cut-short"))
        how = (result){ERROR, "incomplete", "the launch ended before this size was measured in full", NULL};
    else if (!(point->time_ns > 0))
        how = (result){SKIPPED, .message = point->reason ? point->reason : "it has no time"};
    put_case(suite, ht_label_bytes(point->bytes > 0 ? (uint64_t)point->bytes : 0).text, how);
    free(figures);
}

static void put_host(group *suite, const ht_run *run, const ht_reading *scan, const ht_host *host)
{
    const ht_note_record *fault = ht_fault_of(run, scan, host);
    const char *unjudged = ht_why_unjudged(run, scan, host);
    char *name = ht_host_name(host->host, host->adapter);
    char *reason = ht_format("%s: %s", host->untested ? "not tested" : "not judged", unjudged ? unjudged : "");
    char *figures = ht_format("sends %s MB/s, receives %s MB/s", ht_label_real(host->figures[HT_SENDING], 4).text,
                              ht_label_real(host->figures[HT_RECEIVING], 4).text);
    const bool has_figures = host->figures[HT_SENDING] > 0 && host->figures[HT_RECEIVING] > 0;
    put_case(suite, name,
             fault      ? (result){FAILURE, fault->code, fault->message, fault->action}
             : unjudged ? (result){SKIPPED, .message = reason}
                        : (result){PASSED, .details = has_figures ? figures : NULL});
    free(figures);
    free(reason);
    free(name);
}

static result verdict_of(const ht_reading *reading)
{
    const ht_scan_record *scan = reading->scan;
    const char *missing = scan && scan->message ? scan->message : "the scan gave no verdict";
    if (ht_text_is(reading->verdict, "fault"))
        return (result){FAILURE, "fault", "the scan found a fault", NULL};
    if (reading->ended_early)
        return (result){ERROR, "incomplete", "a launch ended early", reading->ended_early};
    /* A survey is asked for measurements, and exits 0 where its scan has no verdict. */
    if (ht_text_is(reading->verdict, "none"))
        return reading->test->part_of ? (result){SKIPPED, .message = missing}
                                      : (result){ERROR, "no-verdict", missing, NULL};
    if (reading->series && reading->series->count == 0)
        return (result){SKIPPED, .message = "nothing was measured"};
    return (result){PASSED, .details = scan ? scan->covered : NULL};
}

/* The case of the whole. It has every fault, also those that name no host. */
static void put_verdict(group *suite, const ht_reading *reading)
{
    result how = verdict_of(reading);
    ht_text faults;
    FILE *out = ht_text_open(&faults);
    for (size_t i = 0, count = 0; i < reading->finding_count; i++) {
        const ht_note_record *finding = reading->findings[i];
        if (!ht_finding_is_fault(finding->code))
            continue;
        if (count++ == 0)
            how = (result){FAILURE, finding->code, finding->message, NULL};
        fprintf(out, "%s: %s\n", finding->code, finding->message);
    }
    if (*ht_text_close(&faults))
        how.details = faults.data;
    put_case(suite, reading->series ? "launches" : "verdict", how);
    free(faults.data);
}

static void put_run(group *all, const ht_run *run)
{
    bool is_told = !run->ended_early && run->count > 0;
    for (size_t i = 0; i < run->count; i++) {
        const ht_reading *reading = &run->readings[i];
        group suite = {.name = reading->name};
        ht_text_open(&suite.body);
        put_verdict(&suite, reading);
        for (size_t j = 0; reading->series && j < reading->series->count; j++)
            put_point(&suite, &reading->table->points[j]);
        for (size_t j = 0; j < reading->hosts.count; j++)
            put_host(&suite, run, reading, &reading->hosts.items[j]);
        close_suite(all, &suite, reading->started);
        is_told |= reading->ended_early != NULL;
    }
    if (is_told)
        return;
    group suite = {.name = "start-up"};
    ht_text_open(&suite.body);
    put_case(&suite, "launches",
             (result){ERROR, "incomplete", "a launch ended before its first test", run->ended_early});
    close_suite(all, &suite, run->started);
}

ht_status ht_export_junit(FILE *out, const ht_runs *runs, ht_error *error)
{
    (void)error;
    group all = {0};
    ht_text_open(&all.body);
    for (size_t i = 0; i < runs->count; i++)
        put_run(&all, &runs->items[i]);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"halftrip\"", out);
    close_group(out, &all, "</testsuites>");
    return HT_OK;
}
