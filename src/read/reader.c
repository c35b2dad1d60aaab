#include "read/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/fields.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"
#define RUN_START "{\"type\":\"run\""

typedef struct {
    const char *name;
    ht_visitor *visit;
    void *context;

    char *text;
    size_t length, capacity, line;

    size_t launches, run_line;
    ht_decoded *run;
    ht_decoded **tests;
    size_t test_count;

    size_t torn_line; /* one that was not JSON: it is forgiven if it was its launch's last */
    ht_error torn;
} reader;

static void warn(const reader *self, size_t line, const char *what)
{
    fprintf(stderr, "halftrip: warning: %s, line %zu: %s\n", self->name, line, what);
}

static ht_status fail_at(const reader *self, size_t line, ht_error *error)
{
    ht_error_prefix(error, "%.400s, line %zu: ", self->name, line);
    return HT_FAILED;
}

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
        warn(self, self->torn_line, "this line is cut short, and is left out");
    self->torn_line = 0;
    if (!self->run)
        return HT_OK;

    warn(self, self->run_line, "the launch that starts here is incomplete: it has no end record");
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
        self->run_line = self->line;
        self->launches++;
        return;
    }
    if (record->type == HT_RECORD_TEST) {
        self->tests[self->test_count++] = decoded;
        return;
    }
    if (record->type == HT_RECORD_END && !record->as.end.complete)
        warn(self, self->run_line, "the launch that starts here is incomplete: it ended early");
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
        return fail_at(self, self->torn_line, error);
    }
    if (!name) {
        ht_error_set(error, "this is not a record of a result file: it has no \"type\"");
        return fail_at(self, self->line, error);
    }
    if (type < 0) {
        /* A later release's type is passed over in silence, but "Point" or "point " is a record that was damaged. */
        if (name[strspn(name, TYPE_CHARACTERS)] != '\0')
            warn(self, self->line, "this line is left out: its \"type\" is not one word in lower case");
        return HT_OK;
    }

    ht_decoded *decoded = ht_decode(json, (ht_record_type)type, &status, error);
    if (status || link_record(self, &decoded->record, error)) {
        ht_decoded_free(decoded);
        return fail_at(self, self->line, error);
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
        return fail_at(self, self->line, error);
    }

    /* A crash of the node can leave zeros where the last line was. */
    const bool could_be_torn = (text[0] == '{' || text[0] == '\0') && !self->torn_line;
    if (!self->torn_line) {
        ht_error_set(&self->torn, "this is not a line of JSON (%s)", cause.text);
        if (!self->launches)
            ht_error_append(&self->torn, "\n  a result file is what -o writes: UTF-8, with one record on each line");
        self->torn_line = self->line;
    }
    if (could_be_torn)
        return HT_OK;
    *error = self->torn;
    return fail_at(self, self->torn_line, error);
}

/* `cat` joins a file that lacks its last newline to the next one's first line. */
static ht_status take_line(reader *self, ht_error *error)
{
    const char *at = self->text, *end = at + self->length;
    ht_status status = HT_OK;
    while (!status) {
        if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            at += strlen(BYTE_ORDER_MARK);
        at += strspn(at, " \t\r");
        if (at == end)
            break;
        const char *next = memmem(at + 1, (size_t)(end - at - 1), RUN_START, strlen(RUN_START));
        status = take_text(self, at, (size_t)((next ? next : end) - at), error);
        at = next ? next : end;
    }
    return status;
}

/* False at the end of the file. It stops one byte past the limit, which getline would not. */
static bool next_line(reader *self, FILE *file)
{
    int byte = EOF;
    self->length = 0;
    self->line++;
    while (self->length <= HT_LONGEST_LINE_BYTES && (byte = getc_unlocked(file)) != EOF && byte != '\n') {
        if (self->length + 1 == self->capacity)
            self->text = ht_resize(self->text, self->capacity *= 2, 1);
        self->text[self->length++] = (char)byte;
    }
    self->text[self->length] = '\0';
    return self->length > 0 || byte == '\n';
}

static ht_status read_lines(reader *self, FILE *file, ht_error *error)
{
    ht_status status = HT_OK;
    while (!status && next_line(self, file)) {
        if (self->length > HT_LONGEST_LINE_BYTES) {
            ht_error_set(error, "a line may be at most %d MiB", (int)(HT_LONGEST_LINE_BYTES / HT_MIB));
            return fail_at(self, self->line, error);
        }
        status = take_line(self, error);
    }
    if (status)
        return status;
    if (ferror(file))
        return ht_fail(error, HT_FAILED, "cannot read %.400s: %s", self->name, strerror(errno));
    if (!self->launches)
        return ht_fail(error, HT_FAILED, "%.400s holds no launch: it has no whole run record", self->name);
    return close_launch(self, error);
}

ht_status ht_read_results(const char *path, ht_visitor *visit, void *context, ht_error *error)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "rb");
    if (!file)
        return ht_fail(error, HT_FAILED, "cannot read %.400s: %s", path, strerror(errno));

    reader self = {.name = piped ? "standard input" : path, .visit = visit, .context = context, .capacity = 4096};
    self.text = ht_new(self.capacity, 1);
    self.tests = ht_new(HT_MOST_TESTS, sizeof(ht_decoded *));
    const ht_status status = read_lines(&self, file, error);
    forget_launch(&self);
    free(self.tests);
    free(self.text);
    if (!piped)
        fclose(file);
    return status;
}
