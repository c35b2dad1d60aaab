/* The rounds of a scan, and the retests that follow it. Every rank makes each call. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_SCAN_H
#define HT_WORKER_BENCHMARKS_LINKS_SCAN_H

#include "worker/benchmarks/links/diagnosis.h"
#include "worker/benchmarks/links/probe.h"

/* It starts zeroed, but for `probe`. All else is on rank 0. */
typedef struct {
    ht_probe probe;
    ht_pair_metrics *metrics[HT_METRICS]; /* of the last round, by sender */
    ht_pair_list pairs[HT_METRICS][2];    /* between hosts, and inside them */
} ht_scan;

void ht_scan_start(ht_scan *scan);
void ht_scan_free(ht_scan *scan);

ht_status ht_scan_run_round(ht_scan *scan, int round, ht_error *error);

/* Diagnoses the pairs inside hosts, or those between them. `diagnosis->groups` stays NULL if there are none. */
ht_status ht_scan_diagnose(ht_scan *scan, ht_metric metric, bool within_hosts, const ht_rules *rules,
                           ht_diagnosis *diagnosis, ht_error *error);

#endif
