#include "analysis/report/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/markup.h"
#include "analysis/report/page.h"

enum { MAX_LABEL_LENGTH = 12, MAX_PAIRS_WITH_UPLINK_RINGS = 16 * 15 };

double ht_pair_value(const ht_map_pair *pair, ht_map_metric metric)
{
    const double value = metric == HT_METRIC_BANDWIDTH ? pair->point->mb_per_s : pair->point->latency_ns / 1000;
    return value > 0 && !ht_text_is(pair->point->verified, "failed") ? value : NAN;
}

double ht_pair_slowness(const ht_matrix *matrix, const ht_map_pair *pair, ht_map_metric metric)
{
    const double value = ht_pair_value(pair, metric), reference = matrix->references[metric];
    return metric == HT_METRIC_BANDWIDTH ? reference / value : value / reference;
}

/* Equal names are one pointer, so the index needs no copy of them. */
static size_t endpoint_of(ht_matrix *self, json_t *rows, const char *host, int64_t rank)
{
    char key[48];
    snprintf(key, sizeof key, "%p %lld", (const void *)host, (long long)rank);
    const size_t row = ht_index_row(rows, key);
    if (row == self->endpoint_count) {
        self->endpoints = ht_grow(self->endpoints, self->endpoint_count++, sizeof *self->endpoints);
        self->endpoints[row] = (ht_map_endpoint){.host = host, .rank = rank};
    }
    return row;
}

