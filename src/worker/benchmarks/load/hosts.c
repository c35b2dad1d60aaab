#include "worker/benchmarks/load/hosts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/random.h"

typedef struct {
    ht_short_host host;
    int place;
} rank_place;

static void add_if_in_place(void *context, int rank, const void *its)
{
    ht_hosts *hosts = context;
    const rank_place *other = its;
    if (other->place == hosts->place)
        hosts->items[hosts->count++] = (ht_host_row){other->host, rank};
}

/* Names that are cut short may be equal, and every place must still have the hosts in one order. */
static int by_host_then_rank(const void *left, const void *right)
{
    const ht_host_row *a = left, *b = right;
    const int by_name = strverscmp(a->host.name, b->host.name);
    if (by_name || a->host.hash == b->host.hash)
        return by_name ? by_name : a->rank - b->rank;
    return a->host.hash < b->host.hash ? -1 : 1;
}

ht_hosts ht_hosts_gather(const ht_launch *launch)
{
    const ht_team *team = launch->team;
    const bool is_alone = launch->node.ranks == team->size;
    ht_hosts hosts = {.place = is_alone ? 0 : launch->node.place, .places = is_alone ? 1 : launch->node.ranks};
    hosts.items = ht_new((size_t)(team->size / hosts.places), sizeof *hosts.items);
    const rank_place own = {ht_own_host(team), hosts.place};
    ht_team_visit(team, &own, sizeof own, true, add_if_in_place, &hosts);
    qsort(hosts.items, hosts.count, sizeof *hosts.items, by_host_then_rank);
    for (size_t i = 0; i < hosts.count; i++)
        if (hosts.items[i].rank == team->rank)
            hosts.own = i;
    hosts.of_rank_0 = hosts.own;
    team->broadcast(team, &hosts.of_rank_0, sizeof hosts.of_rank_0, 0);
    return hosts;
}

ht_status ht_hosts_count(const ht_team *team, const char *test, size_t *count, ht_error *error)
{
    const int here = ht_node_find(team, -1).ranks;
    const int fewest = (int)ht_team_reduce(team, here, HT_MIN), most = (int)ht_team_reduce(team, here, HT_MAX);
    *count = (size_t)(most == team->size ? most : team->size / most);
    if (fewest == most)
        return HT_OK;
    return ht_fail(error, HT_USAGE,
                   "%s needs the same number of ranks on every host, and this job has from %d to %d\n"
                   "  start one rank on each host, or a multiple of that",
                   test, fewest, most);
}

uint64_t ht_hosts_seed(const ht_launch *launch, const ht_plan *plan)
{
    uint64_t seed = ht_mix(plan->seed);
    if (plan->pool && launch->team->rank == 0)
        seed = ht_hash_text(ht_hash(seed, (uint64_t)getpid()), launch->started);
    launch->team->broadcast(launch->team, &seed, sizeof seed, 0);
    return seed;
}

size_t *ht_shuffled(size_t count, uint64_t seed)
{
    size_t *items = ht_new(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = i;
    ht_shuffle(items, count, &seed);
    return items;
}
