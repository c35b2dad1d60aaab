#include "reading.h"

#include <float.h>

#include "analysis/pool/pooled.h"
#include "common/base/alloc.h"
#include "common/output/sink.h"
#include "fuzz.h"

typedef struct {
    ht_sink sink;
    void (*also)(const ht_record *record);
    bool in_launch;
    FILE *lines, *shown;
    unsigned table_memory, csv_memory;
    ht_results results;
} checker;

static ht_status show(ht_sink *sink, const ht_record *record, ht_error *error)
{
    (void)error;
    checker *self = (checker *)sink;
    ht_print_table(self->shown, record, &self->table_memory);
    ht_print_csv(self->shown, record, &self->csv_memory);
    return HT_OK;
}

static ht_status check(void *context, const ht_decoded *decoded, ht_error *error)
{
    checker *self = context;
    const ht_record *record = &decoded->record;
    REQUIRE(self->in_launch == (record->type != HT_RECORD_RUN));
    self->in_launch = record->type != HT_RECORD_END;
    if (record->type == HT_RECORD_POINT)
        REQUIRE(record->as.point.of->id == record->as.point.test && record->as.point.time_ns != 0);
    if (self->also)
        self->also(record);
    ht_results_add(&self->results, record, "input");
    show(&self->sink, record, error);
    ht_decoded_print(self->lines, decoded, DBL_DECIMAL_DIG);
    return HT_OK;
}

char *read_checked(stream_reader *read, const void *data, size_t size, void (*also)(const ht_record *record))
{
    if (size == 0)
        return NULL;
    ht_text lines, shown;
    checker self = {{.write = show}, also, .lines = ht_text_open(&lines), .shown = ht_text_open(&shown)};
    FILE *file = ht_must(fmemopen((void *)data, size, "r"));
    ht_error error = {""};
    const ht_status status = read(file, "input", check, &self, &error);
    REQUIRE(status == HT_OK ? !self.in_launch : status == HT_FAILED && error.message[0]);
    fclose(file);
    ht_report_pooled(&(ht_reporter){.sinks = {&self.sink}, .count = 1, .quiet = true}, &self.results);
    ht_results_free(&self.results);
    free(ht_text_close(&shown));
    char *text = ht_text_close(&lines);
    if (status == HT_OK)
        return text;
    free(text);
    return NULL;
}
