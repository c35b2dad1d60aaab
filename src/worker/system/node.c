#include "worker/system/node.h"

#include <stdio.h>

#include "common/base/random.h"
#include "common/environment/machine.h"

ht_short_host ht_own_host(const ht_team *team)
{
    ht_short_host own = {ht_hash_text(0, team->host), ""};
    snprintf(own.name, sizeof own.name, "%.*s", HT_SHORT_HOST_BYTES - 1, team->host);
    return own;
}

typedef struct {
    ht_node node;
    uint64_t own_hash;
    int own_rank, peer;
} search;

static void look_at(void *context, int rank, const void *its)
{
    const ht_short_host *host = its;
    search *self = context;
    const bool here = host->hash == self->own_hash;
    self->node.ranks += here;
    self->node.place += here && rank < self->own_rank;
    if (rank == self->peer) {
        self->node.has_peer = here;
        snprintf(self->node.peer_host, sizeof self->node.peer_host, "%s", host->name);
    }
}

ht_node ht_node_find(const ht_team *team, int peer)
{
    const ht_short_host own = ht_own_host(team);
    search self = {.own_hash = own.hash, .own_rank = team->rank, .peer = peer};
    ht_team_visit(team, &own, sizeof own, true, look_at, &self);
    return self.node;
}

typedef struct {
    uint64_t host;
    ht_cpus cpus;
} allowance;

typedef struct {
    allowance own;
    int own_rank, earlier; /* the lower ranks of this host that may use any of this one's CPUs */
} rivals;

static void count_rival(void *context, int rank, const void *its)
{
    const allowance *other = its;
    rivals *self = context;
    self->earlier +=
        rank < self->own_rank && other->host == self->own.host && ht_cpus_meet(&other->cpus, &self->own.cpus);
}

void ht_node_bind(const ht_team *team)
{
    rivals self = {{ht_own_host(team).hash, ht_cpus_allowed()}, .own_rank = team->rank};
    ht_team_visit(team, &self.own, sizeof self.own, true, count_rival, &self);
    const int cores = ht_cpus_cores(&self.own.cpus);
    if (cores > 1)
        ht_cpus_bind_to_core(&self.own.cpus, self.earlier % cores);
}
