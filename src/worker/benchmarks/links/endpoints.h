/* The ranks that take part in a scan: the first on each host, or all of them. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_ENDPOINTS_H
#define HT_WORKER_BENCHMARKS_LINKS_ENDPOINTS_H

#include "worker/system/node.h"

typedef struct {
    int rank;
    int host_index; /* in the order of the endpoints */
    ht_short_host host;
} ht_endpoint;

/* The same on every rank, but for `own`. */
typedef struct {
    ht_endpoint *items; /* in the natural order of their hosts' names, then by rank */
    int count;
    int own; /* this rank's place in it, or -1 */
    bool all_ranks;
} ht_endpoints;

/* Every rank calls it. On a single host, all ranks take part whatever `all_ranks` says. The caller frees `items`. */
ht_endpoints ht_endpoints_gather(const ht_team *team, const ht_node *node, bool all_ranks);

bool ht_on_one_host(const ht_endpoints *endpoints, int one, int other);

#endif
