/* Launches as they are read, less what grows with the square of the hosts: a link scan keeps only hosts' figures. */
#ifndef HT_ANALYSIS_RUNS_ARCHIVE_H
#define HT_ANALYSIS_RUNS_ARCHIVE_H

#include "analysis/pool/results.h"
#include "analysis/runs/hosts.h"

typedef struct {
    int64_t test, bytes; /* its test's id, and its one size */
    ht_hosts hosts;
} ht_archived_scan;

typedef struct {
    double started_s;  /* since 1970; NaN where the launch does not say */
    json_t *set_up;    /* library, tuning and the like, as texts */
    const char *hosts; /* the first few */
    ht_archived_scan *scans;
    size_t scan_count;
} ht_archived_launch;

/* Starts zeroed. Each finding's `test` is set: to that of the last test before it, where it had none. */
typedef struct {
    ht_results results;
    ht_archived_launch *launches; /* as many, in the same order */
    json_t *kept;
} ht_archive;

/* Launches that started before `since_s` are left out. */
ht_status ht_archive_load(ht_archive *archive, const ht_words *paths, double since_s, ht_error *error);
void ht_archive_free(ht_archive *archive);

/* Of a time in UTC, as in 2026-03-01T02:00:00Z, or of a date. NaN for any other text, and for NULL. */
double ht_seconds_of(const char *time);

#endif
