/* Runs a whole sweep on the scripted engine, and keeps what rank 0 reported. */
#ifndef UNIT_SUPPORT_PLAY_H
#define UNIT_SUPPORT_PLAY_H

#include "common/records/records.h"
#include "support/engine.h"
#include "support/unit.h"

enum { MAX_POINTS = 32 };

typedef struct {
    ht_status status;
    ht_error error;
    ht_point_record points[MAX_POINTS];
    size_t point_count;
    ht_error reasons[MAX_POINTS];
    double samples_ns[MAX_POINTS][HT_MAX_RAW_SAMPLES];
    char json[1 << 17]; /* every record, as in a result file */
} recording;

/* It asserts that all ranks end with the same status and message. The recording lasts until the next call. */
const recording *play(const list *with, ht_plan *plan);

/* The only point of a sweep that must succeed. */
const ht_point_record *play_point(const list *with, ht_plan *plan);

#endif
