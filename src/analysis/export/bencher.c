/* The Bencher Metric Format. Its measures `latency`, in ns, and `throughput`, in operations a second, are built in. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/formats.h"
#include "common/output/json.h"

enum { MAX_NAME_BYTES = 1024, DIGITS = 7 };

typedef struct {
    ht_json json;
    bool is_v1; /* a benchmark is then a list of variants */
    json_t *names;
    ht_status status;
    ht_error *error;
} document;

/* Frees `part`. */
static void open_benchmark(document *self, const ht_reading *reading, char *part)
{
    char *name = ht_format("%s: %s", reading->name, part);
    if (strlen(name) > MAX_NAME_BYTES || json_object_get(self->names, name))
        self->status =
            ht_fail(self->error, HT_FAILED, "Bencher takes distinct names of at most %d bytes, and not '%.200s'",
                    MAX_NAME_BYTES, name);
    json_object_set_new_nocheck(self->names, name, json_true());
    ht_json_open(&self->json, name, self->is_v1 ? '[' : '{');
    if (self->is_v1) {
        ht_json_open(&self->json, NULL, '{');
        ht_json_open(&self->json, "measures", '{');
    }
    free(name);
    free(part);
}

static void close_benchmark(document *self)
{
    ht_json_close(&self->json, '}');
    if (self->is_v1) {
        ht_json_close(&self->json, '}');
        ht_json_close(&self->json, ']');
    }
}

static void put_measure(document *self, const char *name, double value, double lower, double upper)
{
    if (!isfinite(value))
        return;
    ht_json_open(&self->json, name, '{');
    ht_json_real(&self->json, "value", value);
    ht_json_real(&self->json, "lower_value", lower);
    ht_json_real(&self->json, "upper_value", upper);
    ht_json_close(&self->json, '}');
}

/* A rate is lowest where the time is highest. */
static void put_rate(document *self, const char *name, double rate, const ht_point_record *point)
{
    put_measure(self, name, rate, rate * point->time_ns / point->high_ns, rate * point->time_ns / point->low_ns);
}

static void put_point(document *self, const ht_reading *reading, const ht_point_record *point)
{
    if (!(point->time_ns > 0) || ht_text_is(point->verified, "failed"))
        return;
    open_benchmark(self, reading, ht_format("%s", ht_label_bytes(point->bytes > 0 ? (uint64_t)point->bytes : 0).text));
    put_measure(self, "latency", point->time_ns, point->low_ns, point->high_ns);
    put_rate(self, "throughput", point->msgs_per_s, point);
    put_rate(self, "bandwidth", point->mb_per_s, point);
    put_measure(self, "handoff", point->handoff_ns, NAN, NAN);
    close_benchmark(self);
}

static void put_figures(document *self, const ht_reading *scan, char *part, const double *figures)
{
    static const char *const MEASURES[] = {"send-bandwidth", "receive-bandwidth", "latency"};
    if (isnan(figures[HT_SENDING]) && isnan(figures[HT_RECEIVING])) {
        free(part);
        return;
    }
    open_benchmark(self, scan, part);
    for (int metric = 0; metric < HT_HOST_METRICS; metric++)
        put_measure(self, MEASURES[metric], figures[metric], NAN, NAN);
    close_benchmark(self);
}

static void put_scan(document *self, const ht_reading *scan)
{
    double figures[HT_HOST_METRICS];
    for (int metric = 0; metric < HT_HOST_METRICS; metric++)
        figures[metric] = ht_scan_median(scan, (ht_host_metric)metric);
    put_figures(self, scan, ht_format("the median host"), figures);
    for (size_t i = 0; i < scan->hosts.count; i++) {
        const ht_host *host = &scan->hosts.items[i];
        for (int metric = 0; metric < HT_HOST_METRICS; metric++)
            figures[metric] = host->figures[metric];
        put_figures(self, scan, ht_host_name(host->host, host->adapter), figures);
    }
}

static ht_status put_runs(FILE *out, const ht_runs *runs, bool is_v1, ht_error *error)
{
    ht_text text;
    document self = {{ht_text_open(&text), DIGITS, .line_depth = 1}, is_v1, ht_must(json_object()), HT_OK, error};
    ht_json_open(&self.json, NULL, '{');
    for (size_t i = 0; i < runs->measurements; i++) {
        const ht_reading *reading = runs->newest[i];
        for (size_t j = 0; reading->series && j < reading->series->count; j++)
            put_point(&self, reading, &reading->table->points[j]);
        if (!reading->series)
            put_scan(&self, reading);
    }
    ht_json_close(&self.json, '}');
    ht_text_close(&text);
    if (!self.status)
        fputs(text.data, out);
    free(text.data);
    json_decref(self.names);
    return self.status;
}

ht_status ht_export_bencher(FILE *out, const ht_runs *runs, ht_error *error)
{
    return put_runs(out, runs, false, error);
}

ht_status ht_export_bencher_v1(FILE *out, const ht_runs *runs, ht_error *error)
{
    return put_runs(out, runs, true, error);
}
