/* The usual way to measure: a point for each of the plan's sizes, visited in rounds. */
#ifndef HT_WORKER_MEASURE_SWEEP_H
#define HT_WORKER_MEASURE_SWEEP_H

#include "worker/measure/test.h"

/* Announces the test, and reports each size, measured or skipped, in the plan's order. */
ht_test_step ht_sweep;

#endif
