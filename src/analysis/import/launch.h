/* One invocation of another tool, as its log is read. The readers of the formats fill it, and records.c reports it. */
#ifndef HT_ANALYSIS_IMPORT_LAUNCH_H
#define HT_ANALYSIS_IMPORT_LAUNCH_H

#include "analysis/import/line.h"
#include "common/base/alloc.h"
#include "common/plan/catalog.h"
#include "common/records/records.h"

enum { HT_LOG_MAX_NOTES = 10, HT_LOG_TEXT_BYTES = 400 };

/* What a column holds. Times are in nanoseconds, once the head's scale is applied. */
typedef enum {
    HT_CELL_TIME,
    HT_CELL_MIN, /* these three are over ranks */
    HT_CELL_MEAN,
    HT_CELL_MAX,
    HT_CELL_RATE, /* in the table's unit */
    HT_CELL_BUS_RATE,
    HT_CELL_MESSAGE_RATE,
    HT_CELL_COMMUNICATION,
    HT_CELL_COMPUTATION,
    HT_CELL_CALLS, /* the time to start and to finish; such columns add up */
    HT_CELL_OVERLAP,
    HT_CELL_P50,
    HT_CELL_P99,
    HT_CELL_ITERATIONS,
    HT_CELL_ERROR, /* the largest in the data; N/A where it was not checked */
    HT_CELL_SENT,  /* the bytes of the size that a derived datatype holds */
    HT_CELL_COUNT,
    /* Not kept as numbers. */
    HT_CELL_SIZE = HT_CELL_COUNT,
    HT_CELL_CHECK, /* a word, or a count of wrong values */
    HT_CELL_OTHER, /* its scale is how many words it has */
    HT_CELL_TYPE,  /* these three name a row's table, and some versions leave them blank */
    HT_CELL_REDUCTION,
    HT_CELL_ROOT
} ht_log_role;

/* A list of them ends with NULL. Spaces, # and case do not count in `text`, and * is a number. */
typedef struct {
    const char *text;
    ht_log_role role;
    double scale;
} ht_log_head;

/* A number, and half a unit of its last digit. The value is NaN where there is no such column. */
typedef struct {
    double value, uncertainty;
} ht_log_cell;

typedef struct {
    int64_t bytes;
    ht_log_cell cells[HT_CELL_COUNT];
    const char *verified;
    const char *reason; /* why it has no values, or NULL */
} ht_log_row;

typedef struct {
    ht_test_record test;
    int64_t ranks; /* where they are not the launch's */

    double unit, other_unit; /* the MB/s in one of the rate's column; and what they may be instead, or 0 */
    int64_t rate_messages;   /* how many that column counts in each time; 0 where that is not known */
    double bus_factor;       /* bus bandwidth over the rate, or NaN */
    bool window_is_iterations;
    int64_t rows_per_size; /* above 1: so many pairs or groups each print a row, and the rows make one point */

    ht_log_row *rows;
    size_t count;
    bool closed; /* no more rows can be its own */
} ht_log_table;

/* The columns of the present table. A head is one column's title. */
typedef struct {
    const ht_log_head *heads[HT_LOG_WORDS];
    size_t repeats[HT_LOG_WORDS]; /* how often each head has stood before, where a line holds rows of several tables */
    size_t count;
    bool open; /* the last head is not known, so it may be several */

    /* Of the last row. It is padded if more than one space stands between its words. */
    const char *names[3];          /* from HT_CELL_TYPE on; they last as long as its line */
    size_t width, decimals;        /* up to its last number, and of that */
    bool has_rows, padded, ragged; /* ragged: the rows differ in width */
} ht_log_layout;

typedef struct {
    size_t line;
    const char *code, *message;
    bool loss; /* a row is left out, or the log is cut */
} ht_log_note;

typedef struct {
    const struct ht_log_format *format;
    void *state; /* the format's own, zeroed */
    size_t line, last_line;
    ht_run_record run;
    ht_words hosts, groups;
    const char *command_line; /* the one line before it that named a benchmark, or NULL */
    bool follows_unfinished;  /* another job may still be printing */
    bool died;                /* the log has a launcher's message of a failure */
    bool mixed;               /* with another job's lines, so it takes no more */
    bool may_go_on;           /* nothing shows that it has finished */

    ht_log_layout layout;
    ht_log_table *tables;
    size_t table_count, row_count;

    ht_log_note notes[HT_LOG_MAX_NOTES + 1];
    size_t note_count, dropped_notes;
    const char *cut; /* why it is incomplete */
    ht_words texts;
} ht_log_launch;

void ht_log_launch_free(ht_log_launch *launch);

/* The launch owns the result, which is cut to HT_LOG_TEXT_BYTES. */
const char *ht_log_keep(ht_log_launch *launch, const char *format, ...) HT_PRINTF(2);

/* A name for a test that halftrip has none for: "osu-" and the title's words, in lower case. */
const char *ht_log_name_from_title(ht_log_launch *launch, const char *prefix, const char *title);

/* The texts must outlive the launch's report. ht_log_cut notes only the first cut; ht_log_break notes each, on top. */
void ht_log_note_add(ht_log_launch *launch, ht_log_note note);
void ht_log_cut(ht_log_launch *launch, size_t line, const char *why);
void ht_log_break(ht_log_launch *launch, size_t line, const char *why);
void ht_log_warn(ht_log_launch *launch, size_t line, const char *code, const char *message); /* nothing is lost */
void ht_log_leave_out(ht_log_launch *launch, const ht_log_line *line, const char *why);

/* Pointers to earlier tables go stale. */
ht_log_table *ht_log_table_add(ht_log_launch *launch, size_t line, const char *program);
/* The last table, or NULL. The second also gives NULL if that table is closed. */
ht_log_table *ht_log_table_last(ht_log_launch *launch);
ht_log_table *ht_log_table_open(ht_log_launch *launch);

/* Describes the table as halftrip's test `name`: what its time means, and how many messages its rates count. */
void ht_log_table_name(ht_log_launch *launch, ht_log_table *table, const char *name, ht_engine_id engine, ht_op op);
const ht_pattern_info *ht_log_pattern(const char *name, ht_op op);

/* A check failed, and the log may not say where: unless some row is marked as failed, all are. */
void ht_log_fail_unknown_row(ht_log_launch *launch);

#endif
