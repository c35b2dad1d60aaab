/* Lays the nights' readings out as figures: one for each size and distance between cores, or host and direction. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/history/steps.h"

typedef struct {
    const ht_runs *runs;
    ht_tracks made;
    size_t measurement, group;
    const ht_reading **readings; /* by night */
} builder;

const ht_reading *ht_reading_of(const ht_runs *runs, size_t night, size_t measurement)
{
    const ht_run *run = &runs->items[night];
    for (size_t i = 0; i < run->count; i++)
        if (run->readings[i].measurement == measurement)
            return &run->readings[i];
    return NULL;
}

static float *blank_nights(const builder *self)
{
    float *values = ht_new(self->runs->count, sizeof *values);
    for (size_t night = 0; night < self->runs->count; night++)
        values[night] = NAN;
    return values;
}

/* Returns its index. Pointers to earlier ones go stale. */
static size_t add_track(builder *self, ht_subject subject, double rate_scale)
{
    ht_tracks *made = &self->made;
    made->tracks = ht_grow(made->tracks, made->count, sizeof *made->tracks);
    made->sources = ht_grow(made->sources, made->count, sizeof *made->sources);
    made->tracks[made->count] = (ht_track){blank_nights(self), .group = self->group};
    made->sources[made->count] = (ht_track_source){self->measurement, subject, .rate_scale = rate_scale};
    return made->count++;
}

/* What one night has at one size: a time for each distance that it found. */
typedef struct {
    size_t night;
    const ht_point_record *point;
    ht_pooled pooled;
} sighting;

static int by_size(const void *left, const void *right)
{
    const sighting *a = left, *b = right;
    const int64_t one = a->point->bytes > 0 ? a->point->bytes : 0, other = b->point->bytes > 0 ? b->point->bytes : 0;
    return (one > other) - (one < other);
}

/* Takes the sightings at the commonest distance that is left, or else those whose cores were not timed. */
static size_t take_distance(builder *self, sighting *all, size_t count)
{
    double *handoffs_ns = ht_new(count, sizeof *handoffs_ns);
    for (size_t i = 0; i < count; i++)
        handoffs_ns[i] = all[i].pooled.handoff_ns;
    const double usual_ns = ht_usual_distance(handoffs_ns, count);
    free(handoffs_ns);

    const ht_point_record *point = all->point;
    const bool is_rate = point->of->window > 0 && point->mb_per_s > 0;
    const size_t index = add_track(self,
                                   (ht_subject){.figure = is_rate ? "bandwidth" : "time",
                                                .bytes = point->bytes > 0 ? point->bytes : 0,
                                                .handoff_ns = usual_ns},
                                   is_rate ? point->mb_per_s * point->time_ns : 0);
    ht_track_source *source = &self->made.sources[index];
    source->log_handoffs = blank_nights(self);
    source->log_slowdowns = blank_nights(self);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const ht_pooled *pooled = &all[i].pooled;
        if (usual_ns > 0 && !(pooled->handoff_ns > 0 && ht_same_distance(pooled->handoff_ns, usual_ns))) {
            all[left++] = all[i];
            continue;
        }
        self->made.tracks[index].log_times[all[i].night] = (float)log(pooled->time.median);
        source->log_handoffs[all[i].night] = (float)log(pooled->handoff_ns);
        source->log_slowdowns[all[i].night] = (float)log(pooled->core_slowdown);
    }
    return left;
}

static void add_sweep(builder *self)
{
    sighting *all = ht_grow(NULL, 0, sizeof *all);
    size_t count = 0;
    for (size_t night = 0; night < self->runs->count; night++) {
        const ht_reading *reading = self->readings[night];
        for (size_t i = 0; reading && i < reading->series->count; i++) {
            const ht_cell *cell = &reading->series->cells[i];
            const ht_pooled found[] = {ht_cell_pooled(cell),
                                       ht_pool_elsewhere(cell->figures, cell->figure_count, cell->handoff_ns)};
            for (size_t j = 0; j < HT_MAX_FIGURES && !cell->failed && found[j].launches > 0; j++) {
                all = ht_grow(all, count, sizeof *all);
                all[count++] = (sighting){night, &reading->table->points[i], found[j]};
            }
        }
    }
    qsort(all, count, sizeof *all, by_size);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_size(&all[first], &all[end]) == 0)
            end++;
        for (size_t left = end - first; left > 0;)
            left = take_distance(self, all + first, left);
    }
    free(all);
    self->group++;
}