static int order_endpoints(const void *left, const void *right)
{
    const ht_map_endpoint *a = left, *b = right;
    const int order = strverscmp(a->host, b->host);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Of two measurements of one pair, the slower comes first, and is the one that is kept. */
static int order_pairs(const void *left, const void *right)
{
    const ht_map_pair *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    const double x = fmin(ht_pair_value(a, HT_METRIC_BANDWIDTH), INFINITY);
    const double y = fmin(ht_pair_value(b, HT_METRIC_BANDWIDTH), INFINITY);
    return x != y ? (x > y) - (x < y) : (a->point > b->point) - (a->point < b->point);
}

static void put_in_order(ht_matrix *self, json_t *rows)
{
    size_t *places = ht_new(self->endpoint_count, sizeof *places);
    qsort(self->endpoints, self->endpoint_count, sizeof *self->endpoints, order_endpoints);
    for (size_t i = 0; i < self->endpoint_count; i++)
        places[endpoint_of(self, rows, self->endpoints[i].host, self->endpoints[i].rank)] = i;
    for (ht_map_pair *pair = self->pairs; pair < self->pairs + self->count; pair++)
        *pair = (ht_map_pair){places[pair->from], places[pair->to], pair->point};
    free(places);

    qsort(self->pairs, self->count, sizeof *self->pairs, order_pairs);
    size_t kept = 1;
    for (const ht_map_pair *pair = self->pairs + 1; pair < self->pairs + self->count; pair++)
        if (pair->from != self->pairs[kept - 1].from || pair->to != self->pairs[kept - 1].to)
            self->pairs[kept++] = *pair;
    self->count = kept;
}

/* Labels leave out a domain that all hosts share. */
static void name_endpoints(ht_matrix *self)
{
    const char *domain = strchr(self->endpoints[0].host, '.');
    for (size_t i = 0; domain && i < self->endpoint_count; i++)
        if (!ht_text_is(strchr(self->endpoints[i].host, '.'), domain))
            domain = NULL;
    for (ht_map_endpoint *at = self->endpoints; at < self->endpoints + self->endpoint_count; at++) {
        ht_label rank = {""};
        if (at->rank >= 0)
            snprintf(rank.text, sizeof rank.text, ":%lld", (long long)at->rank);
        char *brief = ht_format("%.*s%s", (int)strcspn(at->host, domain ? "." : ""), at->host, rank.text);
        at->name = ht_format("%s%s", at->host, rank.text);
        at->label = ht_shorten(brief, MAX_LABEL_LENGTH);
        free(brief);
    }
}

static ht_span span_of(const ht_matrix *self, const char *host)
{
    ht_span span = {0, host ? self->endpoint_count : 0};
    while (span.first < span.end) {
        const size_t middle = (span.first + span.end) / 2;
        if (strverscmp(self->endpoints[middle].host, host) < 0)
            span.first = middle + 1;
        else
            span.end = middle;
    }
    while (span.end < self->endpoint_count && ht_text_is(host, self->endpoints[span.end].host))
        span.end++;
    return span;
}

/* A finding names hosts. Where that leaves open which of the ranks on a single host is meant, nothing is marked. */
static void add_fault(ht_matrix *self, const ht_note_record *note, const char *sender, const char *receiver)
{
    const ht_map_fault fault = {span_of(self, sender), span_of(self, receiver),
                                note->measured_ns > 0 ? HT_METRIC_LATENCY : HT_METRIC_BANDWIDTH};
    const size_t senders = fault.senders.end - fault.senders.first;
    const size_t receivers = fault.receivers.end - fault.receivers.first;
    if ((sender && senders == 0) || (receiver && receivers == 0) ||
        ht_max(senders, receivers) == self->endpoint_count || senders + receivers == 0 ||
        (receiver && ht_text_is(sender, receiver)))
        return;
    self->faults = ht_grow(self->faults, self->fault_count, sizeof *self->faults);
    self->faults[self->fault_count++] = fault;
}

static void add_faults(ht_matrix *self, const ht_note_record *note)
{
    for (size_t i = 0; note->hosts.count > 0 && self->count <= MAX_PAIRS_WITH_UPLINK_RINGS && i < self->count; i++) {
        const char *from = self->pairs[i].point->from, *to = self->pairs[i].point->to;
        if (ht_finding_covers(note, from, to))
            add_fault(self, note, from, to);
    }
    if ((ht_text_is(note->code, "slow-link") || ht_text_is(note->code, "unreachable")) && note->from && note->to)
        add_fault(self, note, note->from, note->to);
    if (ht_text_is(note->code, "slow-sender") || ht_text_is(note->code, "slow-host"))
        add_fault(self, note, note->host, NULL);
    if (ht_text_is(note->code, "slow-receiver") || ht_text_is(note->code, "slow-host"))
        add_fault(self, note, NULL, note->host);
}

static double median_of(const ht_matrix *self, ht_map_metric metric)
{
    double *values = ht_new(self->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        values[count] = ht_pair_value(&self->pairs[i], metric);
        count += values[count] > 0;
    }
    const double median = count ? ht_stats_estimate(values, count).median : NAN;
    free(values);
    return median;
}

ht_matrix ht_matrix_of(const ht_saved_launch *launch, const ht_table *table)
{
    const bool by_rank = ht_text_is(table->test->pairs, "ranks");
    ht_matrix self = {.pairs = ht_new(table->count, sizeof *self.pairs)};
    json_t *rows = ht_must(json_object());
    for (const ht_saved_point *point = table->points; point < table->points + table->count; point++) {
        if (!point->from || !point->to)
            continue;
        const size_t from = endpoint_of(&self, rows, point->from, by_rank ? point->from_rank : HT_ABSENT);
        const size_t to = endpoint_of(&self, rows, point->to, by_rank ? point->to_rank : HT_ABSENT);
        self.pairs[self.count++] = (ht_map_pair){from, to, point};
    }
    if (self.endpoint_count > 0) {
        put_in_order(&self, rows);
        name_endpoints(&self);
        for (size_t i = 0; i < launch->note_count; i++)
            if (launch->notes[i].type == HT_RECORD_FINDING)
                add_faults(&self, &launch->notes[i].as.note);
    }
    json_decref(rows);
    for (ht_map_metric metric = 0; metric < HT_METRICS; metric++) {
        self.references[metric] = self.medians[metric] = median_of(&self, metric);
        self.reference_names[metric] = "the median";
    }
    const ht_scan_record *scan = &launch->end.scan;
    if (ht_text_is(scan->verdict, "fault") && self.medians[HT_METRIC_BANDWIDTH] < scan->threshold_mb_per_s &&
        scan->healthy_mb_per_s > scan->threshold_mb_per_s) {
        self.references[HT_METRIC_BANDWIDTH] = scan->healthy_mb_per_s;
        self.reference_names[HT_METRIC_BANDWIDTH] = "a good pair";
    }
    return self;
}

void ht_matrix_free(ht_matrix *matrix)
{
    for (size_t i = 0; i < matrix->endpoint_count; i++) {
        free(matrix->endpoints[i].name);
        free(matrix->endpoints[i].label);
    }
    free(matrix->endpoints);
    free(matrix->pairs);
    free(matrix->faults);
}
