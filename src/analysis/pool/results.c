#include "analysis/pool/results.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pool/measurement.h"
#include "common/base/alloc.h"
#include "common/base/random.h"
#include "common/base/units.h"

/* The times of a very steady machine lie within this fraction. Equal launches that are less likely are copies. */
#define STEADY_SPREAD 0.01
#define UNLIKELY 1e-4

typedef struct {
    ht_results *results;
    ht_walk walk;
} loader;

/* A link scan names each host thousands of times. */
static const char *keep_text(ht_results *self, const char *text)
{
    if (!text)
        return NULL;
    if (!self->texts)
        self->texts = ht_must(json_object());
    if (!json_object_get(self->texts, text))
        json_object_set_new_nocheck(self->texts, text, ht_must(json_string_nocheck(text)));
    return json_string_value(json_object_get(self->texts, text));
}

static ht_record *keep_record(ht_results *self, const ht_decoded *decoded)
{
    ht_status status = HT_OK;
    ht_error none; /* it has been decoded once */
    self->kept = ht_grow(self->kept, self->kept_count, sizeof(ht_decoded *));
    self->kept[self->kept_count] = ht_decode(decoded->json, decoded->record.type, &status, &none);
    return &self->kept[self->kept_count++]->record;
}

static const void *copy_of(const void *items, size_t count, size_t size)
{
    return count ? memcpy(ht_new(count, size), items, count * size) : NULL;
}

static void add_point(ht_results *self, ht_saved_launch *launch, const ht_point_record *point)
{
    ht_table *table = &launch->tables[launch->table_count - 1];
    while (table->test->id != point->test)
        table--;
    const ht_list *raw = &point->samples_ns;
    table->figures = ht_grow(table->figures, table->count, sizeof *table->figures);
    table->figures[table->count++] = (ht_saved_point){
        .bytes = point->bytes,
        .from = keep_text(self, point->from),
        .to = keep_text(self, point->to),
        .from_rank = point->from_rank,
        .to_rank = point->to_rank,
        .time_ns = point->time_ns,
        .low_ns = point->low_ns,
        .high_ns = point->high_ns,
        .latency_ns = point->latency_ns,
        .rounding = point->rounding,
        .mb_per_s = point->mb_per_s,
        .bus_mb_per_s = point->bus_mb_per_s,
        .msgs_per_s = point->msgs_per_s,
        .overlap = {point->overlap.percent, point->overlap.low_percent, point->overlap.high_percent},
        .samples = point->samples,
        .window = point->window,
        .verified = keep_text(self, point->verified),
        .outcome = keep_text(self, point->outcome),
        .reason = keep_text(self, point->reason),
        .tails = copy_of(&point->tails, point->tails.count > 0, sizeof point->tails),
        .samples_ns = {copy_of(raw->items, raw->count, sizeof(double)), raw->count},
    };
}

static ht_label key_of(const ht_saved_launch *launch)
{
    ht_label key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, launch->fingerprint);
    return key;
}

bool ht_results_hold(const ht_results *results, const ht_saved_launch *launch)
{
    return json_object_get(results->fingerprints, key_of(launch).text) != NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return ht_hash_text(hash, text ? text : "");
}

static uint64_t hash_table(uint64_t hash, const ht_table *table)
{
    ht_measurement measurement = ht_measurement_of(table->test);
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++)
        hash = hash_text(hash, measurement.values[row]);
    ht_measurement_free(&measurement);
    for (size_t i = 0; i < table->count; i++) {
        const ht_saved_point *figure = &table->figures[i];
        /* A log and the file that was imported from it agree in fewer digits than a double has. */
        const float time_ns = figure->time_ns > 0 ? (float)fmin(figure->time_ns, FLT_MAX) : 0;
        uint32_t bits = 0;
        memcpy(&bits, &time_ns, sizeof bits);
        hash = hash_text(ht_hash(ht_hash(hash, (uint64_t)figure->bytes), bits), figure->verified);
    }
    return hash;
}

/* A short log has so few digits that another launch may well print the same. */
static bool may_coincide(const ht_saved_launch *launch)
{
    double chance = launch->run->imported_from ? 1 : 0;
    for (size_t i = 0; i < launch->table_count; i++)
        for (size_t j = 0; j < launch->tables[i].count; j++)
            chance *= fmin(1, 2 * launch->tables[i].figures[j].rounding / STEADY_SPREAD); /* 1 for NaN */
    return chance > UNLIKELY;
}

static void take_fingerprint(ht_results *self, ht_saved_launch *launch)
{
    launch->fingerprint = hash_text(hash_text(0, launch->run->started), launch->run->library);
    for (size_t i = 0; i < launch->table_count; i++)
        launch->fingerprint = hash_table(launch->fingerprint, &launch->tables[i]);
    if (may_coincide(launch))
        launch->fingerprint = ht_hash(hash_text(launch->fingerprint, launch->path), self->count);
    launch->is_copy = ht_results_hold(self, launch);
    if (!self->fingerprints)
        self->fingerprints = ht_must(json_object());
    json_object_set_new(self->fingerprints, key_of(launch).text, json_true());
}

static ht_status add_record(void *context, const ht_decoded *decoded, ht_error *error)
{
    (void)error;
    const loader *from = context;
    ht_results *self = from->results;
    const ht_record *record = &decoded->record;
    if (record->type == HT_RECORD_RUN) {
        self->launches = ht_grow(self->launches, self->count, sizeof *self->launches);
        self->launches[self->count++] =
            (ht_saved_launch){.path = keep_text(self, from->walk.file), .run = &keep_record(self, decoded)->as.run};
        return HT_OK;
    }

    ht_saved_launch *launch = &self->launches[self->count - 1];
    if (record->type == HT_RECORD_TEST) {
        ht_test_record *test = &keep_record(self, decoded)->as.test;
        test->run = launch->run;
        launch->tables = ht_grow(launch->tables, launch->table_count, sizeof *launch->tables);
        launch->tables[launch->table_count++] = (ht_table){.test = test};
    } else if (record->type == HT_RECORD_POINT) {
        add_point(self, launch, &record->as.point);
    } else if (record->type == HT_RECORD_END) {
        launch->end = keep_record(self, decoded)->as.end;
        take_fingerprint(self, launch);
    } else {
        launch->notes = ht_grow(launch->notes, launch->note_count, sizeof *launch->notes);
        launch->notes[launch->note_count++] = *keep_record(self, decoded);
    }
    return HT_OK;
}

ht_status ht_results_load(ht_results *results, const char *path, ht_error *error)
{
    if (!results->name)
        results->name = keep_text(results, path);
    loader from = {results, {add_record, &from, .passed_by = &results->passed_by}};
    return ht_read_path(path, &from.walk, error);
}

static void free_table(ht_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free((void *)table->figures[i].tails);
        free((void *)table->figures[i].samples_ns.items);
    }
    free(table->figures);
}

void ht_results_free(ht_results *results)
{
    for (size_t i = 0; i < results->count; i++) {
        ht_saved_launch *launch = &results->launches[i];
        while (launch->table_count > 0)
            free_table(&launch->tables[--launch->table_count]);
        free(launch->tables);
        free(launch->notes);
    }
    while (results->kept_count > 0)
        ht_decoded_free(results->kept[--results->kept_count]);
    free(results->kept);
    free(results->launches);
    ht_words_free(&results->passed_by);
    json_decref(results->texts);
    json_decref(results->fingerprints);
    *results = (ht_results){0};
}
