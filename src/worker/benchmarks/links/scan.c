#include "worker/benchmarks/links/scan.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "worker/system/watchdog.h"

static const ht_team *team_of(const ht_scan *scan)
{
    return scan->probe.test->driver.job.team;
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

void ht_round_samples_free(ht_round_samples *samples)
{
    for (int turn = 0; turn < HT_TURNS; turn++)
        free(samples->turns[turn].times_ns);
}

/* An endpoint sends one way, and the earlier of a pair times its ping-pong too. */
typedef struct {
    int endpoint, partner; /* the partner is -1 on a rank that has none */
    ht_pair_metrics bandwidth, latency;
} sent;

static void store(void *context, int rank, const void *its)
{
    ht_scan *scan = context;
    const sent *pair = its;
    (void)rank;
    if (pair->partner >= 0)
        scan->metrics[HT_BANDWIDTH][pair->endpoint] = pair->bandwidth;
    if (pair->partner > pair->endpoint)
        scan->metrics[HT_LATENCY][pair->endpoint] = scan->metrics[HT_LATENCY][pair->partner] = pair->latency;
}

static void gather_round(ht_scan *scan, int round, const ht_round_samples *samples)
{
    const int own = scan->probe.endpoints->own;
    const int partner = own < 0 ? -1 : ht_schedule_partner(scan->probe.endpoints->count, round, own);
    const sent pair = {own, partner,
                       ht_turn_samples_metrics(&samples->turns[own < partner ? HT_TURN_UP : HT_TURN_DOWN]),
                       ht_turn_samples_metrics(&samples->turns[HT_TURN_LATENCY])};
    ht_team_visit(team_of(scan), &pair, sizeof pair, false, store, scan);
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

ht_status ht_scan_visit_round(ht_scan *scan, int round, ht_round_samples *samples, ht_error *error)
{
    for (int i = 0; i < HT_TURNS; i++) {
        const ht_turn turn = {scan->probe.endpoints->count, round, .downwards = i == HT_TURN_DOWN};
        const ht_metric metric = i == HT_TURN_LATENCY ? HT_LATENCY : HT_BANDWIDTH;
        const ht_status status = ht_probe_visit(&scan->probe, metric, &turn, &samples->turns[i], error);
        if (status)
            return status;
    }
    gather_round(scan, round, samples);

    const ht_plan *plan = scan->probe.test->plan;
    if (team_of(scan)->rank == 0 && samples->turns->visits == ht_probe_visits(plan)) {
        keep_round(scan, HT_BANDWIDTH, round);
        if (ht_links_options_of(plan)->max_latency_ns)
            keep_round(scan, HT_LATENCY, round);
    }
    return HT_OK;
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

    /* It is measured as in the scan, so that the two figures can be compared. */
    ht_probe *probe = &self->scan->probe;
    ht_turn_samples samples = {0};
    while (!self->status && samples.visits < ht_probe_visits(probe->test->plan))
        self->status = ht_probe_visit(probe, self->metric, turn, &samples, self->error);
    const double time_ns = probe->endpoints->own == turn->from ? ht_turn_samples_metrics(&samples).time_ns : 0;
    free(samples.times_ns);
    return self->status ? NAN : -log(ht_team_reduce(team, time_ns, HT_SUM));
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
