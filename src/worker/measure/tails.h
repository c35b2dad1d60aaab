/* The percentiles of single iterations. */
#ifndef HT_WORKER_MEASURE_TAILS_H
#define HT_WORKER_MEASURE_TAILS_H

#include "worker/measure/timing.h"

/* Every rank calls it, once the size has been sampled. The tails are on rank 0. */
void ht_tails_take(ht_driver *driver, double iteration_ns, ht_timing *timing);

#endif
