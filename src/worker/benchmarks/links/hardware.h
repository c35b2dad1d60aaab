/* One host's adapters during a scan: the choice of one, and what its counters then show. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_HARDWARE_H
#define HT_WORKER_BENCHMARKS_LINKS_HARDWARE_H

#include "common/fabric/counters.h"
#include "common/fabric/scan_options.h"

/* Whether --adapters names one, and does not leave the choice to the library. */
bool ht_is_steered(const ht_links_options *options);

/* Before the runtime starts. */
ht_status ht_hardware_steer(const ht_plan *plan, ht_error *error);

/* Zeroed, it has no adapters. */
typedef struct {
    ht_adapters adapters;
    int steered; /* its index, from 1; or 0 */
    ht_counters *before;
} ht_hardware;

ht_hardware ht_hardware_open(const ht_links_options *options);
void ht_hardware_close(ht_hardware *hardware);

/* Moves this process to a CPU of the NUMA node of the adapter that it will use, if that is known and it is allowed
 * there. */
void ht_hardware_move_near(const ht_hardware *hardware);

/* Plain data, for rank 0. */
typedef struct {
    int endpoint; /* -1 on a rank that does not speak for a host */
    bool has_choice, is_proven;
    ht_adapter adapter; /* the one that was steered to, or else that carried most; nameless where there is none */
    ht_counters before, after;
    int numa_distance;
    char carrier[HT_FACT_BYTES]; /* another one that carried much of the traffic */
    char kernel[HT_FACT_BYTES], governor[HT_FACT_BYTES / 2];
} ht_host_facts;

/* `moved_bytes` are what this rank has received and sent. */
ht_host_facts ht_hardware_facts(const ht_hardware *hardware, const uint64_t *moved_bytes);

/* The host's other adapters, as many as fit: each is + if it is up or else -, its name, and a comma. */
typedef struct {
    int endpoint;
    char names[1000];
} ht_other_adapters;

ht_other_adapters ht_hardware_others(const ht_hardware *hardware, const ht_host_facts *facts);

#endif
