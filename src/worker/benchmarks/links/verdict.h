/* Findings in words and as records, what the scan covered, and the hosts to leave out. Only rank 0 calls these. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_VERDICT_H
#define HT_WORKER_BENCHMARKS_LINKS_VERDICT_H

#include "common/output/reporter.h"
#include "worker/benchmarks/links/scan.h"

/* It starts zeroed, but for the first five. */
typedef struct {
    const ht_endpoints *endpoints;
    const ht_place_record *places; /* by rank: these have the hosts' whole names */
    const ht_plan *plan;
    const ht_links_options *options;
    ht_reporter *reporter;

    int faults, undecided;
    bool slow_network; /* the fabric or an uplink */
    ht_error first;    /* the first fault's message */
    ht_words blamed;   /* hosts, some more than once */
    ht_words reported; /* a key for each finding about hosts */
    ht_scan_record summary;
} ht_verdict;

const char *ht_verdict_host(const ht_verdict *verdict, int endpoint);

/* The pairs between hosts come before those inside hosts. */
void ht_verdict_add(ht_verdict *verdict, const ht_diagnosis *diagnosis, ht_metric metric, bool within_hosts);

/* Reports the link that corrupted data, and adds its hosts to the list. */
void ht_verdict_add_corrupt(ht_verdict *verdict, int from, int to, const char *message);

/* Hands the summary to the reporter and updates the list of hosts. It returns the scan's status. */
ht_status ht_verdict_conclude(ht_verdict *verdict, ht_error *error);

void ht_verdict_free(ht_verdict *verdict);

#endif
