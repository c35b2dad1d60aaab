#include "import/log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "import/formats.h"
#include "import/records.h"

static const ht_log_format *const FORMATS[] = {&HT_LOG_OSU, &HT_LOG_IMB, &HT_LOG_NCCL, &HT_LOG_NETPIPE,
                                               &HT_LOG_MPI_PING};

/* What launchers and schedulers say of a job that did not finish. */
static const char *const DEATHS[] = {"job has been aborted", "exited on signal",   "BAD TERMINATION", "MPI_ABORT was",
                                     "CANCELLED AT",         "Segmentation fault", "srun: error",     "Killed"};

enum { MOST_WAITING = 256 };

/* Lines that look like rows, under no heading. */
typedef struct {
    size_t count, first_line;
} strays;

typedef struct {
    ht_lines *lines;
    ht_visitor *visit;
    void *context;
    ht_log_line line;

    ht_log_launch **open; /* one for each label that has printed a heading */
    size_t open_count, held;
    json_t *places; /* in `open`, by label */
    ht_log_launch *latest;

    /* Since the last launch began. */
    strays strays;
    char library[HT_LOG_TEXT_BYTES], mention[HT_LOG_LINE_BYTES];
    size_t mentions;

    size_t first_line;
    bool found;       /* a row, or a launch that needs none */
    ht_error trouble; /* the last launch's first, which is the cause if nothing is found */

    /* Until something is found they wait, so that a log which is refused has given no records. */
    ht_log_launch *finished[MOST_WAITING];
    size_t finished_count;
} reader;

static size_t weight(const ht_log_launch *launch)
{
    return launch->row_count + launch->texts.count;
}

static bool has_point(const char *word)
{
    const char *end = ht_log_after(word, "9.9");
    return end && !*end;
}

/* A size and a figure; or in a table, other output that has run into a row. */
static bool looks_like_a_row(const ht_log_line *line, bool in_table)
{
    bool has_figure = false;
    for (size_t i = 1; i < line->count; i++)
        has_figure |= has_point(line->words[i]);
    if (!has_figure || ht_log_is_count(line->words[0]))
        return has_figure;
    for (size_t i = 1; in_table && !line->comment && i < line->count; i++)
        if (has_point(line->words[i]) && isdigit((unsigned char)line->words[i][-2]))
            return true;
    return false;
}

static void note_strays(reader *self, ht_log_launch *launch)
{
    const strays *found = &self->strays;
    if (found->count > 0)
        ht_log_note_add(
            launch,
            (ht_log_note){
                found->first_line, "unread-row",
                ht_log_keep(launch,
                            "%zu line%s from here on look%s like rows of no table that is known, and %s left out",
                            found->count, found->count == 1 ? "" : "s", found->count == 1 ? "s" : "",
                            found->count == 1 ? "is" : "are"),
                .loss = true});
    self->strays = (strays){0};
}

static void keep_text(char *to, size_t capacity, const char *text)
{
    snprintf(to, capacity, "%.*s", ht_log_fit(text, capacity - 1), text);
}

static void take_other_line(reader *self, ht_log_launch *launch)
{
    const ht_log_line *line = &self->line;
    const bool in_table = launch && ht_log_table_open(launch);
    if (looks_like_a_row(line, in_table)) {
        if (in_table)
            ht_log_leave_out(launch, line, line->comment ? "it is a comment" : "other text has run into it");
        else if (self->strays.count++ == 0)
            self->strays.first_line = line->number;
    }
    const char *startup = ht_log_after(line->text, "MPI startup(): ");
    if (startup && strstr(startup, "MPI Library, Version"))
        keep_text(self->library, sizeof self->library, startup);
    if ((strstr(line->text, "osu_") || strstr(line->text, "_perf")) && self->mentions++ == 0)
        keep_text(self->mention, sizeof self->mention, line->text);
    for (size_t i = 0; self->latest && i < HT_COUNT(DEATHS); i++)
        self->latest->died |= strstr(line->text, DEATHS[i]) != NULL;
}

