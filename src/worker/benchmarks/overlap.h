/* How much of a non-blocking operation hides behind computation. */
#ifndef HT_WORKER_BENCHMARKS_OVERLAP_H
#define HT_WORKER_BENCHMARKS_OVERLAP_H

#include "worker/measure/timing.h"

/* As ht_steps_sample, for the operation with computation in it; first it samples each of the two alone. */
ht_status ht_overlap_sample(ht_driver *driver, ht_timing *timing, ht_step *last, ht_error *error);

/*
 * The share of the shorter of the first two that is hidden, in percent, with the range that the intervals allow.
 * `reading_ns` is what the clock adds to each of the three: counted twice against once, it would pass for overlap.
 */
ht_overlap_record ht_overlap_of(const ht_estimate *communication, const ht_estimate *computation,
                                const ht_estimate *both, double reading_ns);

#endif
