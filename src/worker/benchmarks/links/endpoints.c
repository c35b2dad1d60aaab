#include "worker/benchmarks/links/endpoints.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

/* A rank that takes no part gives no rank. */
static void enrol(void *context, int rank, const void *its)
{
    ht_endpoints *roster = context;
    const ht_endpoint *endpoint = its;
    if (endpoint->rank == rank)
        roster->endpoints[roster->count++] = *endpoint;
}

static int naturally(const void *left, const void *right)
{
    const ht_endpoint *a = left, *b = right;
    const int by_name = strverscmp(a->host.name, b->host.name);
    return by_name ? by_name : a->rank - b->rank;
}

ht_endpoints ht_endpoints_gather(const ht_team *team, const ht_node *node, bool all_ranks)
{
    ht_endpoints roster = {.own = -1, .all_ranks = all_ranks || node->ranks == team->size};
    const bool takes_part = roster.all_ranks || node->place == 0;
    roster.endpoints = ht_new((size_t)ht_team_reduce(team, takes_part, HT_SUM), sizeof *roster.endpoints);
    const ht_endpoint own = {takes_part ? team->rank : -1, ht_own_host(team)};
    ht_team_visit(team, &own, sizeof own, true, enrol, &roster);
    qsort(roster.endpoints, (size_t)roster.count, sizeof *roster.endpoints, naturally);
    for (int i = 0; i < roster.count; i++)
        if (roster.endpoints[i].rank == team->rank)
            roster.own = i;
    return roster;
}

bool ht_on_one_host(const ht_endpoints *roster, int one, int other)
{
    return roster->endpoints[one].host.hash == roster->endpoints[other].host.hash;
}
