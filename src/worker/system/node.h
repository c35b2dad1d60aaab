/* The ranks on their nodes: which share one, their binding to its cores, and where a debugger finds them. */
#ifndef HT_WORKER_SYSTEM_NODE_H
#define HT_WORKER_SYSTEM_NODE_H

#include <stdbool.h>

#include "worker/api/team.h"

enum { HT_SHORT_HOST_BYTES = 56 };

typedef struct {
    uint64_t hash; /* of the whole name */
    char name[HT_SHORT_HOST_BYTES];
} ht_short_host;

ht_short_host ht_own_host(const ht_team *team);

typedef struct {
    int place, ranks; /* this rank's place among those on its host, and their number */
    bool has_peer;    /* whether the peer is on this host too */
    char peer_host[HT_SHORT_HOST_BYTES];
} ht_node;

/* Every rank calls it; `peer` may be -1. It takes time, but no memory, in proportion to the ranks. */
ht_node ht_node_find(const ht_team *team, int peer);

/*
 * Every rank calls it, and takes so many of the cores that it may use, by its place among the ranks that share them.
 * Returns whether all ranks got as many for themselves.
 */
bool ht_node_bind(const ht_team *team, int cores);

/* Every rank calls it, for --attach. Rank 0 prints each rank's host and pid on standard error; then all wait. */
void ht_await_debugger(const ht_team *team, uint64_t wait_ns);

#endif
