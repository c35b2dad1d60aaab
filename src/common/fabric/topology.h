/* Which switch each host is on, and how the switches are joined. */
#ifndef HT_COMMON_FABRIC_TOPOLOGY_H
#define HT_COMMON_FABRIC_TOPOLOGY_H

#include <stddef.h>

#include "common/base/status.h"

typedef struct ht_topology ht_topology;

/*
 * Reads Slurm's topology.conf, the output of `scontrol show topology`, or that of ibnetdiscover. It fails with
 * HT_USAGE, and names the line that is wrong.
 */
ht_status ht_topology_read(const char *path, ht_topology **topology, ht_error *error);

/* An empty one, to which each host adds the values of SLURM_TOPOLOGY_ADDR and SLURM_TOPOLOGY_ADDR_PATTERN. */
ht_topology *ht_topology_new(void);
void ht_topology_add_address(ht_topology *topology, const char *host, const char *address, const char *pattern);

void ht_topology_free(ht_topology *topology);

/* Switches are numbered from 0. */
size_t ht_topology_switches(const ht_topology *topology);
const char *ht_topology_name(const ht_topology *topology, int index);

/*
 * The switch that this adapter of the host is on, or -1. `adapter` is NULL for its first, and counts only where the
 * topology tells a host's adapters apart. A host's name matches with or without its domain, in any letter case.
 */
int ht_topology_find(const ht_topology *topology, const char *host, const char *adapter);

/* Fills `cables`, by switch, with how many lie on the shortest way from `from`; -1 where there is none. */
void ht_topology_distances(const ht_topology *topology, int from, int *cables);

#endif
