#include "common/output/sink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/output/links_table.h"

typedef struct {
    ht_sink sink;
    ht_printer *print;
    unsigned memory;
    ht_links_table *links; /* while a table's test is a link scan */
} stdout_sink;

ht_status ht_flush_stdout(ht_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return ht_fail(error, HT_FAILED, "cannot write to standard output: %s", strerror(errno));
    return HT_OK;
}

/* Returns whether the record is left for the printer. */
static bool follow_links(stdout_sink *self, const ht_record *record)
{
    const bool is_test = record->type == HT_RECORD_TEST;
    if (self->links)
        ht_links_table_add(self->links, record);
    if (self->links && (is_test || record->type == HT_RECORD_END)) {
        ht_links_table_close(self->links, stdout, is_test || record->as.end.complete);
        self->links = NULL;
    }
    if (is_test && record->as.test.endpoints > 0)
        self->links = ht_links_table_open(stdout, &record->as.test);
    return !self->links;
}

static ht_status close_sink(ht_sink *sink, ht_error *error)
{
    stdout_sink *self = (stdout_sink *)sink;
    if (self->links)
        ht_links_table_close(self->links, stdout, false);
    return ht_sink_free(sink, error);
}

static ht_status write_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    stdout_sink *self = (stdout_sink *)sink;
    if (self->print != ht_print_table || follow_links(self, record))
        self->print(stdout, record, &self->memory);
    return ht_flush_stdout(error);
}

ht_status ht_sink_free(ht_sink *sink, ht_error *error)
{
    (void)error;
    free(sink);
    return HT_OK;
}

ht_sink *ht_stdout_sink(ht_output_format format, bool header)
{
    stdout_sink *self = ht_new(1, sizeof *self);
    self->sink = (ht_sink){write_record, close_sink};
    if (format == HT_FORMAT_CSV)
        self->print = header ? ht_print_csv : ht_print_csv_rows;
    else
        self->print = format == HT_FORMAT_JSONL ? ht_print_jsonl : ht_print_table;
    return &self->sink;
}
