/* Runs the sampler's steps on every rank, with the clock around each batch. Every rank makes each call. */
#ifndef HT_WORKER_MEASURE_STEPS_H
#define HT_WORKER_MEASURE_STEPS_H

#include "worker/measure/timing.h"

/*
 * Ranks leave a barrier at different moments. An untimed iteration lines a pair up again, but where a batch is only a
 * few iterations, it would put pairs out of step with each other by more than the barrier does.
 */
enum { HT_MIN_WITH_LEAD_IN = 8 };

/* Sets the watchdog for a phase of this many iterations; `iteration_ns` is 0 where none has been timed yet. */
void ht_steps_begin(const ht_driver *driver, const char *phase, uint64_t iterations, double iteration_ns);

/* The barrier before a batch, and with `lead_in` an untimed iteration. */
void ht_steps_synchronise(ht_driver *driver, bool lead_in);

/* Until the timing's sampler is done. Leaves the last step, with its estimate of an iteration, in `step`. */
ht_status ht_steps_sample(ht_driver *driver, ht_timing *timing, ht_step *step, ht_error *error);

#endif