static size_t track_of_host(builder *self, json_t *known, const ht_host *host, ht_host_metric metric)
{
    static const char *const FIGURES[] = {"sending", "receiving", "latency"};
    char key[48];
    snprintf(key, sizeof key, "%p %p", (const void *)host->host, (const void *)host->adapter);
    const json_t *found = json_object_get(known, key);
    if (found)
        return (size_t)json_integer_value(found);
    const size_t index = add_track(self, (ht_subject){host->host, host->adapter, FIGURES[metric], HT_ABSENT, NAN},
                                   metric != HT_PAIR_LATENCY);
    self->made.tracks[index].is_host = true;
    self->made.tracks[index].is_blamed = ht_new(self->runs->count, sizeof(bool));
    self->made.sources[index].as_measured = blank_nights(self);
    json_object_set_new(known, key, ht_must(json_integer((json_int_t)index)));
    return index;
}

static void add_scan(builder *self, ht_host_metric metric)
{
    const size_t first = self->made.count, nights = self->runs->count;
    json_t *known = ht_must(json_object());
    for (size_t night = 0; night < nights; night++) {
        const ht_reading *scan = self->readings[night];
        for (size_t i = 0; scan && i < scan->hosts.count; i++) {
            const ht_host *host = &scan->hosts.items[i];
            if (isnan(host->figures[metric]))
                continue;
            const size_t index = track_of_host(self, known, host, metric);
            const float log_time = (metric == HT_PAIR_LATENCY ? 1.0F : -1.0F) * logf(host->figures[metric]);
            self->made.tracks[index].log_times[night] = self->made.sources[index].as_measured[night] = log_time;
            self->made.tracks[index].is_blamed[night] = ht_fault_of(&self->runs->items[night], scan, host) != NULL;
        }
    }
    json_decref(known);
    const size_t hosts = self->made.count - first;
    if (hosts == 0)
        return;
    self->group++;
    float *common = blank_nights(self);
    ht_split_common(self->made.tracks + first, hosts, nights, common);
    if (metric != HT_RECEIVING) { /* what all hosts send, they receive */
        const bool is_rate = metric == HT_SENDING;
        const size_t index = add_track(
            self, (ht_subject){.figure = is_rate ? "bandwidth" : "latency", .bytes = HT_ABSENT, .handoff_ns = NAN},
            is_rate);
        memcpy(self->made.tracks[index].log_times, common, nights * sizeof *common);
        self->group++;
    }
    free(common);
}

ht_tracks ht_tracks_of(const ht_runs *runs)
{
    builder self = {runs, .readings = ht_new(runs->count, sizeof(const ht_reading *))};
    self.made = (ht_tracks){ht_grow(NULL, 0, sizeof(ht_track)), ht_grow(NULL, 0, sizeof(ht_track_source)), 0};
    for (; self.measurement < runs->measurements; self.measurement++) {
        for (size_t night = 0; night < runs->count; night++)
            self.readings[night] = ht_reading_of(runs, night, self.measurement);
        const bool is_scan = !runs->newest[self.measurement]->series;
        for (int metric = 0; is_scan && metric < HT_HOST_METRICS; metric++)
            add_scan(&self, (ht_host_metric)metric);
        if (!is_scan)
            add_sweep(&self);
    }
    free(self.readings);
    return self.made;
}

void ht_tracks_free(ht_tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++) {
        free(tracks->tracks[i].log_times);
        free(tracks->tracks[i].is_blamed);
        free(tracks->tracks[i].levels);
        free(tracks->sources[i].as_measured);
        free(tracks->sources[i].log_handoffs);
        free(tracks->sources[i].log_slowdowns);
    }
    free(tracks->tracks);
    free(tracks->sources);
    *tracks = (ht_tracks){0};
}
