/*
 * Shares a plan's time, or its count of iterations, among rounds. Each round visits the points in a new order, so that
 * a slow spell of the machine falls on all alike, and shows in every interval. This file only does the sums.
 */
#ifndef HT_WORKER_MEASURE_ROUNDS_H
#define HT_WORKER_MEASURE_ROUNDS_H

#include "worker/measure/sampler.h"

enum {
    HT_VISITS_BETWEEN_LOOKS = 24, /* at a point's interval, after which it may stop */
    HT_MAX_ROUNDS = 3 * HT_VISITS_BETWEEN_LOOKS
};

/* A classic program has one, in which it goes up its sizes. */
size_t ht_rounds_of(const ht_plan *plan);

/* The visits that a point can afford, once `iteration_ns` is known. */
size_t ht_rounds_visits(const ht_plan *plan, double iteration_ns);

/* Whether a point that has so many visits has one in this round. They include the first round and the last. */
bool ht_rounds_include(size_t round, size_t rounds, size_t visits);

/* `visit` counts from 0, and `iteration_ns` is what the visit before found. */
ht_sampling ht_rounds_sampling(const ht_plan *plan, uint64_t bytes, size_t visit, double iteration_ns);

/* How many single iterations one of a point's visits times for its tails. */
uint64_t ht_rounds_tails(const ht_plan *plan, const ht_sampling *sampling, size_t visits, double iteration_ns);

#endif
