#include "analysis/runs/archive.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/names.h"
#include "common/base/random.h"

enum { LISTED_HOSTS = 4 };

typedef struct {
    const ht_test_record *test; /* the reader's, which lasts until the launch ends */
    int64_t bytes;
    ht_pair_figures pairs;
} open_scan;

typedef struct {
    ht_archive *archive;
    ht_walk walk;
    double since_s;
    json_t *fingerprints;

    /* Of the launch that is being read. */
    bool is_left_out;
    int64_t last_test;
    uint64_t hash; /* of what the results do not get */
    open_scan *scans;
    size_t scan_count;
} loader;

double ht_seconds_of(const char *time)
{
    struct tm parts = {0};
    double fraction = 0;
    const char *rest = time ? strptime(time, "%Y-%m-%d", &parts) : NULL;
    if (rest && *rest) {
        rest = strptime(rest, "T%H:%M:%S", &parts);
        if (rest && *rest == '.') {
            fraction = strtod(rest, NULL);
            rest += 1 + strspn(rest + 1, "0123456789");
        }
        if (!ht_text_is(rest, "Z"))
            return NAN;
    }
    const int day = parts.tm_mday;
    const time_t seconds = timegm(&parts); /* it turns 30 February into a day of March */
    return rest && parts.tm_mday == day ? (double)seconds + fraction : NAN;
}

static json_t *set_up_of(const ht_run_record *run)
{
    json_t *set_up = ht_must(json_object());
    ht_set_up_add(set_up, "library", run->library);
    ht_set_up_add(set_up, "conduit", run->conduit);
    ht_set_up_add(set_up, "halftrip version", run->version);
    ht_set_up_add(set_up, "binding", run->binding);
    const ht_variable *variables = run->tuning.items;
    for (size_t i = 0; i < run->tuning.count; i++)
        ht_set_up_add(set_up, variables[i].name, variables[i].value);
    return set_up;
}

static const char *list_hosts(const ht_run_record *run, json_t *kept)
{
    if (run->hosts.count == 0)
        return NULL;
    const char **hosts = ht_new(run->hosts.count, sizeof *hosts);
    memcpy(hosts, run->hosts.items, run->hosts.count * sizeof *hosts);
    qsort(hosts, run->hosts.count, sizeof *hosts, ht_natural_order);
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t i = 0; i < run->hosts.count && i < LISTED_HOSTS; i++)
        fprintf(out, "%s%s", i ? "," : "", hosts[i]);
    if (run->hosts.count > LISTED_HOSTS)
        fprintf(out, " and %zu more", run->hosts.count - LISTED_HOSTS);
    const char *list = ht_keep_text(kept, ht_text_close(&text));
    free(text.data);
    free(hosts);
    return list;
}

static void start_launch(loader *self, ht_run_record *run)
{
    ht_archive *archive = self->archive;
    const size_t index = archive->results.count;
    archive->launches = ht_grow(archive->launches, index, sizeof *archive->launches);
    archive->launches[index] = (ht_archived_launch){.started_s = ht_seconds_of(run->started),
                                                    .set_up = ht_keep_set_up(archive->kept, set_up_of(run)),
                                                    .hosts = list_hosts(run, archive->kept)};
    self->last_test = HT_ABSENT;
    self->hash = 0;
    run->hosts = run->placement = run->tuning = run->tuning_differences = (ht_list){NULL, 0};
}

static void start_scan(loader *self, const ht_test_record *test)
{
    self->scans = ht_grow(self->scans, self->scan_count, sizeof *self->scans);
    self->scans[self->scan_count++] =
        (open_scan){test, .bytes = test->sizes.count ? *(const int64_t *)test->sizes.items : HT_ABSENT};
    for (size_t i = 0; i < test->run->hosts.count; i++)
        self->hash = ht_hash_text(self->hash, ((const char *const *)test->run->hosts.items)[i]);
}

