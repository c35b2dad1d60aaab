#include "worker/measure/link_share.h"

#include <math.h>
#include <stdlib.h>

#include "worker/measure/benchmark.h"

/* With less, the bytes of other programs could be taken for the test's. */
#define MIN_PAIR_BYTES 1e6
/* Some drivers bring their counters up to date only now and then. */
#define MIN_COUNTED 0.5

typedef struct {
    int origins, targets;
} host_load;

/* On rank 0, while the hosts report. */
typedef struct {
    ht_link_share *share;
    host_load *loads; /* by host; cleared once the host has reported */
    bool is_known;
    double pair_mb_per_s; /* the least that any host has for each of its pairs */
} search;

static ht_counters *read_counters(const ht_adapters *adapters)
{
    ht_counters *counters = ht_new(adapters->count, sizeof *counters);
    for (size_t i = 0; i < adapters->count; i++)
        counters[i] = ht_counters_read(HT_SYSFS, &adapters->items[i]);
    return counters;
}

void ht_link_share_open(ht_link_share *self, const ht_test *test, const char *transport)
{
    const ht_launch *launch = test->launch;
    const ht_plan *plan = test->plan;
    *self = (ht_link_share){.best = ht_record_blank(HT_RECORD_POINT).as.point.link_share};
    const bool spans_hosts = launch->node.ranks > 0 && launch->node.ranks < launch->team->size;
    if (!plan->benchmark->shows_link_share || plan->classic.name || plan->part_of || launch->team->simulated ||
        !spans_hosts)
        return;
    self->test = test;
    self->over_tcp = ht_text_is(transport, "tcp");
    if (launch->node.place == 0)
        self->adapters = ht_adapters_read(HT_SYSFS);
    self->before = read_counters(&self->adapters);
}

void ht_link_share_close(ht_link_share *self)
{
    free(self->adapters.items);
    free(self->before);
}

/* False if a pair is within one host. */
static bool count_pairs(const ht_test *test, host_load *loads)
{
    const size_t *host_of = test->launch->placement.host_of;
    const int ranks = test->launch->team->size;
    for (int rank = 0; rank < ranks; rank++) {
        const ht_assignment its = ht_pairs_assignment(&test->plan->pairs, ranks, rank);
        if (its.role != HT_ROLE_ORIGIN)
            continue;
        if (host_of[rank] == host_of[its.peer])
            return false;
        loads[host_of[rank]].origins++;
        loads[host_of[its.peer]].targets++;
    }
    return true;
}

/* A host's first rank comes first. Pairs that go opposite ways do not share a link. */
static void visit_host(void *context, int rank, const void *its)
{
    search *self = context;
    const ht_test *test = self->share->test;
    const ht_carriers *carriers = its;
    const size_t host = test->launch->placement.host_of[rank];
    const host_load load = self->loads[host];
    self->loads[host] = (host_load){0};
    const int pairs = ht_plan_pattern(test->plan)->symmetric ? load.origins + load.targets
                      : load.origins > load.targets          ? load.origins
                                                             : load.targets;
    if (pairs == 0)
        return;
    self->is_known &= carriers->limit_mb_per_s > 0 && carriers->bytes >= MIN_COUNTED * pairs * self->share->pair_bytes;
    if (carriers->limit_mb_per_s / pairs < self->pair_mb_per_s) {
        self->pair_mb_per_s = carriers->limit_mb_per_s / pairs;
        self->share->slowest = *carriers;
        self->share->best.host = test->launch->placement.hosts.items[host];
        self->share->best.pairs = pairs;
    }
}

/* A sample is the time of the slowest pair, so the host with the least for each of its pairs limits them all. */
static void conclude(ht_link_share *self, ht_point_record *point)
{
    const ht_test *test = self->test;
    const ht_team *team = test->launch->team;
    team->barrier(team);
    ht_counters *after = read_counters(&self->adapters);
    const ht_carriers mine = ht_carriers_find(&self->adapters, self->before, after, self->over_tcp);
    free(after);

    search found = {self, ht_new(test->launch->placement.hosts.count, sizeof *found.loads), .pair_mb_per_s = INFINITY};
    found.is_known = team->rank == 0 && self->pair_bytes >= MIN_PAIR_BYTES && count_pairs(test, found.loads);
    ht_team_visit(team, &mine, sizeof mine, false, visit_host, &found);
    free(found.loads);
    if (!found.is_known)
        return;
    self->best.limit_mb_per_s = found.pair_mb_per_s * (double)test->record->messages;
    self->best.adapter = self->slowest.names;
    self->best.limited_by = self->slowest.limited_by;
    if (ht_share_is_possible(&self->best))
        point->link_share = self->best;
}

void ht_link_share_add(ht_link_share *self, ht_point_record *point, bool is_last)
{
    if (!self->test)
        return;
    if (point->mb_per_s > 0)
        self->pair_bytes += (double)point->iterations * (double)point->window * (double)point->bytes;
    ht_share_take_best(&self->best, point);
    if (is_last)
        conclude(self, point);
}