static void finish(reader *self, ht_log_launch *launch)
{
    launch->format->finish(launch);
    for (size_t i = 0; i < launch->table_count; i++)
        self->found |= launch->tables[i].count > 0;
    self->found |= !launch->cut && launch->note_count == 0;
    for (size_t i = 0; !self->found && i < launch->note_count; i++) {
        if (launch->notes[i].loss) {
            ht_error_set(&self->trouble, "no row can be read: %s", launch->notes[i].message);
            ht_lines_fail(self->lines, launch->notes[i].line, &self->trouble);
            break;
        }
    }
}

/* After a failure, it only frees them. */
static ht_status report_finished(reader *self, ht_status status, ht_error *error)
{
    for (size_t i = 0; i < self->finished_count; i++) {
        if (!status)
            status = ht_log_report(self->finished[i], self->lines, self->visit, self->context, error);
        ht_log_launch_free(self->finished[i]);
    }
    self->finished_count = 0;
    return status;
}

static ht_log_launch *new_launch(reader *self, const ht_log_format *format)
{
    ht_log_launch *launch = ht_new(1, sizeof *launch);
    launch->format = format;
    launch->state = ht_new(1, format->state_bytes);
    launch->line = self->line.number;
    launch->run = ht_record_blank(HT_RECORD_RUN).as.run;
    launch->run.schema = HT_SCHEMA_VERSION;
    launch->run.version = HT_VERSION;
    launch->run.imported_from = format->tool;
    if (self->library[0])
        launch->run.library = ht_log_keep(launch, "%s", self->library);
    if (self->mentions == 1) {
        ht_words_add(&launch->texts, "%s", self->mention);
        launch->mention = launch->texts.items[launch->texts.count - 1];
    }
    note_strays(self, launch);
    self->library[0] = '\0';
    self->mentions = 0;
    self->held += weight(launch);
    return launch;
}

static ht_status refuse(const reader *self, ht_error *error)
{
    return ht_lines_fail(self->lines, self->line.number, error);
}

/* `place` is where the line's printer has a launch open, or NULL. */
static ht_status open_launch(reader *self, const ht_log_format *format, ht_log_launch **place, ht_error *error)
{
    if (!place && self->open_count == HT_LOG_MOST_PRINTERS) {
        ht_error_set(error, "a log may have tables under at most %d labels\n  split it", HT_LOG_MOST_PRINTERS);
        return refuse(self, error);
    }
    if (!place) {
        json_object_set_new_nocheck(self->places, self->line.label,
                                    ht_must(json_integer((json_int_t)self->open_count)));
        self->open = ht_grow(self->open, self->open_count, sizeof(ht_log_launch *));
        self->latest = self->open[self->open_count++] = new_launch(self, format);
        return HT_OK;
    }

    ht_log_launch *before = *place;
    self->held -= weight(before);
    note_strays(self, before);
    finish(self, before);
    self->latest = *place = new_launch(self, format);
    self->latest->follows_unfinished = before->may_go_on || before->cut;
    self->finished[self->finished_count++] = before;
    return self->found || self->finished_count == MOST_WAITING ? report_finished(self, HT_OK, error) : HT_OK;
}

static ht_status give_line(reader *self, ht_log_launch *launch, ht_error *error)
{
    if (!launch) {
        take_other_line(self, NULL);
        return HT_OK;
    }
    self->held -= weight(launch);
    if (launch->format->take(launch, &self->line))
        launch->last_line = self->line.number;
    else
        take_other_line(self, launch);
    self->held += weight(launch);

    if (launch->table_count > HT_MOST_TESTS)
        ht_error_set(error, "a launch may have at most %d tables", HT_MOST_TESTS);
    else if (self->held > HT_LOG_MOST_ROWS)
        ht_error_set(error, "a launch, or those that print at once, may have at most %d rows", HT_LOG_MOST_ROWS);
    else
        return HT_OK;
    return refuse(self, error);
}