static void add_pair(loader *self, const ht_point_record *point)
{
    uint64_t bits = 0;
    memcpy(&bits, &point->time_ns, sizeof bits);
    self->hash = ht_hash(self->hash, bits);
    for (size_t i = 0; i < self->scan_count; i++) {
        if (self->scans[i].test->id != point->test)
            continue;
        self->scans[i].bytes = point->bytes;
        ht_pair_figures_add(&self->scans[i].pairs, point);
    }
}

static void forget_scans(loader *self)
{
    while (self->scan_count > 0)
        ht_pair_figures_free(&self->scans[--self->scan_count].pairs);
}

static void end_launch(loader *self, ht_record end)
{
    ht_archive *archive = self->archive;
    ht_archived_launch *launch = &archive->launches[archive->results.count - 1];
    launch->scans = ht_new(self->scan_count, sizeof *launch->scans);
    for (size_t i = 0; i < self->scan_count; i++) {
        open_scan *scan = &self->scans[i];
        launch->scans[launch->scan_count++] = (ht_archived_scan){
            scan->test->id, scan->bytes, ht_hosts_of(&scan->pairs, scan->test, &end.as.end.scan, archive->kept)};
    }
    forget_scans(self);
    end.as.end.scan.adapters = end.as.end.scan.retests = (ht_list){NULL, 0};
    ht_results_add(&archive->results, &end, self->walk.file);

    ht_saved_launch *saved = &archive->results.launches[archive->results.count - 1];
    char key[40];
    snprintf(key, sizeof key, "%" PRIx64 " %" PRIx64, saved->fingerprint, self->hash);
    saved->is_copy = json_object_get(self->fingerprints, key) != NULL;
    json_object_set_new(self->fingerprints, key, json_true());
}

static ht_status add_record(void *context, const ht_decoded *decoded, ht_error *error)
{
    (void)error;
    loader *self = context;
    ht_record record = decoded->record;
    if (record.type == HT_RECORD_RUN)
        self->is_left_out = ht_seconds_of(record.as.run.started) < self->since_s;
    if (self->is_left_out || record.type == HT_RECORD_WARNING)
        return HT_OK;

    switch (record.type) {
    case HT_RECORD_RUN:
        start_launch(self, &record.as.run);
        break;
    case HT_RECORD_TEST:
        self->last_test = record.as.test.id;
        if (ht_text_is(record.as.test.test, "links"))
            start_scan(self, &decoded->record.as.test);
        break;
    case HT_RECORD_POINT:
        if (record.as.point.from || ht_text_is(record.as.point.of->test, "links")) {
            add_pair(self, &record.as.point);
            return HT_OK;
        }
        record.as.point.samples_ns = (ht_list){NULL, 0};
        break;
    case HT_RECORD_FINDING:
        record.as.note.test = record.as.note.test >= 0 ? record.as.note.test : self->last_test;
        self->hash = ht_hash_text(self->hash, record.as.note.message);
        break;
    case HT_RECORD_END:
        end_launch(self, record);
        return HT_OK;
    default:
        return HT_OK;
    }
    ht_results_add(&self->archive->results, &record, self->walk.file);
    return HT_OK;
}

ht_status ht_archive_load(ht_archive *archive, const ht_words *paths, double since_s, ht_error *error)
{
    archive->kept = ht_must(json_object());
    loader self = {archive, {add_record, .context = &self}, since_s, .fingerprints = ht_must(json_object())};
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < paths->count; i++)
        status = ht_read_path(paths->items[i], &self.walk, error);
    forget_scans(&self);
    free(self.scans);
    json_decref(self.fingerprints);
    return status;
}

void ht_archive_free(ht_archive *archive)
{
    for (size_t i = 0; i < archive->results.count; i++) {
        for (size_t j = 0; j < archive->launches[i].scan_count; j++)
            free(archive->launches[i].scans[j].hosts.items);
        free(archive->launches[i].scans);
    }
    free(archive->launches);
    ht_results_free(&archive->results);
    json_decref(archive->kept);
    *archive = (ht_archive){0};
}
