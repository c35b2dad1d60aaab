#include "common/output/json.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/quote.h"
#include "common/output/sink.h"
#include "common/records/fields.h"

FILE *ht_json_key(ht_json *json, const char *key)
{
    const bool starts_line = json->depth > 0 && json->depth <= json->line_depth;
    if (json->has_member)
        fputs(json->line_depth && !starts_line ? ", " : ",", json->out);
    if (starts_line)
        fprintf(json->out, "\n%*s", json->depth, "");
    if (key) {
        ht_quote_json(json->out, key);
        fputs(json->line_depth ? ": " : ":", json->out);
    }
    json->has_member = true;
    return json->out;
}

void ht_json_open(ht_json *json, const char *key, char bracket)
{
    fputc(bracket, ht_json_key(json, key));
    json->depth++;
    json->has_member = false;
}

void ht_json_close(ht_json *json, char bracket)
{
    if (json->depth-- <= json->line_depth && json->has_member)
        fprintf(json->out, "\n%*s", json->depth, "");
    fputc(bracket, json->out);
    json->has_member = json->depth > 0;
    if (json->depth == 0)
        fputc('\n', json->out);
}

void ht_json_text(ht_json *json, const char *key, const char *text)
{
    ht_quote_json(ht_json_key(json, key), text);
}

void ht_json_words(ht_json *json, const char *key, const ht_words *words)
{
    ht_json_open(json, key, '[');
    for (size_t i = 0; i < words->count; i++)
        ht_json_text(json, NULL, words->items[i]);
    ht_json_close(json, ']');
}

void ht_json_integer(ht_json *json, const char *key, int64_t value)
{
    fprintf(ht_json_key(json, key), "%" PRId64, value);
}

void ht_json_bool(ht_json *json, const char *key, bool value)
{
    fputs(value ? "true" : "false", ht_json_key(json, key));
}

void ht_json_real(ht_json *json, const char *key, double value)
{
    if (isfinite(value))
        fprintf(ht_json_key(json, key), "%.*g", json->digits, value);
    else if (!key)
        fputs("null", ht_json_key(json, key));
}

static void write_fields(ht_json *json, const ht_field *fields, const void *structure);

static void write_value(ht_json *json, const char *key, const ht_field *field, const void *value)
{
    if (field->type == HT_FIELD_TEXT) {
        ht_json_text(json, key, *(const char *const *)value);
    } else if (field->type == HT_FIELD_INTEGER) {
        ht_json_integer(json, key, *(const int64_t *)value);
    } else if (field->type == HT_FIELD_REAL) {
        ht_json_real(json, key, *(const double *)value);
    } else if (field->type == HT_FIELD_BOOL) {
        ht_json_bool(json, key, *(const bool *)value);
    } else if (field->type == HT_FIELD_OBJECT) {
        ht_json_open(json, key, '{');
        write_fields(json, field->members, value);
        ht_json_close(json, '}');
    } else {
        const ht_list *list = value;
        const ht_variable *variables = list->items;
        ht_json_open(json, key, '{');
        for (size_t i = 0; i < list->count; i++)
            ht_json_text(json, variables[i].name, variables[i].value);
        ht_json_close(json, '}');
    }
}

static void write_fields(ht_json *json, const ht_field *fields, const void *structure)
{
    for (const ht_field *field = fields; field->key; field++) {
        const void *value = (const char *)structure + field->offset;
        if (!ht_field_is_present(field, structure))
            continue;
        if (!field->item_bytes) {
            write_value(json, field->key, field, value);
            continue;
        }
        const ht_list *list = value;
        ht_json_open(json, field->key, '[');
        for (size_t i = 0; i < list->count; i++)
            write_value(json, NULL, field, (const char *)list->items + i * field->item_bytes);
        ht_json_close(json, ']');
    }
}

void ht_json_record(ht_json *json, const ht_record *record, ht_launch_tag tag)
{
    ht_json_open(json, NULL, '{');
    ht_json_text(json, "type", HT_RECORDS[record->type].name);
    if (tag)
        fprintf(ht_json_key(json, "launch"), "\"%016" PRIx64 "\"", tag);
    write_fields(json, HT_RECORDS[record->type].fields, &record->as);
    ht_json_close(json, '}');
}

void ht_print_tagged(FILE *out, const ht_record *record, ht_launch_tag tag)
{
    ht_json_record(&(ht_json){out, .digits = HT_RESULT_DIGITS}, record, tag);
}

void ht_print_jsonl(FILE *out, const ht_record *record, unsigned *memory)
{
    (void)memory;
    ht_print_tagged(out, record, 0);
}
