#include "analysis/import/launch.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/environment/secrets.h"

void ht_log_launch_free(ht_log_launch *launch)
{
    if (!launch)
        return;
    while (launch->table_count > 0)
        free(launch->tables[--launch->table_count].rows);
    free(launch->tables);
    ht_words_free(&launch->texts);
    ht_words_free(&launch->hosts);
    ht_words_free(&launch->groups);
    free(launch->state);
    free(launch);
}

const char *ht_log_keep(ht_log_launch *launch, const char *format, ...)
{
    char text[HT_LOG_TEXT_BYTES + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ht_words_add(&launch->texts, "%.*s", ht_log_fit(text, HT_LOG_TEXT_BYTES), text);
    return launch->texts.items[launch->texts.count - 1];
}

const char *ht_log_name_from_title(ht_log_launch *launch, const char *prefix, const char *title)
{
    char name[HT_LOG_TEXT_BYTES] = "";
    size_t length = 0;
    for (const char *at = title; *at && length + 2 < sizeof name; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        if (at == title || !isalnum((unsigned char)at[-1]))
            name[length++] = '-';
        name[length++] = (char)tolower((unsigned char)*at);
    }
    return ht_log_keep(launch, "%s%s", prefix, name);
}

void ht_log_note_add(ht_log_launch *launch, ht_log_note note)
{
    if (launch->note_count < HT_LOG_MAX_NOTES)
        launch->notes[launch->note_count++] = note;
    else if (launch->dropped_notes++ == 0)
        launch->notes[HT_LOG_MAX_NOTES] = note;
}

void ht_log_warn(ht_log_launch *launch, size_t line, const char *code, const char *message)
{
    ht_log_note_add(launch, (ht_log_note){line, code, message, .loss = false});
}

void ht_log_cut(ht_log_launch *launch, size_t line, const char *why)
{
    if (launch->cut)
        return;
    launch->cut = why;
    ht_log_note_add(launch, (ht_log_note){line, "cut-short", why, .loss = true});
}

void ht_log_break(ht_log_launch *launch, size_t line, const char *why)
{
    const ht_log_note note = {line, "cut-short", why, .loss = true};
    launch->cut = why;
    ht_log_note_add(launch, launch->note_count > 0 ? launch->notes[0] : note);
    launch->notes[0] = note;
}

void ht_log_leave_out(ht_log_launch *launch, const ht_log_line *line, const char *why)
{
    const char *message = why;
    if (launch->note_count < HT_LOG_MAX_NOTES) {
        char *text = ht_mask_secrets(line->text);
        message = ht_log_keep(launch, "this row is left out, since %s: '%.*s'", why, ht_log_fit(text, 80), text);
        free(text);
    }
    ht_log_note_add(launch, (ht_log_note){line->number, "unread-row", message, .loss = true});
}

ht_log_table *ht_log_table_add(ht_log_launch *launch, size_t line, const char *program)
{
    launch->tables = ht_grow(launch->tables, launch->table_count, sizeof *launch->tables);
    ht_log_table *table = &launch->tables[launch->table_count++];
    *table = (ht_log_table){ht_record_blank(HT_RECORD_TEST).as.test, HT_ABSENT, .unit = 1};
    table->test.line = (int64_t)line;
    table->test.program = program;
    table->test.time_means = "what the program calls its time";
    return table;
}

ht_log_table *ht_log_table_last(ht_log_launch *launch)
{
    return launch->table_count ? &launch->tables[launch->table_count - 1] : NULL;
}

ht_log_table *ht_log_table_open(ht_log_launch *launch)
{
    ht_log_table *last = ht_log_table_last(launch);
    return last && !last->closed ? last : NULL;
}

/* The tests on pairs that other tools have too. */
static const struct pair_test {
    const char *name;
    ht_pattern two_sided, one_sided;
} PAIR_TESTS[] = {
    {"latency", HT_PATTERN_ROUND_TRIP, HT_PATTERN_SINGLE},
    {"pingpong", HT_PATTERN_ROUND_TRIP, HT_PATTERN_ROUND_TRIP},
    {"exchange", HT_PATTERN_EXCHANGE, HT_PATTERN_EXCHANGE},
    {"bandwidth", HT_PATTERN_STREAM, HT_PATTERN_STREAM},
    {"bibandwidth", HT_PATTERN_BISTREAM, HT_PATTERN_BISTREAM},
    {"rate", HT_PATTERN_STREAM, HT_PATTERN_STREAM},
    {"overlap", HT_PATTERN_OVERLAP, HT_PATTERN_OVERLAP},
};

const ht_pattern_info *ht_log_pattern(const char *name, ht_op op)
{
    const int row = ht_names_find(&(ht_names)HT_NAMES(PAIR_TESTS), name);
    if (row < 0 || op == HT_OP_NONBLOCKING)
        return &HT_PATTERNS[HT_PATTERN_COLLECTIVE];
    return &HT_PATTERNS[!op || HT_OPS[op].two_sided ? PAIR_TESTS[row].two_sided : PAIR_TESTS[row].one_sided];
}

void ht_log_table_name(ht_log_launch *launch, ht_log_table *table, const char *name, ht_engine_id engine, ht_op op)
{
    ht_test_record *test = &table->test;
    const ht_pattern_info *pattern = ht_log_pattern(name, op);
    test->test = name;
    test->engine = HT_ENGINES[engine].name;
    test->op = HT_OPS[op].name;
    test->time_means = pattern->time_means;
    if (pattern->collective) {
        test->collective = ht_text_is(name, "overlap") ? test->collective : test->test;
        return;
    }
    table->rate_messages = test->messages =
        (pattern->symmetric ? 2 : 1) * (ht_text_is(name, "rate") && test->pair_count > 0 ? test->pair_count : 1);
    if (pattern->symmetric)
        test->time_means = ht_log_keep(launch, "%s; rates count both directions", pattern->time_means);
}

void ht_log_fail_unknown_row(ht_log_launch *launch)
{
    for (size_t i = 0; i < launch->table_count; i++)
        for (size_t row = 0; row < launch->tables[i].count; row++)
            if (ht_text_is(launch->tables[i].rows[row].verified, "failed"))
                return;
    for (size_t i = 0; i < launch->table_count; i++) {
        for (size_t row = 0; row < launch->tables[i].count; row++) {
            launch->tables[i].rows[row].verified = "failed";
            launch->tables[i].rows[row].reason = "data arrived wrong, at a size that the log does not name";
        }
    }
}
