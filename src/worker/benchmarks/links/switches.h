/* Which switch each endpoint is on, and how far apart those are. Only rank 0 has them. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_SWITCHES_H
#define HT_WORKER_BENCHMARKS_LINKS_SWITCHES_H

#include <stdbool.h>
#include <stdint.h>

#include "common/fabric/topology.h"

/* Longer routes count as the longest, as do those that the topology lacks. */
enum { HT_MAX_CABLES = 15, HT_MAX_LEAVES = 4096 };

/* Zeroed, it knows none. A leaf is a switch with endpoints on it. */
typedef struct {
    int leaves;
    int *leaf_of;          /* by endpoint; -1 where it is not known */
    uint8_t *cables;       /* from each leaf to each; NULL where all are alike, as when the latencies showed them */
    ht_topology *topology; /* or NULL */
    int *switch_of;        /* by leaf: its number in the topology */
} ht_switches;

/* Takes the topology over. `found` is each endpoint's switch in it, or -1. */
ht_status ht_switches_of(ht_topology *topology, const int *found, int endpoints, ht_switches *switches,
                         ht_error *error);
void ht_switches_free(ht_switches *switches);

/* Under mpirun, a rank may have inherited another host's SLURM_TOPOLOGY_ADDR and SLURMD_NODENAME, which may be NULL. */
bool ht_address_is_own(const char *address, const char *slurm_name, const char *host);

int ht_cables_between_leaves(const ht_switches *switches, int one, int other);

/* Between the endpoints' switches; 0 on one switch, and where no switches are known. */
int ht_cables_between(const ht_switches *switches, int one, int other);

/* The leaves within so many cables of one: that leaf alone, or all that are under a switch above it. */
typedef struct {
    int leaf, cables;
} ht_branch;

bool ht_branch_has(const ht_switches *switches, ht_branch branch, int endpoint);

/* The name of the switch that just these leaves are under, or NULL. `is_member` is by leaf. */
const char *ht_switch_above(const ht_switches *switches, const bool *is_member);

#endif
