/* The usual way to measure: a point for each of the plan's sizes. */
#ifndef HT_WORKER_MEASURE_SWEEP_H
#define HT_WORKER_MEASURE_SWEEP_H

#include "worker/measure/test.h"

/* Announces the test, and reports each point as it is measured or skipped. */
ht_test_step ht_sweep;

/* Visits the point, and makes its record. */
ht_point_measurer ht_measure_point;

#endif
