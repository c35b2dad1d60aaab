/*
 * Narrows one collective's algorithms down to at most one at each size, by successive halving. The race only proposes:
 * it has picked the best of many, so its gains are too good, and fresh launches must prove them.
 */
#ifndef HT_ANALYSIS_TUNE_RACE_H
#define HT_ANALYSIS_TUNE_RACE_H

#include "analysis/pool/results.h"
#include "common/plan/catalog.h"

/* What a program may promise, which lets in algorithms that the library does not check. */
typedef enum { HT_ASSUMES_COMMUTATIVE, HT_ASSUMES_SAME_TYPES } ht_assumption;
extern const ht_names HT_ASSUMPTION_NAMES;

/* One algorithm at one size. */
typedef struct {
    bool is_alive;
    double *gains; /* for each launch: the logarithm of the library's own time over this one */
    size_t count;
    char *ran; /* the function that was seen, or NULL */
} ht_lane;

typedef struct {
    char *name;
    int number;
    ht_words parameters; /* KEY=VALUE */
    int barred_by;       /* the assumption that it needs and that was not made, or -1 */
    char *skipped;       /* the first reason for which a size was not measured, or NULL */
    ht_lane *lanes;      /* by size */
} ht_contender;

/* The members up to `is_blind` are the caller's, and the rest start zeroed. */
typedef struct {
    ht_collective collective;
    uint64_t *sizes; /* ascending; the race frees them */
    size_t size_count;
    double threshold;
    uint64_t assumptions, max_launches; /* at least 3 */
    bool is_blind; /* the library's own choice in the race is not the user's, so a rule is proposed at every size */

    ht_contender *contenders; /* the library's own choice first */
    size_t count, launches;
    bool *is_settled; /* by size */
    size_t unclear;   /* sizes at which a lead was lost in the noise, or the library's own choice had no time */
} ht_race;

/* Takes one launch's times, and drops the losers. After the last launch, every size is settled. */
void ht_race_add(ht_race *race, const ht_saved_launch *launch);

bool ht_race_is_over(const ht_race *race);

/* The --sizes of the next launch, and after the first its --algorithm. The caller frees them. */
char *ht_race_open_sizes(const ht_race *race);
char *ht_race_open_contenders(const ht_race *race);

/* At a settled size; or NULL. */
const ht_contender *ht_race_winner(const ht_race *race, size_t size);

/* The median gain, as a factor; NaN where there is none. */
double ht_lane_gain(const ht_lane *lane);

void ht_race_free(ht_race *race);

#endif
