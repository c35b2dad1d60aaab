/* The test for lasting changes: would the nights in a random order often give as clear a step, in any figure? */
#ifndef HT_ANALYSIS_HISTORY_LASTING_H
#define HT_ANALYSIS_HISTORY_LASTING_H

#include "analysis/history/levels.h"

/* Nights in which one figure is taken to be steady. */
typedef struct {
    ht_track *track;
    double noise; /* the standard deviation of its log times */
    size_t first, end;
} ht_stretch;

typedef struct {
    ht_stretch *items;
    size_t count;
} ht_stretches;

/* Cuts the stretches wherever they changed, and leaves them by figure and night. By chance it cuts 1 time in 250. */
void ht_cut_at_lasting_changes(ht_stretches *stretches, size_t nights);

#endif
