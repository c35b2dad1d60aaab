/* The steps of ht_compare, in their order, and what they share. Each step has a file of its own. */
#ifndef HT_ANALYSIS_COMPARE_STEPS_H
#define HT_ANALYSIS_COMPARE_STEPS_H

#include "analysis/compare/comparison.h"

/* Notes incomplete launches and wrong data, in any test. Returns whether any data arrived wrong. */
bool ht_note_launches(ht_comparison *comparison, int side);

/*
 * Fills `series` and `unmatched` from `gathered`. Where no point is on both sides, it fails and says what differs.
 * Where there are too many measurements to try, it fails and leaves `series` NULL.
 */
ht_status ht_match(ht_comparison *comparison, ht_error *error);

/* Adds two series, whatever they measure, to `series`, which must have the space. With no `time_of`, it takes time_ns.
 */
ht_compared_series *ht_add_series(ht_comparison *comparison, const ht_series *const *sides, ht_time_of *time_of);

/* Adds to `failures` and `gaps`, and counts what was left out on purpose. */
void ht_find_gaps(ht_comparison *comparison);

/* Also counts the verdicts, and the launches that undecided points need. A rate of 0 makes every ratio indicative. */
void ht_judge(ht_comparison *comparison, double false_alarm_rate);

/* The first step of ht_judge: sets each point's `worst_distance`, since the others see only the commonest. */
void ht_find_slower_distances(ht_comparison *comparison);

/* The second: the points that have enough pairs of launches. Returns the rate that is left for others. */
double ht_judge_pairs(ht_comparison *comparison, double false_alarm_rate);

/* The third: leaves each other point only the launches that found the cores equally far apart on both sides. */
void ht_keep_one_distance(ht_comparison *comparison);
void ht_narrowed_free(ht_compared_series *series);

/* `shift` is the logarithm of the ratio. */
void ht_conclude(ht_compared_point *point, ht_estimate shift, const ht_criteria *criteria);

/* Sets the ratio to another estimate of it, widens the interval, if there is one, to hold that, and judges again. */
void ht_restate(ht_compared_point *point, double ratio, const ht_criteria *criteria);

/* Gives a ratio of medians, without an interval. */
void ht_indicate(ht_compared_point *point);

/* The half-width of `shift` that would decide the point, if its ratio stayed. */
double ht_deciding_half_width(const ht_compared_point *point, const ht_criteria *criteria);

enum { HT_MAX_LAUNCHES_ADVISED = 100000 };
void ht_ask_for_launches(ht_comparison *comparison, const ht_compared_point *point, size_t launches);

/* Fills `differences`, and notes what only one side states. */
void ht_setup_compare(ht_comparison *comparison);

/* The caller frees these. "halftrip as osu_bw"; and the CPUs or GPUs of the first ranks, as in "[0] [1]". */
char *ht_program_of(const ht_test_record *test);
char *ht_describe_places(const ht_run_record *run, bool gpus);

/* Notes what a reader should know before trusting the series' verdicts. */
void ht_note_series(ht_compared_series *series);

/* The answer in one line, which the caller frees. */
char *ht_summarise(const ht_comparison *comparison);

/* The smallest distance of series that cannot be compared, and of those that are not even the same test. */
enum { HT_CONFLICT = 1000, HT_OTHER_TEST = HT_PARAMETER_COUNT * HT_CONFLICT };

/* 0 for equal measurements. What a log does not state is more likely the usual value than another. */
int ht_mismatch_distance(const ht_series *before, const ht_series *after);

/* The caller frees these. "op (send against isend)"; and "to compare them, run NEW with --op send". */
char *ht_mismatch_describe(const ht_series *before, const ht_series *after);
char *ht_mismatch_advise(const ht_series *before, const ht_series *after);

/* The kind of time by which sides are compared. */
typedef struct {
    const char *name;    /* as in "the mean over the ranks" */
    ht_time_of *time_of; /* NULL where every time_ns is of one kind already */
    int lacking_side;    /* one that does not record it, or -1 */
} ht_estimator;

ht_estimator ht_common_estimator(const ht_series *const *sides, int count);

/* From a launch's index in the results to its number in the series, counted from `first`. The caller frees it. */
size_t *ht_number_launches(const ht_series *series, size_t first);

bool ht_launch_has_note(const ht_saved_launch *launch, const char *code);
bool ht_launch_has_wrong_data(const ht_saved_launch *launch);

static inline const char *ht_plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

#endif
