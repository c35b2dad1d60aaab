#include "analysis/history/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/history/steps.h"

#define DAY_S 86400.0

/* A measurement has missed a night once this share of its usual pause has passed, and some hours at least. */
#define DUE 0.9
#define MIN_PAUSE_S (6 * 3600.0)

enum { DATE_LENGTH = 10 };

void ht_history_add(ht_history *history, ht_event event)
{
    ht_event_find_set_up(&event, history->runs);
    history->events = ht_grow(history->events, history->count, sizeof event);
    history->events[history->count++] = event;
}

char *ht_subject_name(const ht_subject *subject)
{
    if (subject->bytes >= 0)
        return ht_format("%s", ht_label_bytes((uint64_t)subject->bytes).text);
    char *host = ht_host_name(subject->host ? subject->host : "the typical host's", subject->adapter);
    char *name = ht_format("%s %s", host, subject->figure);
    free(host);
    return name;
}

ht_label ht_night_label(const ht_runs *runs, size_t night)
{
    const char *started = runs->items[night].started;
    const bool is_shared =
        (night > 0 && strncmp(runs->items[night - 1].started, started, DATE_LENGTH) == 0) ||
        (night + 1 < runs->count && strncmp(runs->items[night + 1].started, started, DATE_LENGTH) == 0);
    ht_label label;
    snprintf(label.text, sizeof label.text, "%.*s", is_shared ? (int)sizeof label.text - 1 : DATE_LENGTH, started);
    return label;
}

/* A weekly sweep may lie among nightly scans, so each is due by its own rhythm. */
static void find_last_night(ht_history *self, size_t measurement)
{
    const ht_runs *runs = self->runs;
    double *pauses_s = ht_new(runs->count, sizeof *pauses_s), last_s = NAN;
    size_t count = 0;
    for (size_t night = 0; night < runs->count; night++) {
        if (!ht_reading_of(runs, night, measurement))
            continue;
        pauses_s[count++] = runs->items[night].started_s - last_s;
        last_s = runs->items[night].started_s;
        self->last_night[measurement] = night;
    }
    const double usual_s = fmax(count > 1 ? ht_stats_median(pauses_s, count) : DAY_S, MIN_PAUSE_S);
    const double missed = (runs->items[runs->count - 1].started_s - last_s) / usual_s;
    free(pauses_s);

    const ht_reading *reading = runs->newest[measurement];
    self->is_current[measurement] = missed < DUE;
    if (missed >= DUE)
        ht_words_add(missed < 1 + DUE ? &self->doubts : &self->notes, "%s was last measured on %s", reading->name,
                     ht_night_label(runs, self->last_night[measurement]).text);
    else if (reading->ended_early)
        ht_words_add(&self->doubts, "%s ended early in the last night: %s", reading->name, reading->ended_early);
    else if (ht_text_is(reading->verdict, "none") && !reading->test->part_of)
        ht_words_add(&self->doubts, "%s had no verdict in the last night", reading->name);
}

static double weight_of(const ht_event *event)
{
    if (event->type == HT_FOUND || event->type == HT_GONE)
        return event->is_fault ? INFINITY : 0;
    return fabs(log(event->after / event->before));
}

static int order_events(const void *left, const void *right)
{
    const ht_event *a = left, *b = right;
    if (a->measurement != b->measurement)
        return a->measurement < b->measurement ? -1 : 1;
    if (a->night != b->night)
        return a->night < b->night ? -1 : 1;
    if ((a->state == HT_HOLDS && weight_of(a) > 0) != (b->state == HT_HOLDS && weight_of(b) > 0))
        return a->state == HT_HOLDS && weight_of(a) > 0 ? -1 : 1;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    return strverscmp(a->subject.host ? a->subject.host : "", b->subject.host ? b->subject.host : "");
}

static void conclude(ht_history *self)
{
    size_t slowdowns = 0, faults = 0, unmeasured = 0, untested = 0;
    for (size_t i = 0; i < self->count; i++) {
        const ht_event *event = &self->events[i];
        slowdowns += event->type == HT_SLOWER && event->state == HT_HOLDS;
        faults += event->is_fault && event->state == HT_HOLDS;
        unmeasured += (event->type == HT_SLOWER || event->is_fault) && event->state == HT_NOT_MEASURED;
        untested += ht_text_is(event->finding.code, "untested") && event->state == HT_HOLDS;
    }
    if (unmeasured > 0)
        ht_words_add(&self->notes, "slowdowns and faults whose hosts or figures the last night did not measure: %zu",
                     unmeasured);
    if (untested > 0)
        ht_words_add(&self->notes, "adapters that the last night did not test: %zu", untested);

    for (size_t i = 0; faults == 0 && i < self->runs->measurements; i++)
        if (self->is_current[i] && ht_text_is(self->runs->newest[i]->verdict, "fault"))
            ht_words_add(&self->doubts, "%s had a fault in the last night, but the file does not say which",
                         self->runs->newest[i]->name);

    self->status = slowdowns + faults > 0 ? HT_VERDICT : self->doubts.count > 0 ? HT_NO_VERDICT : HT_OK;
    if (self->status == HT_VERDICT)
        self->summary = ht_format("%zu slowdown%s and %zu fault%s hold in the last night", slowdowns,
                                  slowdowns == 1 ? "" : "s", faults, faults == 1 ? "" : "s");
    else if (self->status == HT_NO_VERDICT)
        self->summary = ht_format("no verdict: %s", self->doubts.items[0]);
    else
        self->summary = ht_format("no slowdown or fault holds in the last night, and no figure that was judged took "
                                  "%g%% longer than at its level",
                                  100 * self->criteria.rule_out);
}

ht_history ht_history_of(const ht_runs *runs, ht_history_criteria criteria)
{
    ht_history self = {runs, criteria, ht_grow(NULL, 0, sizeof(ht_event)),
                       .last_night = ht_new(runs->measurements, sizeof(size_t)),
                       .is_current = ht_new(runs->measurements, sizeof(bool))};
    for (size_t measurement = 0; measurement < runs->measurements; measurement++)
        find_last_night(&self, measurement);
    const ht_run *last = &runs->items[runs->count - 1];
    if (self.doubts.count == 0 && (last->ended_early || last->count == 0))
        ht_words_add(&self.doubts, "a launch of the last night ended before its first test");
    ht_history_add_changes(&self);
    ht_history_add_findings(&self);
    qsort(self.events, self.count, sizeof *self.events, order_events);
    conclude(&self);
    return self;
}

void ht_history_free(ht_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        free(history->events[i].set_up);
    free(history->events);
    free(history->last_night);
    free(history->is_current);
    free(history->summary);
    ht_words_free(&history->notes);
    ht_words_free(&history->doubts);
    *history = (ht_history){0};
}
