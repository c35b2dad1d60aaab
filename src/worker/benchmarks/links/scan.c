#include "worker/benchmarks/links/scan.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "worker/system/watchdog.h"

static const ht_team *team_of(const ht_scan *scan)
{
    return scan->probe.driver->job.team;
}

void ht_scan_start(ht_scan *scan)
{
    for (int metric = 0; team_of(scan)->rank == 0 && metric < HT_METRICS; metric++)
        scan->metrics[metric] = ht_new((size_t)scan->probe.endpoints->count, sizeof *scan->metrics[metric]);
}

void ht_scan_free(ht_scan *scan)
{
    for (int metric = 0; metric < HT_METRICS; metric++) {
        free(scan->metrics[metric]);
        free(scan->pairs[metric][false].items);
        free(scan->pairs[metric][true].items);
    }
}

typedef struct {
    int endpoint; /* -1 on a rank that has not sent */
    int also_for; /* its partner, where one result serves both directions; or else itself */
    ht_pair_metrics measured;
} sent;

static void store(void *metrics, int rank, const void *its)
{
    const sent *pair = its;
    (void)rank;
    if (pair->endpoint >= 0)
        ((ht_pair_metrics *)metrics)[pair->endpoint] = ((ht_pair_metrics *)metrics)[pair->also_for] = pair->measured;
}

/* Bandwidth is measured towards the later endpoint of each pair, and then back; one ping-pong serves both directions.
 */
static ht_status measure_round(ht_scan *scan, ht_metric metric, int round, ht_error *error)
{
    const ht_endpoints *endpoints = scan->probe.endpoints;
    sent own = {.endpoint = -1};
    for (int downwards = 0; downwards < (metric == HT_BANDWIDTH ? 2 : 1); downwards++) {
        const ht_turn turn = {endpoints->count, round, .downwards = downwards};
        ht_pair_metrics measured;
        const ht_status status = ht_probe_pairs(&scan->probe, metric, &turn, &measured, error);
        if (status)
            return status;
        if (ht_turn_sends(&turn, endpoints->own))
            own = (sent){endpoints->own, metric == HT_LATENCY ? ht_turn_partner(&turn, endpoints->own) : endpoints->own,
                         measured};
    }
    ht_team_visit(team_of(scan), &own, sizeof own, false, store, scan->metrics[metric]);
    return HT_OK;
}

static void keep_round(ht_scan *scan, ht_metric metric, int round)
{
    const ht_endpoints *endpoints = scan->probe.endpoints;
    const ht_pair_metrics *metrics = scan->metrics[metric];
    for (int from = 0; from < endpoints->count; from++) {
        const int to = ht_schedule_partner(endpoints->count, round, from);
        if (to >= 0)
            ht_pair_list_add(&scan->pairs[metric][ht_on_one_host(endpoints, from, to)],
                             (ht_pair){from, to, (float)-log(metrics[from].time_ns), (float)-log(metrics[to].time_ns),
                                       (float)metrics[from].noise});
    }
}

ht_status ht_scan_run_round(ht_scan *scan, int round, ht_error *error)
{
    ht_status status = HT_OK;
    for (ht_metric metric = 0; !status && metric < HT_METRICS; metric++) {
        status = measure_round(scan, metric, round, error);
        const bool is_judged =
            metric == HT_BANDWIDTH || ht_links_options_of(scan->probe.driver->job.plan)->max_latency_ns;
        if (!status && is_judged && team_of(scan)->rank == 0)
            keep_round(scan, metric, round);
    }
    return status;
}

typedef struct {
    ht_scan *scan;
    ht_metric metric;
    bool within_hosts;
    ht_status status;
    ht_error *error;
} retests;

/* Rank 0 broadcasts each turn that its diagnosis wants, and at last one of no endpoints. All ranks run them. */
static double run_turn(retests *self, ht_turn *turn)
{
    const ht_team *team = team_of(self->scan);
    if (self->status)
        return NAN;
    team->broadcast(team, turn, sizeof *turn, 0);
    if (turn->endpoints == 0)
        return NAN;

    ht_pair_metrics measured;
    self->status = ht_probe_pairs(&self->scan->probe, self->metric, turn, &measured, self->error);
    const bool is_sender = self->scan->probe.endpoints->own == turn->from;
    return self->status ? NAN : -log(ht_team_reduce(team, is_sender ? measured.time_ns : 0, HT_SUM));
}

static double retest_alone(void *context, int from, int to)
{
    const int count = ((const retests *)context)->scan->probe.endpoints->count;
    return run_turn(context, &(ht_turn){count, HT_NO_ROUND, from, to, from > to});
}

static double retest_in_round(void *context, int from, int to)
{
    const int count = ((const retests *)context)->scan->probe.endpoints->count;
    return run_turn(context, &(ht_turn){count, ht_schedule_round_of(count, from, to), from, to, from > to});
}

static bool in_set(void *context, int from, int to)
{
    const retests *self = context;
    return ht_on_one_host(self->scan->probe.endpoints, from, to) == self->within_hosts;
}

ht_status ht_scan_diagnose(ht_scan *scan, ht_metric metric, bool within_hosts, const ht_rules *rules,
                           ht_diagnosis *diagnosis, ht_error *error)
{
    retests self = {scan, metric, within_hosts, HT_OK, error};
    const ht_pair_set set = {&scan->pairs[metric][within_hosts], scan->probe.endpoints->count, metric == HT_LATENCY,
                             within_hosts};
    ht_watchdog_phase("diagnosis", 0);
    diagnosis->groups = NULL;
    if (set.pairs->count > 0)
        ht_diagnose(&set, rules, &(ht_retester){&self, in_set, retest_alone, retest_in_round}, diagnosis);

    ht_turn next = {0};
    do
        run_turn(&self, &next);
    while (!self.status && next.endpoints > 0);
    return self.status;
}
