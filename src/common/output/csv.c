/* Points as RFC 4180 rows. */
#include <inttypes.h>
#include <string.h>

#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/output/sink.h"
#include "common/records/fields.h"

enum { DIGITS = 6, MAX_COLUMNS = 128 };

typedef struct {
    const ht_field *field; /* NULL past the last column */
    const void *value;
} cell;

static void place_cells(cell *row, const ht_field *fields, const void *structure)
{
    for (const ht_field *field = fields; field->key; field++) {
        const void *value = (const char *)structure + field->offset;
        if (field->column)
            row[field->column - 1] = (cell){field, value};
        else if (field->members && !field->item_bytes)
            place_cells(row, field->members, value);
    }
}

/* Times are in microseconds. */
static bool is_time(const ht_field *field)
{
    return ht_text_is(field->unit, "ns");
}

static void print_heading(FILE *out, const ht_field *field, const void *value)
{
    (void)value;
    if (is_time(field) && !field->heading)
        fprintf(out, "%.*sus", (int)(strlen(field->key) - strlen("ns")), field->key);
    else
        fputs(field->heading ? field->heading : field->key, out);
}

static void print_value(FILE *out, const ht_field *field, const void *value)
{
    if (field->type == HT_FIELD_TEXT && *(const char *const *)value)
        ht_quote_csv(out, *(const char *const *)value);
    else if (field->type == HT_FIELD_BOOL)
        fputs(*(const bool *)value ? "true" : "false", out);
    else if (field->type == HT_FIELD_INTEGER && *(const int64_t *)value >= 0)
        fprintf(out, "%" PRId64, *(const int64_t *)value);
    else if (field->type == HT_FIELD_REAL)
        fputs(ht_label_real(*(const double *)value / (is_time(field) ? 1000 : 1), DIGITS).text, out);
}

static void print_row(FILE *out, void (*print)(FILE *, const ht_field *, const void *), const void *run,
                      const void *test, const void *point)
{
    cell row[MAX_COLUMNS + 1] = {0};
    place_cells(row, HT_RECORDS[HT_RECORD_RUN].fields, run);
    place_cells(row, HT_RECORDS[HT_RECORD_TEST].fields, test);
    place_cells(row, HT_RECORDS[HT_RECORD_POINT].fields, point);
    for (const cell *at = row; at->field; at++) {
        print(out, at->field, at->value);
        fputs(at[1].field ? "," : "\r\n", out);
    }
}

void ht_print_csv(FILE *out, const ht_record *record, unsigned *memory)
{
    if (!*memory) /* headings read no values, so any record serves */
        print_row(out, print_heading, &record->as, &record->as, &record->as);
    *memory = 1;
    if (record->type != HT_RECORD_POINT)
        return;
    ht_point_record point = record->as.point;
    if (point.launches < 0)
        point.launches = 1;
    print_row(out, print_value, point.of->run, point.of, &point);
}
