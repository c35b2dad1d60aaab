/* The formula of the test `overlap`. */
#ifndef HT_WORKER_BENCHMARKS_OVERLAP_H
#define HT_WORKER_BENCHMARKS_OVERLAP_H

#include "common/records/records.h"
#include "common/stats/stats.h"

/*
 * The share of the shorter of the first two that is hidden, in percent, with the range that the intervals allow.
 * `reading_ns` is what the clock adds to each of the three: counted twice against once, it would pass for overlap.
 */
ht_overlap_record ht_overlap_of(const ht_estimate *communication, const ht_estimate *computation,
                                const ht_estimate *both, double reading_ns);

#endif
