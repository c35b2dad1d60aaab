#include "common/output/sink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/output/links_table.h"
#include "common/output/variants_table.h"

typedef struct {
    ht_sink sink;
    ht_printer *print;
    unsigned memory;
    ht_links_table *links; /* while a table's test is a link scan */
    ht_variants_table variants;
} stdout_sink;

ht_status ht_flush_stdout(ht_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return ht_fail(error, HT_FAILED, "cannot write to standard output: %s", strerror(errno));
    return HT_OK;
}

static ht_status close_sink(ht_sink *sink, ht_error *error)
{
    stdout_sink *self = (stdout_sink *)sink;
    ht_links_table_follow(&self->links, stdout, "", NULL);
    ht_variants_table_follow(&self->variants, stdout, NULL);
    return ht_sink_free(sink, error);
}

static ht_status write_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    stdout_sink *self = (stdout_sink *)sink;
    const bool is_table = self->print == ht_print_table;
    const bool is_variant = is_table && ht_variants_table_follow(&self->variants, stdout, record);
    if (is_table)
        ht_links_table_follow(&self->links, stdout, "", record);
    if (!self->links && !is_variant)
        self->print(stdout, record, &self->memory);
    return ht_flush_stdout(error);
}

static char *prepare_last(ht_sink *sink, const ht_record *record)
{
    const stdout_sink *self = (stdout_sink *)sink;
    unsigned memory = self->memory;
    ht_text text;
    FILE *out = ht_text_open(&text);
    if (!self->links && !self->variants.test)
        self->print(out, record, &memory);
    return ht_text_close(&text);
}

static void write_last(ht_sink *sink, const char *lines)
{
    (void)sink;
    if (write(STDOUT_FILENO, lines, strlen(lines)) < 0)
        return; /* the job is ending, and has said why */
}

ht_status ht_sink_free(ht_sink *sink, ht_error *error)
{
    (void)error;
    free(sink);
    return HT_OK;
}

static ht_status ignore_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    (void)sink, (void)record, (void)error;
    return HT_OK;
}

ht_sink *ht_null_sink(void)
{
    ht_sink *sink = ht_new(1, sizeof *sink);
    *sink = (ht_sink){.write = ignore_record, .close = ht_sink_free};
    return sink;
}

ht_sink *ht_stdout_sink(ht_output_format format, bool header)
{
    stdout_sink *self = ht_new(1, sizeof *self);
    self->sink = (ht_sink){write_record, close_sink, prepare_last, write_last};
    self->print = format == HT_FORMAT_CSV ? ht_print_csv : format == HT_FORMAT_JSONL ? ht_print_jsonl : ht_print_table;
    self->memory = format == HT_FORMAT_CSV && !header; /* as if it had printed one */
    return &self->sink;
}
