/* halftrip export */
#include <float.h>
#include <limits.h>
#include <stdlib.h>

#include "analysis/read/reader.h"
#include "cli/command.h"
#include "common/output/reporter.h"

typedef enum { AS_NONE, AS_TABLE, AS_CSV, AS_JSON } export_format;

static const char *const FORMATS[] = {[AS_TABLE] = "table", [AS_CSV] = "csv", [AS_JSON] = "json"};
static const ht_names FORMAT_NAMES = HT_NAMES(FORMATS);

static const ht_flag ROWS[] = {
    {"--format", "NAME", "What to print", ht_flag_choice, .fallback = "table", .heading = "Options",
     .choices = &FORMAT_NAMES},
};

static ht_status print_record(void *context, const ht_decoded *decoded, ht_error *error)
{
    if (!decoded->told)
        ht_report(context, &decoded->record);
    return ht_reporter_status(context, error);
}

/* One launch is built at a time, from the file's own objects, so that keys which this release does not know stay. */
typedef struct {
    json_t *launch, *tests_by_id;
    ht_json out;
} document;

static void append_to(json_t *owner, const char *key, json_t *item)
{
    json_array_append(json_object_get(owner, key), item);
}

static ht_status add_object(document *self, const ht_record *record, json_t *json, ht_error *error)
{
    char id[24];
    json_object_del(json, "type");
    switch (record->type) {
    case HT_RECORD_RUN:
        self->launch = ht_must(json_pack("{s:O, s:[], s:[], s:[]}", "run", json, "tests", "warnings", "findings"));
        break;
    case HT_RECORD_TEST:
        snprintf(id, sizeof id, "%lld", (long long)record->as.test.id);
        json_object_set(self->tests_by_id, id, json);
        json_object_set_new(json, "points", json_array());
        append_to(self->launch, "tests", json);
        break;
    case HT_RECORD_POINT:
        snprintf(id, sizeof id, "%lld", (long long)record->as.point.test);
        append_to(json_object_get(self->tests_by_id, id), "points", json);
        break;
    case HT_RECORD_WARNING:
    case HT_RECORD_FINDING:
        append_to(self->launch, record->type == HT_RECORD_WARNING ? "warnings" : "findings", json);
        break;
    case HT_RECORD_END:
        json_object_update_missing(self->launch, json);
        if (self->out.depth == 0) { /* not before: an unreadable file prints nothing */
            ht_json_open(&self->out, NULL, '{');
            ht_json_open(&self->out, "launches", '[');
        }
        ht_json_tree(&self->out, NULL, self->launch);
        json_decref(self->launch);
        self->launch = NULL;
        json_object_clear(self->tests_by_id);
        return ht_flush_stdout(error);
    }
    return HT_OK;
}

/* Returns a new reference. A log's record gets the object that `halftrip import` would write. */
static json_t *object_of(const ht_decoded *decoded)
{
    if (decoded->json)
        return json_incref(decoded->json);
    ht_text line;
    ht_decoded_print(ht_text_open(&line), decoded, DBL_DIG);
    json_t *json = ht_must(json_loads(ht_text_close(&line), 0, NULL));
    free(line.data);
    return json;
}

static ht_status add_to_document(void *context, const ht_decoded *decoded, ht_error *error)
{
    json_t *json = object_of(decoded);
    const ht_status status = add_object(context, &decoded->record, json, error);
    json_decref(json);
    return status;
}

static ht_status read_all(const ht_words *paths, ht_visitor *visit, void *context, ht_error *error)
{
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < paths->count; i++)
        status = ht_read_path(paths->items[i], &(ht_walk){visit, .context = context}, error);
    return status;
}

static ht_status export_json(const ht_words *paths, ht_error *error)
{
    document self = {.tests_by_id = ht_must(json_object()), .out = {stdout, DBL_DIG, .line_depth = INT_MAX}};
    const ht_status status = read_all(paths, add_to_document, &self, error);
    if (!status) {
        ht_json_close(&self.out, ']');
        ht_json_close(&self.out, '}');
    }
    json_decref(self.launch);
    json_decref(self.tests_by_id);
    return status;
}

static ht_status export_rows(const ht_words *paths, ht_output_format format, ht_error *error)
{
    ht_reporter reporter = {0};
    ht_reporter_add(&reporter, ht_stdout_sink(format, true));
    const ht_status status = read_all(paths, print_record, &reporter, error);
    ht_error same;
    ht_reporter_close(&reporter, &same);
    return status;
}

static ht_status export(char *const *arguments, ht_error *error)
{
    export_format format = AS_NONE;
    ht_words paths = {0};
    ht_status status = ht_command_read(&HT_COMMAND_EXPORT, arguments, &format, &paths, error);
    if (!status && paths.count == 0)
        status = ht_fail(error, HT_USAGE, "export needs a result file or a log: halftrip export FILE --format csv");
    if (!status && format == AS_JSON)
        status = export_json(&paths, error);
    else if (!status)
        status = export_rows(&paths, format == AS_CSV ? HT_FORMAT_CSV : HT_FORMAT_TABLE, error);
    ht_words_free(&paths);
    return status;
}

const ht_command HT_COMMAND_EXPORT = {
    .name = "export",
    .usage = "FILE... [--format table|csv|json]",
    .summary = "print result files, or other tools' logs",
    .description = "Prints the launches in result files, in logs that `halftrip import` reads, or in folders of them.\n"
                   "The file - is standard input.",
    .flags = {ROWS, HT_COUNT(ROWS)},
    .takes_files = true,
    .run = export,
};
