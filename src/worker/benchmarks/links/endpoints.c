#include "worker/benchmarks/links/endpoints.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

/* A rank that takes no part gives no rank. */
static void add_endpoint(void *context, int rank, const void *its)
{
    ht_endpoints *endpoints = context;
    const ht_endpoint *endpoint = its;
    if (endpoint->rank == rank)
        endpoints->items[endpoints->count++] = *endpoint;
}

static int by_host_then_rank(const void *left, const void *right)
{
    const ht_endpoint *a = left, *b = right;
    const int by_name = strverscmp(a->host.name, b->host.name);
    const int by_hash = (a->host.hash > b->host.hash) - (a->host.hash < b->host.hash); /* long names are cut */
    return by_name ? by_name : by_hash ? by_hash : a->rank - b->rank;
}

ht_endpoints ht_endpoints_gather(const ht_team *team, const ht_node *node, bool all_ranks)
{
    ht_endpoints endpoints = {.own = -1, .all_ranks = all_ranks || node->ranks == team->size};
    const bool takes_part = endpoints.all_ranks || node->place == 0;
    endpoints.items = ht_new((size_t)ht_team_reduce(team, takes_part, HT_SUM), sizeof *endpoints.items);
    const ht_endpoint own = {takes_part ? team->rank : -1, .host = ht_own_host(team)};
    ht_team_visit(team, &own, sizeof own, true, add_endpoint, &endpoints);
    qsort(endpoints.items, (size_t)endpoints.count, sizeof *endpoints.items, by_host_then_rank);
    for (int i = 0; i < endpoints.count; i++) {
        if (endpoints.items[i].rank == team->rank)
            endpoints.own = i;
        if (i > 0)
            endpoints.items[i].host_index = endpoints.items[i - 1].host_index + !ht_on_one_host(&endpoints, i - 1, i);
    }
    return endpoints;
}

bool ht_on_one_host(const ht_endpoints *endpoints, int one, int other)
{
    return endpoints->items[one].host.hash == endpoints->items[other].host.hash;
}
