/* The rounds of a scan, and the retests that follow it. Every rank makes each call. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_SCAN_H
#define HT_WORKER_BENCHMARKS_LINKS_SCAN_H

#include "worker/benchmarks/links/diagnosis.h"
#include "worker/benchmarks/links/nearness.h"
#include "worker/benchmarks/links/pair_store.h"
#include "worker/benchmarks/links/probe.h"

/* It starts zeroed, but for `probe`. All else is on rank 0. */
typedef struct {
    ht_probe probe;
    ht_pair_metrics *metrics[HT_METRICS]; /* so far, of the round that was visited last, by sender */
    ht_pair_store pairs[HT_METRICS][2];   /* between hosts, and inside them */
    ht_nearness nearness;
    ht_switches switches;
} ht_scan;

/*
 * One ping-pong serves both directions. It comes first, to tell a dead link from one that loses large frames. Bandwidth
 * goes towards the later endpoint of each pair, and then back.
 */
enum { HT_TURN_LATENCY, HT_TURN_UP, HT_TURN_DOWN, HT_TURNS };

/* This rank's. It starts zeroed. */
typedef struct {
    ht_turn_samples turns[HT_TURNS];
} ht_round_samples;

void ht_round_samples_free(ht_round_samples *samples);

void ht_scan_start(ht_scan *scan);
void ht_scan_free(ht_scan *scan);

/* Adds a visit to the round's samples. After the last, its pairs are kept for the diagnosis. */
ht_status ht_scan_visit_round(ht_scan *scan, int round, ht_round_samples *samples, ht_error *error);

/* Diagnoses the pairs inside hosts, or those between them. It frees them, and leaves `diagnosis->groups` NULL if there
 * are none. */
ht_status ht_scan_diagnose(ht_scan *scan, ht_metric metric, bool within_hosts, const ht_rules *rules,
                           ht_diagnosis *diagnosis, ht_error *error);

#endif
