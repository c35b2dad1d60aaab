/* The ends and the ticks of a chart's axis. */
#ifndef HT_ANALYSIS_REPORT_AXIS_H
#define HT_ANALYSIS_REPORT_AXIS_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/units.h"

enum { HT_MAX_TICKS = 16 };

typedef struct {
    double value;
    ht_label label;
} ht_tick;

typedef struct {
    bool logarithmic;
    double low, high;
    ht_tick ticks[HT_MAX_TICKS];
    size_t count;
} ht_axis;

/* Each holds `min` to `max`, which are positive and may be equal. */
ht_axis ht_axis_logarithmic(double min, double max);
ht_axis ht_axis_of_sizes(double min, double max);
ht_axis ht_axis_from_zero(double max);

/* Where a value lies, from 0 to 1. One beyond an end lies at that end. */
double ht_axis_share(const ht_axis *axis, double value);

#endif
