#include "read/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "import/log.h"
#include "model/fields.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"
#define RUN_START "{\"type\":\"run\""

typedef struct {
    ht_lines *lines;
    ht_visitor *visit;
    void *context;

    size_t launches, run_line;
    ht_decoded *run;
    ht_decoded **tests;
    size_t test_count;

    size_t torn_line; /* one that was not JSON: it is forgiven if it was its launch's last */
    ht_error torn;
} reader;

static void forget_launch(reader *self)
{
    while (self->test_count > 0)
        ht_decoded_free(self->tests[--self->test_count]);
    ht_decoded_free(self->run);
    self->run = NULL;
}

/* A new launch starts, or the file ends. */
static ht_status close_launch(reader *self, ht_error *error)
{
    if (self->torn_line)
        ht_lines_warn(self->lines, self->torn_line, "this line is cut short, and is left out");
    self->torn_line = 0;
    if (!self->run)
        return HT_OK;

    ht_lines_warn(self->lines, self->run_line, "the launch that starts here is incomplete: it has no end record");
    json_t *json = ht_must(json_pack("{s:s, s:b}", "type", "end", "complete", 0));
    ht_status status = HT_OK;
    ht_decoded *end = ht_decode(json, HT_RECORD_END, &status, error);
    json_decref(json);
    status = self->visit(self->context, end, error);
    ht_decoded_free(end);
    forget_launch(self);
    return status;
}

static const ht_test_record *find_test(const reader *self, int64_t id)
{
    for (size_t i = self->test_count; i-- > 0;)
        if (self->tests[i]->record.as.test.id == id)
            return &self->tests[i]->record.as.test;
    return NULL;
}

static ht_status check_point(const ht_point_record *point, ht_error *error)
{
    if (point->time_ns == 0)
        return ht_fail(error, HT_FAILED, "\"time_ns\" must be above 0; a time that was not measured is left out");
    /* Any other word would show a failed point's figure as merely unchecked. */
    const char *verified = point->verified;
    if (verified && !ht_text_is(verified, "passed") && !ht_text_is(verified, "failed") &&
        !ht_text_is(verified, "unchecked"))
        return ht_fail(error, HT_FAILED, "\"verified\" must be passed, failed or unchecked");
    return HT_OK;
}

/* Ties the record to the launch's earlier ones. */
static ht_status link_record(const reader *self, ht_record *record, ht_error *error)
{
    if (record->type == HT_RECORD_RUN) {
        if (record->as.run.schema != HT_SCHEMA_VERSION)
            return ht_fail(error, HT_FAILED,
                           "the launch has schema %lld, and this halftrip reads %d\n  use a later one",
                           (long long)record->as.run.schema, HT_SCHEMA_VERSION);
        return HT_OK;
    }
    if (!self->run)
        return ht_fail(error, HT_FAILED, "a %s record stands outside any launch: no run record opens one",
                       HT_RECORDS[record->type].name);
    if (record->type == HT_RECORD_TEST) {
        record->as.test.run = &self->run->record.as.run;
        if (self->test_count == HT_MOST_TESTS)
            return ht_fail(error, HT_FAILED, "a launch may have at most %d tests", HT_MOST_TESTS);
    } else if (record->type == HT_RECORD_POINT) {
        record->as.point.of = find_test(self, record->as.point.test);
        if (!record->as.point.of)
            return ht_fail(error, HT_FAILED, "the point belongs to test %lld, which this launch has not described",
                           (long long)record->as.point.test);
        return check_point(&record->as.point, error);
    }
    return HT_OK;
}

static void keep_or_free(reader *self, ht_decoded *decoded)
{
    const ht_record *record = &decoded->record;
    if (record->type == HT_RECORD_RUN) {
        self->run = decoded;
        self->run_line = self->lines->number;
        self->launches++;
        return;
    }
    if (record->type == HT_RECORD_TEST) {
        self->tests[self->test_count++] = decoded;
        return;
    }
    if (record->type == HT_RECORD_END && !record->as.end.complete)
        ht_lines_warn(self->lines, self->run_line, "the launch that starts here is incomplete: it ended early");
    if (record->type == HT_RECORD_END)
        forget_launch(self);
    ht_decoded_free(decoded);
}

static ht_status take_record(reader *self, json_t *json, ht_error *error)
{
    const char *name = json_string_value(json_object_get(json, "type"));
    const int type = name ? ht_names_find(&HT_RECORD_NAMES, name) : -1;
    ht_status status = type == HT_RECORD_RUN ? close_launch(self, error) : HT_OK;
    if (status)
        return status;
    if (self->torn_line) {
        *error = self->torn;
        return ht_lines_fail(self->lines, self->torn_line, error);
    }
    if (!name) {
        ht_error_set(error, "this is not a record of a result file: it has no \"type\"");
        return ht_lines_fail(self->lines, self->lines->number, error);
    }
    if (type < 0) {
        /* A later release's type is passed over in silence, but "Point" or "point " is a record that was damaged. */
        if (name[strspn(name, TYPE_CHARACTERS)] != '\0')
            ht_lines_warn(self->lines, self->lines->number,
                          "this line is left out: its \"type\" is not one word in lower case");
        return HT_OK;
    }

    ht_decoded *decoded = ht_decode(json, (ht_record_type)type, &status, error);
    if (status || link_record(self, &decoded->record, error)) {
        ht_decoded_free(decoded);
        return ht_lines_fail(self->lines, self->lines->number, error);
    }
    status = self->visit(self->context, decoded, error);
    keep_or_free(self, decoded);
    return status;
}

