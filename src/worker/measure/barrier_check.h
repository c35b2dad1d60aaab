/* A barrier moves no data, so its check is of time: one rank comes late, and no other may be through before it. */
#ifndef HT_WORKER_MEASURE_BARRIER_CHECK_H
#define HT_WORKER_MEASURE_BARRIER_CHECK_H

#include "worker/measure/driver.h"

/* Every rank calls it. It leaves a failure in the driver's status. */
void ht_barrier_check(ht_driver *driver);

#endif
