/* The steps of ht_history_of, and what they share. */
#ifndef HT_ANALYSIS_HISTORY_STEPS_H
#define HT_ANALYSIS_HISTORY_STEPS_H

#include "analysis/history/history.h"
#include "analysis/history/levels.h"

/* What a track is of. The arrays are by night. */
typedef struct {
    size_t measurement;
    ht_subject subject;
    double rate_scale;                   /* its bandwidth in MB/s times its time; 0 where it is shown as a time */
    float *as_measured;                  /* a host's log times, with what all hosts had in common; or NULL */
    float *log_handoffs, *log_slowdowns; /* of the cores; or NULL */
} ht_track_source;

typedef struct {
    ht_track *tracks;
    ht_track_source *sources;
    size_t count;
} ht_tracks;

/* Of every figure. Those of one size, at its several distances between cores, stand together. */
ht_tracks ht_tracks_of(const ht_runs *runs);
void ht_tracks_free(ht_tracks *tracks);

/* NULL if that night has none. */
const ht_reading *ht_reading_of(const ht_runs *runs, size_t night, size_t measurement);

void ht_history_add(ht_history *history, ht_event event);
void ht_history_add_changes(ht_history *history);
void ht_history_add_findings(ht_history *history);
void ht_event_find_set_up(ht_event *event, const ht_runs *runs);

/* "node7 mlx5_2 sending", or "64 KiB". The caller frees it. */
char *ht_subject_name(const ht_subject *subject);

/* Its date, and its time too where another night has that date. */
ht_label ht_night_label(const ht_runs *runs, size_t night);

#endif
