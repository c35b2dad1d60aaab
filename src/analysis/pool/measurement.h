/* What makes two tests the same measurement. Sizes, sampling and the seed do not. */
#ifndef HT_ANALYSIS_POOL_MEASUREMENT_H
#define HT_ANALYSIS_POOL_MEASUREMENT_H

#include "common/records/records.h"

enum { HT_PARAMETER_COUNT = 35 };

/* The memory of a log from a run with GPUs that does not say which buffers were on them. */
#define HT_SOME_GPU "a GPU run's"

typedef struct {
    const char *name;
    const char *usual;           /* a value that goes without saying, or NULL */
    const char *label;           /* what goes before the value in a label; NULL keeps it out of labels */
    const char *flag, *osu_flag; /* what goes before the value on halftrip's command line, and on OSU's; or NULL */
} ht_parameter;

extern const ht_parameter HT_PARAMETERS[HT_PARAMETER_COUNT];

/* By row of HT_PARAMETERS. A value is NULL where it does not apply, or where a log does not state it. */
typedef struct {
    char *values[HT_PARAMETER_COUNT];
} ht_measurement;

ht_measurement ht_measurement_of(const ht_test_record *test);
void ht_measurement_free(ht_measurement *measurement);
void ht_measurement_forget_start(ht_measurement *measurement);

/* Sets the memory that is not stated to HT_SOME_GPU. */
void ht_measurement_assume_gpu(ht_measurement *measurement);
bool ht_measurement_has_unknown_memory(const ht_measurement *measurement);

/* Whether a value is there, and is not one that goes without saying. */
bool ht_measurement_is_unusual(const ht_measurement *measurement, size_t row);

/*
 * The flag with which the program that ran `test` would get that row's value, as in "--op send". It is empty for a row
 * that follows from others, and NULL where there is none. The caller frees it.
 */
char *ht_measurement_flag(const ht_measurement *wanted, size_t row, const ht_test_record *test);

/* A text that is equal for equal measurements, and for no others. The caller frees it. */
char *ht_measurement_key(const ht_measurement *measurement);

/*
 * A text that is equal for tests that do the same job and time the same part of it, by whatever means: those that may
 * be ranked. A log may not state its ranks, so they can be left out. The caller frees it.
 */
char *ht_job_key(const ht_test_record *test, bool with_ranks);

#endif
