#include "worker/system/node.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "common/base/random.h"
#include "common/base/units.h"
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

static void count_if_here(void *context, int rank, const void *its)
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
    ht_team_visit(team, &own, sizeof own, true, count_if_here, &self);
    return self.node;
}

typedef struct {
    uint64_t host;
    ht_cpus cpus;
} cpus_on_host;

typedef struct {
    cpus_on_host own;
    int own_rank, earlier; /* the lower ranks of this host that may use any of this one's CPUs */
} sharers;

static void count_sharer(void *context, int rank, const void *its)
{
    const cpus_on_host *other = its;
    sharers *self = context;
    self->earlier +=
        rank < self->own_rank && other->host == self->own.host && ht_cpus_meet(&other->cpus, &self->own.cpus);
}

bool ht_node_bind(const ht_team *team, int cores)
{
    sharers self = {{ht_own_host(team).hash, ht_cpus_allowed()}, .own_rank = team->rank};
    ht_team_visit(team, &self.own, sizeof self.own, true, count_sharer, &self);
    const int64_t first = (int64_t)self.earlier * cores, all = ht_cpus_cores(&self.own.cpus);
    if (all > cores)
        ht_cpus_bind_to_cores(&self.own.cpus, (int)(first % all), cores);
    return ht_team_reduce(team, first + cores <= all, HT_MIN) > 0;
}

static void print_process(void *context, int rank, const void *its)
{
    (void)context;
    fprintf(stderr, "halftrip: rank %d is %s\n", rank, (const char *)its);
}

void ht_await_debugger(const ht_team *team, uint64_t wait_ns)
{
    /* Under Yama, a debugger may otherwise attach only to its own children. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    char own[HT_HOST_BYTES + 32] = "";
    snprintf(own, sizeof own, "pid %ld on %s", (long)getpid(), team->host);
    ht_team_visit(team, own, sizeof own, false, print_process, NULL);
    if (team->rank == 0)
        fprintf(stderr, "halftrip: waiting %s for a debugger\n", ht_label_value(wait_ns, HT_UNIT_NS).text);

    struct timespec left = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
