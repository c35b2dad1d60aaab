#include "common/survey/screen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/output/links_table.h"
#include "common/survey/answers.h"

typedef struct {
    ht_sink sink;
    ht_survey_summary *summary;
    char *title;
    bool incomplete;
    ht_links_table *scan; /* while its records come */
    ht_text scans;
} screen;

static const char *host_of(const ht_run_record *run, int64_t rank)
{
    const ht_place_record *places = run->placement.items;
    return rank >= 0 && (size_t)rank < run->placement.count && places[rank].host ? places[rank].host : "?";
}

static char *title_of(const ht_test_record *test)
{
    const ht_run_record *run = test->run;
    char *rest = NULL;
    const int64_t origin = test->pairs ? strtol(test->pairs, &rest, 10) : 0;
    const int64_t target = rest && *rest == ':' ? strtol(rest + 1, NULL, 10) : 1;
    if (run->hosts.count <= 1)
        return ht_format("Survey of %s, with %" PRId64 " ranks", host_of(run, 0), run->ranks);
    return ht_format("Survey of %" PRId64 " ranks on %zu hosts; ping-pong and bandwidth are from %s to %s", run->ranks,
                     run->hosts.count, host_of(run, origin), host_of(run, target));
}

static ht_status write_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    (void)error;
    screen *self = (screen *)sink;
    ht_survey_summary_add(self->summary, record);
    ht_links_table_follow(&self->scan, self->scans.stream, "\n", record);
    self->incomplete |= record->type == HT_RECORD_END && !record->as.end.complete;
    if (record->type == HT_RECORD_TEST && !self->title)
        self->title = title_of(&record->as.test);
    return HT_OK;
}

/* The last column, the library, would make the table too wide. */
enum { LAST = HT_SURVEY_COLUMNS - 1 };

static void print_cells(const ht_answers *answers)
{
    size_t widths[LAST] = {0};
    for (size_t line = 0; line < 2 + answers->engines; line++)
        for (size_t column = 0; column < LAST; column++)
            widths[column] = ht_max(widths[column], strlen(answers->cells[line][column].text));
    for (size_t line = 0; line < 2 + answers->engines; line++) {
        const ht_label *cells = answers->cells[line];
        ht_error text;
        ht_error_set(&text, "  %-*s", (int)widths[0], cells[0].text);
        for (size_t column = 1; column < LAST; column++)
            ht_error_append(&text, "  %*s", (int)widths[column], cells[column].text);
        ht_quote_terminal(stdout, text.message);
        putchar('\n');
    }
}

/* Engines that share a library share a line. */
static void print_libraries(const ht_answers *answers)
{
    const char *separator = "  ";
    for (size_t line = 2, end = 2 + answers->engines; line < end; line++) {
        const char *engine = answers->cells[line][0].text, *library = answers->cells[line][LAST].text;
        printf("%s%.*s", separator, (int)strcspn(engine, " "), engine);
        separator = ", ";
        if (line + 1 < end && ht_text_is(library, answers->cells[line + 1][LAST].text))
            continue;
        fputs(": ", stdout);
        ht_quote_terminal(stdout, library);
        putchar('\n');
        separator = "  ";
    }
}

static void print_answers(const ht_answers *answers)
{
    print_cells(answers);
    print_libraries(answers);
    printf("  %s\n  %s\n\n", answers->legend, answers->data_use);
    size_t width = 0;
    for (size_t i = 0; i < answers->topics.count; i++)
        width = ht_max(width, strlen(answers->topics.items[i]));
    for (size_t i = 0; i < answers->topics.count; i++)
        printf("%-*s  %s\n", (int)width, answers->topics.items[i], answers->answers.items[i]);
}

static ht_status close_screen(ht_sink *sink, ht_error *error)
{
    screen *self = (screen *)sink;
    ht_links_table_follow(&self->scan, self->scans.stream, "\n", NULL);
    char *scans = ht_text_close(&self->scans);
    ht_answers answers = ht_answers_of(self->summary, "+-");
    if (answers.engines > 0) {
        ht_quote_terminal(stdout, self->title);
        fputs("\n\n", stdout);
        print_answers(&answers);
        fputs(scans, stdout);
        fputs(self->incomplete ? "\n  INCOMPLETE: a launch ended early\n" : "", stdout);
    }
    ht_answers_free(&answers);
    ht_survey_summary_free(self->summary);
    free(scans);
    free(self->title);
    free(self);
    return ht_flush_stdout(error);
}

ht_sink *ht_survey_sink(void)
{
    screen *self = ht_new(1, sizeof *self);
    self->sink = (ht_sink){.write = write_record, .close = close_screen};
    self->summary = ht_survey_summary_new();
    ht_text_open(&self->scans);
    return &self->sink;
}
