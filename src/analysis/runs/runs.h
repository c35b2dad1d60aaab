/* Launches in time order, grouped into runs, with each measurement pooled within its run. */
#ifndef HT_ANALYSIS_RUNS_RUNS_H
#define HT_ANALYSIS_RUNS_RUNS_H

#include "analysis/pool/pooled.h"
#include "analysis/runs/archive.h"

/* One measurement in one run. */
typedef struct {
    size_t measurement; /* the same in every run */
    const char *name;   /* no other measurement has it */
    const ht_test_record *test;
    const char *started; /* its last launch's; or NULL */
    double started_s;
    json_t *set_up;                  /* that launch's */
    const char *ended_early;         /* why a launch did, or NULL */
    const ht_note_record **findings; /* but those that describe a curve */
    size_t finding_count;

    /* A sweep. */
    const ht_series *series;
    ht_pooled_table *table; /* with a point for each of the series' cells */

    /* A link scan, which has no series. */
    ht_hosts hosts;
    int64_t bytes;
    const char *verdict;        /* the worst of its launches': fault, none or no-fault */
    const ht_scan_record *scan; /* of the launch that had it */
} ht_reading;

typedef struct {
    ht_reading *readings;
    size_t count;
    const char *started; /* its first launch's; or NULL */
    double started_s;
    const char *ended_early; /* why a launch did, even one that had begun no test; or NULL */
    ht_series_list gathered;
} ht_run;

typedef struct {
    ht_run *items; /* the oldest first; those without a time come before all others */
    size_t count;
    ht_reading **newest; /* by measurement */
    size_t measurements, launches;
    ht_archive archive;
} ht_runs;

typedef enum {
    HT_BY_RUN = 1, /* the launches of one `halftrip run` */
    HT_ALL_AS_ONE,
    HT_BY_LAUNCH,
    HT_BY_NIGHT /* as by run, and with the runs that start within `gap_s`. Every launch must have a time */
} ht_grouping;

typedef struct {
    ht_grouping by;
    double gap_s, since_s; /* launches that started before `since_s` are left out */
} ht_runs_request;

/* `runs` starts zeroed, and is freed after a failure too. */
ht_status ht_runs_load(ht_runs *runs, const ht_words *paths, ht_runs_request request, ht_error *error);
void ht_runs_free(ht_runs *runs);

/* Whether a finding of this scan names the host's adapter. One of an uplink or of the fabric names none. */
bool ht_names_adapter(const ht_reading *scan, const ht_note_record *finding, const ht_host *host);

/* The first fault that names the adapter, or NULL. A host that is slow on all its rails may be named on just one. */
const ht_note_record *ht_fault_of(const ht_run *run, const ht_reading *scan, const ht_host *host);

/* Why an adapter that no fault names has not passed either, or NULL. */
const char *ht_why_unjudged(const ht_run *run, const ht_reading *scan, const ht_host *host);

/* The median of the hosts' figures, or NaN. */
double ht_scan_median(const ht_reading *scan, ht_host_metric metric);

#endif
