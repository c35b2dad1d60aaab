/*
 * Finds the switches without a topology: each switch on a route adds to its latency. It keeps only the quickest routes
 * that join all endpoints, a minimum spanning tree, and cuts that where their latencies take a step.
 */
#ifndef HT_WORKER_BENCHMARKS_LINKS_NEARNESS_H
#define HT_WORKER_BENCHMARKS_LINKS_NEARNESS_H

#include <stddef.h>

#include "worker/benchmarks/links/switches.h"

typedef struct {
    int one, other;
    float latency_ns;
} ht_route;

/* It starts zeroed, but for `endpoints`. The owner frees `routes`. */
typedef struct {
    int endpoints;
    ht_route *routes;
    size_t count;
} ht_nearness;

void ht_nearness_add(ht_nearness *nearness, ht_route route);

/* From the routes of all pairs. It knows no switches unless the step is clear. */
ht_switches ht_nearness_switches(ht_nearness *nearness);

#endif
