/* Collects the records of a survey's launches, and works out each engine's metrics over them. */
#ifndef HT_COMMON_SURVEY_SUMMARY_H
#define HT_COMMON_SURVEY_SUMMARY_H

#include "common/plan/catalog.h"
#include "common/records/records.h"
#include "common/stats/pool.h"
#include "common/survey/halo.h"

enum { HT_MAX_STEPS = 3 };

/* An engine is ranked from this many launches at one distance between the cores. */
enum { HT_MIN_RANKED = 4 };

/* The range of fewer launches can lie high by luck, so such a size is the peak only with a clear lead. */
enum { HT_MIN_PEAK_LAUNCHES = 3 };

/* Of ping-pong's sizes: the smallest, the largest up to 8 KiB, and the largest. */
enum { HT_SURVEY_SMALL, HT_SURVEY_MEDIUM, HT_SURVEY_LARGE, HT_SURVEY_SIZES };

/* What all engines' figures are taken at. */
typedef struct {
    uint64_t bytes[HT_SURVEY_SIZES];
    /* A cache line's trip: where most launches can be ranked, and the commonest other. NaN where there is none. */
    double floor_ns, other_floor_ns;
} ht_survey_basis;

/* Each estimate is over the launches at one distance, as ht_pool_at gives it. It is NaN where there was none. */
typedef struct {
    ht_estimate pingpong_us[HT_SURVEY_SIZES];
    size_t launches[HT_SURVEY_SIZES];
    double core_slowdown[HT_SURVEY_SIZES];
    ht_estimate millions_per_s;
    ht_estimate peak_mb_per_s;       /* at the size whose interval has the highest lower end */
    uint64_t peak_bytes, half_bytes; /* `half_bytes` is the first size that reaches half of the peak */
    bool half_is_a_bound;            /* no smaller size was measured */
    bool peak_is_a_bound;            /* at another distance it lay at a larger size than any that was measured here */
} ht_survey_figures;

/* One more byte past this size changes the time by `factor`, which is NaN where the time does not jump. */
typedef struct {
    uint64_t bytes;
    double factor;
} ht_survey_jump;

typedef struct {
    ht_engine_id engine;
    char *library, *op; /* `op` is of the streams */
    size_t launches;
    bool unchecked, corrupt;
    bool pingpong_unread; /* its receivers did not read what arrived */
    ht_survey_figures at_floor, elsewhere;

    /* What several launches found. */
    bool sought_limit, sought_steps, has_eager_limit;
    ht_survey_jump eager_limit, steps[HT_MAX_STEPS]; /* the largest steps, by size */
    size_t step_count;
} ht_survey_row;

typedef struct ht_survey_summary ht_survey_summary;

ht_survey_summary *ht_survey_summary_new(void);
void ht_survey_summary_free(ht_survey_summary *summary);

/* Takes any launch's records, in order, and ignores those that are not of a survey's sweeps. */
void ht_survey_summary_add(ht_survey_summary *summary, const ht_record *record);

const ht_halo_summary *ht_survey_summary_halo(const ht_survey_summary *summary);

ht_survey_basis ht_survey_summary_basis(const ht_survey_summary *summary);

/* False where the engine was not surveyed. The row points into the summary. */
bool ht_survey_summary_row(const ht_survey_summary *summary, const ht_survey_basis *basis, ht_engine_id engine,
                           ht_survey_row *row);

/* Each launch's ping-pong time at the floor, at one of the basis's sizes. The caller frees them. */
double *ht_survey_summary_times(const ht_survey_summary *summary, const ht_survey_basis *basis, ht_engine_id engine,
                                size_t size, size_t *count);

#endif
