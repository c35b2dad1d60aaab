/* How long work may take before its time is known, so that the watchdog does not take slowness for a stall. */
#ifndef HT_WORKER_MEASURE_TIME_ESTIMATE_H
#define HT_WORKER_MEASURE_TIME_ESTIMATE_H

#include "worker/api/engine.h"

/* Starts zeroed. */
typedef struct {
    double iteration_ns, iteration_bytes; /* of the last size that was timed */
} ht_time_estimate;

void ht_time_estimate_update(ht_time_estimate *estimate, const ht_job *job, double iteration_ns);

/* One iteration of the job: scaled up from the last size, or what a slow network would need for the added bytes. */
double ht_expected_iteration_ns(const ht_time_estimate *estimate, const ht_job *job);

/* Starting a runtime. */
double ht_expected_start_ns(int ranks);

/* Allocating, registering, writing or checking this much memory. */
double ht_expected_memory_ns(uint64_t bytes);

#endif
