/* Collects the records of a survey's launches, and works out each engine's metrics over them. */
#ifndef HT_COMMON_SURVEY_SUMMARY_H
#define HT_COMMON_SURVEY_SUMMARY_H

#include "common/plan/catalog.h"
#include "common/records/records.h"
#include "common/stats/pool.h"

enum { HT_MAX_STEPS = 3 };

/* Of ping-pong's sizes: the smallest, the largest up to 8 KiB, and the largest. */
enum { HT_SURVEY_SMALL, HT_SURVEY_MEDIUM, HT_SURVEY_LARGE, HT_SURVEY_SIZES };

/* Each estimate is over the launches, as ht_pool gives it. */
typedef struct {
    ht_engine_id engine;
    char *library, *op; /* `op` is of the streams */
    size_t launches;
    bool unchecked, corrupt;
    bool pingpong_unread; /* its receivers did not read what arrived */

    uint64_t pingpong_bytes[HT_SURVEY_SIZES];
    ht_estimate pingpong_us[HT_SURVEY_SIZES];
    ht_estimate millions_per_s;
    uint64_t peak_bytes, half_bytes; /* `half_bytes` is the first size that reaches half of the peak */
    bool half_is_a_bound;            /* no smaller size was measured */
    ht_estimate peak_mb_per_s;

    /* What most launches found. A jump's times are NaN where the time does not jump. */
    bool sought_limit, sought_steps, has_eager_limit;
    ht_jump eager_limit, steps[HT_MAX_STEPS]; /* the largest steps, by size */
    size_t step_count;
} ht_survey_row;

typedef struct ht_survey_summary ht_survey_summary;

ht_survey_summary *ht_survey_summary_new(void);
void ht_survey_summary_free(ht_survey_summary *summary);

/* Takes any launch's records, in order, and ignores those that are not of a survey's sweeps. */
void ht_survey_summary_add(ht_survey_summary *summary, const ht_record *record);

/* False where the engine was not surveyed. The row points into the summary. */
bool ht_survey_summary_row(const ht_survey_summary *summary, ht_engine_id engine, ht_survey_row *row);

#endif
