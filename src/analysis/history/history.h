/* What changed in nightly runs, when, and whether it still holds. */
#ifndef HT_ANALYSIS_HISTORY_HISTORY_H
#define HT_ANALYSIS_HISTORY_HISTORY_H

#include "analysis/runs/runs.h"

/* Which figure, or whom a finding names. Each part may be absent. */
typedef struct {
    const char *host, *adapter;
    const char *figure; /* time or bandwidth of a size; sending, receiving, bandwidth or latency in a scan */
    int64_t bytes;
    double handoff_ns;
} ht_subject;

typedef struct {
    const char *name, *before, *after; /* a value is NULL where it was not set */
    size_t night;
    size_t hosts; /* on how many; 0 for a setting of the run */
} ht_set_up_change;

typedef enum { HT_SLOWER, HT_FASTER, HT_FOUND, HT_GONE } ht_event_type;

/* Of a slowdown or a finding, in the last night. */
typedef enum { HT_NO_STATE, HT_HOLDS, HT_OVER, HT_SEEMS_OVER, HT_NOT_MEASURED } ht_event_state;

typedef struct {
    ht_event_type type;
    ht_event_state state;
    size_t night, measurement;
    ht_subject subject;

    /* A change of a figure. */
    double before, after;
    const char *unit;
    bool is_sudden;

    /* A finding, or an adapter that was not tested. */
    ht_note_record finding;
    bool is_fault;

    ht_set_up_change *set_up;
    size_t set_up_count;
} ht_event;

typedef struct {
    double threshold, rule_out; /* shares of the time */
} ht_history_criteria;

/* It points into the runs, each of which is a night. */
typedef struct {
    const ht_runs *runs;
    ht_history_criteria criteria;
    ht_event *events; /* by measurement, then by night, and the weightiest first */
    size_t count;
    size_t *last_night; /* by measurement */
    bool *is_current;   /* by measurement: it has missed no night since */

    size_t figures; /* that had nights enough to be judged */
    double visible; /* the slowdown that the last night alone would have shown in half of them, or NaN */
    ht_words notes;
    ht_words doubts; /* why there is no all-clear */
    ht_status status;
    char *summary;
} ht_history;

/* There is at least one run. */
ht_history ht_history_of(const ht_runs *runs, ht_history_criteria criteria);
void ht_history_free(ht_history *history);

void ht_history_print_table(FILE *out, const ht_history *history);
void ht_history_print_json(FILE *out, const ht_history *history);

#endif