static ht_status take_text(reader *self, const char *text, size_t length, ht_error *error)
{
    json_error_t cause;
    json_t *json = json_loadb(text, length, JSON_REJECT_DUPLICATES, &cause);
    if (json) {
        const ht_status status = take_record(self, json, error);
        json_decref(json);
        return status;
    }

    if (json_error_code(&cause) == json_error_duplicate_key) {
        ht_error_set(error, "a key has two values (%s)", cause.text);
        return ht_lines_fail(self->lines, self->lines->number, error);
    }

    /* A crash of the node can leave zeros where the last line was. */
    const bool could_be_torn = (text[0] == '{' || text[0] == '\0') && !self->torn_line;
    if (!self->torn_line) {
        ht_error_set(&self->torn, "this is not a line of JSON (%s)", cause.text);
        if (!self->launches)
            ht_error_append(&self->torn, "\n  a result file is what -o writes: UTF-8, with one record on each line");
        self->torn_line = self->lines->number;
    }
    if (could_be_torn)
        return HT_OK;
    *error = self->torn;
    return ht_lines_fail(self->lines, self->torn_line, error);
}

static const char *first_character(const char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    return text + strspn(text, " \t");
}

/* `cat` joins a file that lacks its last newline to the next one's first line. */
static ht_status take_line(reader *self, ht_error *error)
{
    const char *at = self->lines->text, *end = at + self->lines->length;
    ht_status status = HT_OK;
    while (!status) {
        at = first_character(at);
        if (at == end)
            break;
        const char *next = memmem(at + 1, (size_t)(end - at - 1), RUN_START, strlen(RUN_START));
        status = take_text(self, at, (size_t)((next ? next : end) - at), error);
        at = next ? next : end;
    }
    return status;
}

/* Reads from the present line on. */
static ht_status read_records(ht_lines *lines, ht_visitor *visit, void *context, ht_error *error)
{
    reader self = {lines, visit, context, .tests = ht_new(HT_MOST_TESTS, sizeof(ht_decoded *))};
    const bool has_type = memmem(lines->text, lines->length, "\"type\"", strlen("\"type\"")) != NULL;
    ht_status status = take_line(&self, error);
    while (!status && ht_lines_next(lines))
        status = take_line(&self, error);
    if (!status && !lines->status && !self.launches)
        status = ht_fail(error, HT_FAILED, "%.400s holds no launch: it has no whole run record", lines->name);
    if (!status && !lines->status)
        status = close_launch(&self, error);
    lines->foreign = status && !has_type && !self.launches;
    forget_launch(&self);
    free(self.tests);
    return status;
}

/* A job's log may open with JSON of its own, which has no "type". */
static bool is_result_file(const ht_lines *lines)
{
    const char *start = first_character(lines->text);
    while (!*start && start < lines->text + lines->length)
        start++;
    json_t *json = *start == '{' ? json_loadb(start, strlen(start), 0, NULL) : NULL;
    const bool is_other_json = json && !json_object_get(json, "type");
    json_decref(json);
    return *start == '{' && !is_other_json;
}

static ht_status read_stream(FILE *file, const char *name, ht_visitor *visit, void *context, bool *foreign,
                             ht_error *error)
{
    ht_lines *lines = ht_lines_open(file, name);
    bool has_text = false;
    while (!has_text && ht_lines_next(lines))
        has_text = first_character(lines->text) < lines->text + lines->length;

    ht_status status = ht_fail(error, HT_FAILED, "%.400s holds no launch: it is empty", name);
    if (has_text) {
        error->message[0] = '\0';
        status = (is_result_file(lines) ? read_records : ht_log_read)(lines, visit, context, error);
    }
    if (lines->status && (!status || !has_text)) {
        *error = lines->error;
        status = lines->status;
    }
    *foreign = !lines->status && (lines->foreign || !has_text);
    ht_lines_free(lines);
    return status;
}

ht_status ht_read_stream(FILE *file, const char *name, ht_visitor *visit, void *context, ht_error *error)
{
    bool foreign = false;
    return read_stream(file, name, visit, context, &foreign, error);
}

ht_status ht_read_file(const char *path, ht_visitor *visit, void *context, bool *foreign, ht_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return ht_fail(error, HT_FAILED, "cannot read %.400s: %s", path, strerror(errno));
    const ht_status status = read_stream(file, path, visit, context, foreign, error);
    fclose(file);
    return status;
}

ht_status ht_read_results(const char *path, ht_visitor *visit, void *context, ht_error *error)
{
    bool foreign = false;
    return strcmp(path, "-") == 0 ? ht_read_stream(stdin, "standard input", visit, context, error)
                                  : ht_read_file(path, visit, context, &foreign, error);
}