static ht_status take_line(reader *self, ht_error *error)
{
    const ht_log_line *line = &self->line;
    if (ht_log_after(line->text, "{\"type\":\"run\"") || ht_log_after(line->text, "{\"type\": \"run\"")) {
        ht_error_set(error,
                     "this is not a line of JSON, but a result file starts at line %zu\n"
                     "  keep other text and logs out of a result file",
                     line->number);
        return ht_lines_fail(self->lines, self->first_line, error);
    }
    const json_t *index = json_object_get(self->places, line->label);
    ht_log_launch **place = index ? &self->open[json_integer_value(index)] : NULL;
    ht_log_launch *launch = place ? *place : NULL;
    for (size_t i = 0; i < HT_COUNT(FORMATS); i++) {
        if (FORMATS[i]->opens(launch && launch->format == FORMATS[i] ? launch : NULL, line)) {
            const ht_status status = open_launch(self, FORMATS[i], place, error);
            return status ? status : give_line(self, self->latest, error);
        }
    }
    return give_line(self, !launch && self->latest && self->latest->format->all_ranks_print ? self->latest : launch,
                     error);
}

/* OSU's title has no line above it to take the harm, when a prompt or a dead job's last row has left the line open. */
static ht_status take_pieces(reader *self, ht_error *error)
{
    ht_log_line *line = &self->line;
    char *title = strstr(line->text, "# OSU ");
    ht_status status = HT_OK;
    if (title) {
        const bool unended = line->unended;
        *title = '\0';
        line->width = 0;
        line->unended = true;
        ht_log_line_set(line, line->text);
        status = take_line(self, error);
        line->comment = true;
        line->unended = unended;
        ht_log_line_set(line, title + strlen("# "));
    }
    return status ? status : take_line(self, error);
}

static ht_status refuse_unknown(const reader *self, ht_error *error)
{
    self->lines->foreign = true;
    if (self->strays.count > 0) {
        ht_error_set(error, "this looks like a row, but no heading of a known tool stands above it\n"
                            "  give the whole output of OSU, IMB, NetPIPE, nccl-tests or mpi-ping, or a result file");
        return ht_lines_fail(self->lines, self->strays.first_line, error);
    }
    ht_error_set(error, "this is not a line of JSON, and no table of a known tool follows\n"
                        "  give what halftrip's -o writes, or the output of OSU, IMB, NetPIPE, nccl-tests or mpi-ping");
    return ht_lines_fail(self->lines, self->first_line, error);
}

static int by_line(const void *first, const void *second)
{
    const ht_log_launch *a = *(ht_log_launch *const *)first, *b = *(ht_log_launch *const *)second;
    return (a->line > b->line) - (a->line < b->line);
}

static ht_status close_all(reader *self, ht_error *error)
{
    if (!self->latest)
        return refuse_unknown(self, error);
    note_strays(self, self->latest);
    qsort(self->open, self->open_count, sizeof(ht_log_launch *), by_line);
    for (size_t i = 0; i < self->open_count; i++)
        finish(self, self->open[i]);
    if (!self->found && self->trouble.message[0]) {
        *error = self->trouble;
        return HT_FAILED;
    }
    ht_status status = report_finished(self, HT_OK, error);
    for (size_t i = 0; !status && i < self->open_count; i++)
        status = ht_log_report(self->open[i], self->lines, self->visit, self->context, error);
    return status;
}

ht_status ht_log_read(ht_lines *lines, ht_visitor *visit, void *context, ht_error *error)
{
    reader *self = ht_new(1, sizeof *self);
    self->lines = lines;
    self->visit = visit;
    self->context = context;
    self->places = ht_must(json_object());
    self->first_line = lines->number;

    ht_status status = HT_OK;
    do {
        ht_log_line_read(&self->line, lines);
        if (self->line.count > 0)
            status = take_pieces(self, error);
    } while (!status && ht_lines_next(lines));
    if (!status && !lines->status)
        status = close_all(self, error);

    report_finished(self, HT_FAILED, error);
    while (self->open_count > 0)
        ht_log_launch_free(self->open[--self->open_count]);
    free(self->open);
    json_decref(self->places);
    free(self);
    return status;
}
