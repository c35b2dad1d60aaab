/* Programs reduce their timings to one number in different ways. This finds the number that both sides have. */
#ifndef HT_ANALYSIS_COMPARE_ESTIMATOR_H
#define HT_ANALYSIS_COMPARE_ESTIMATOR_H

#include "analysis/pool/series.h"

typedef struct {
    const char *name;    /* as in "the mean over the ranks" */
    ht_time_of *time_of; /* NULL where every time_ns is of one kind already */
    int lacking_side;    /* HT_OLD or HT_NEW if that side does not record it, else -1 */
} ht_estimator;

ht_estimator ht_common_estimator(const ht_series *const sides[2]);

#endif
