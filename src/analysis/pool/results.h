/* The launches of one file or folder, held in memory for the commands that need all of them at once. */
#ifndef HT_ANALYSIS_POOL_RESULTS_H
#define HT_ANALYSIS_POOL_RESULTS_H

#include "analysis/read/folder.h"

/* What is kept of a point. As in the record, what is absent is NULL, NaN or HT_ABSENT. */
typedef struct {
    int64_t bytes;
    const char *from, *to; /* within one ht_results, equal names are one pointer */
    int64_t from_rank, to_rank;
    double time_ns, low_ns, high_ns, latency_ns, rounding;
    double mb_per_s, bus_mb_per_s, msgs_per_s;
    struct {
        double percent, low_percent, high_percent;
    } overlap;
    int64_t samples, window;
    const char *verified, *outcome, *reason;
    const ht_tails_record *tails; /* or NULL */
    ht_list samples_ns;           /* of double */
} ht_saved_point;

/* One test of one launch, with its points in the file's order. */
typedef struct {
    const ht_test_record *test;
    ht_saved_point *figures;
    size_t count;
} ht_table;

typedef struct {
    const char *path;
    const ht_run_record *run;
    ht_table *tables;
    size_t table_count;
    ht_record *notes; /* warnings and findings */
    size_t note_count;
    ht_end_record end;
    uint64_t fingerprint; /* of when it started and all that it measured */
    bool is_copy;         /* of an earlier launch in these results */
} ht_saved_launch;

/* Starts zeroed. It owns all that it points to. */
typedef struct {
    const char *name; /* the first path that was loaded */
    ht_saved_launch *launches;
    size_t count;
    ht_words passed_by; /* paths in a folder that are no results */

    json_t *texts, *fingerprints;
    ht_decoded **kept;
    size_t kept_count;
} ht_results;

/* Adds the launches of a file, or of a folder's files in natural order. Pointers to earlier launches go stale. */
ht_status ht_results_load(ht_results *results, const char *path, ht_error *error);

/* Whether they have a launch, perhaps from other results, or a copy of it. */
bool ht_results_hold(const ht_results *results, const ht_saved_launch *launch);

void ht_results_free(ht_results *results);

#endif
