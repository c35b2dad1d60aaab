/* A record as one line of JSON. */
#include <inttypes.h>

#include "common/base/quote.h"
#include "common/output/sink.h"
#include "common/records/fields.h"

static void print_members(FILE *out, const ht_field *fields, const void *structure, const char *separator);

static void print_variables(FILE *out, const ht_list *list)
{
    const ht_variable *variables = list->items;
    fputc('{', out);
    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? "," : "", out);
        ht_quote_json(out, variables[i].name);
        fputc(':', out);
        ht_quote_json(out, variables[i].value);
    }
    fputc('}', out);
}

static void print_value(FILE *out, const ht_field *field, const void *value)
{
    switch (field->type) {
    case HT_FIELD_TEXT:
        ht_quote_json(out, *(const char *const *)value);
        break;
    case HT_FIELD_INTEGER:
        fprintf(out, "%" PRId64, *(const int64_t *)value);
        break;
    case HT_FIELD_REAL:
        fprintf(out, "%.10g", *(const double *)value);
        break;
    case HT_FIELD_BOOL:
        fputs(*(const bool *)value ? "true" : "false", out);
        break;
    case HT_FIELD_OBJECT:
        fputc('{', out);
        print_members(out, field->members, value, "");
        fputc('}', out);
        break;
    case HT_FIELD_VARIABLES:
        print_variables(out, value);
        break;
    }
}

static void print_list(FILE *out, const ht_field *field, const ht_list *list)
{
    fputc('[', out);
    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? "," : "", out);
        print_value(out, field, (const char *)list->items + i * field->item_bytes);
    }
    fputc(']', out);
}

static void print_members(FILE *out, const ht_field *fields, const void *structure, const char *separator)
{
    for (const ht_field *field = fields; field->key; field++) {
        if (!ht_field_is_present(field, structure))
            continue;
        const void *value = (const char *)structure + field->offset;
        fprintf(out, "%s\"%s\":", separator, field->key);
        if (field->item_bytes)
            print_list(out, field, value);
        else
            print_value(out, field, value);
        separator = ",";
    }
}

void ht_print_tagged(FILE *out, const ht_record *record, ht_launch_tag tag)
{
    fprintf(out, "{\"type\":\"%s\"", HT_RECORDS[record->type].name);
    if (tag)
        fprintf(out, ",\"launch\":\"%016" PRIx64 "\"", tag);
    print_members(out, HT_RECORDS[record->type].fields, &record->as, ",");
    fputs("}\n", out);
}

void ht_print_jsonl(FILE *out, const ht_record *record, unsigned *memory)
{
    (void)memory;
    ht_print_tagged(out, record, 0);
}
