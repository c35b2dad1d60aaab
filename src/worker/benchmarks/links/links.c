#include "worker/benchmarks/links/links.h"

#include <math.h>
#include <stdlib.h>

#include "worker/benchmarks/links/host_list.h"
#include "worker/benchmarks/links/stall.h"
#include "worker/benchmarks/links/verdict.h"
#include "worker/measure/dry_run.h"
#include "worker/measure/metrics.h"
#include "worker/measure/warnings.h"
#include "worker/system/watchdog.h"

typedef struct {
    const ht_launch *launch;
    const ht_plan *plan;
    ht_reporter *reporter;
    ht_team team; /* the launch's, with its calls made through rank 0 */
    ht_endpoints roster;
    ht_scan scan;
    /* On rank 0. */
    ht_test_metrics test;
    ht_verdict verdict;
} links;

static bool is_rank_0(const links *self)
{
    return self->launch->team->rank == 0;
}

static void describe(links *self)
{
    const ht_plan *plan = self->plan;
    ht_job job = self->scan.probe.driver.job;
    job.kernel = self->scan.probe.kernels[HT_BANDWIDTH];
    ht_metrics_of_test(&self->test, &self->launch->record.as.run, &job);

    ht_test_record *test = &self->test.record.as.test;
    test->id = self->reporter->tests++;
    test->pairs = self->roster.all_ranks ? "ranks" : "hosts";
    test->pair_count = HT_ABSENT;
    test->idle_ranks = (ht_list){NULL, 0};
    test->precision = NAN;
    test->endpoints = self->roster.count;
    test->rounds = ht_scan_rounds(self->roster.count, plan->quick);
    test->tolerance = (double)plan->tolerance_ppm / 1e6;
    test->min_mb_per_s = plan->min_bytes_per_s ? (double)plan->min_bytes_per_s / 1e6 : NAN;
    test->max_latency_ns = plan->max_latency_ns ? (double)plan->max_latency_ns : NAN;
}

static void report_pair(links *self, int from, int to)
{
    const ht_pair_metrics *figure = &self->scan.figures[HT_BANDWIDTH][from];
    const ht_layout *layout = &self->scan.probe.layouts[HT_BANDWIDTH];
    ht_record record = ht_skipped_point(&self->test.record.as.test, self->plan->sizes.bytes[0], NULL);
    ht_point_record *point = &record.as.point;
    point->from = ht_verdict_host(&self->verdict, from);
    point->to = ht_verdict_host(&self->verdict, to);
    point->from_rank = self->roster.endpoints[from].rank;
    point->to_rank = self->roster.endpoints[to].rank;
    point->time_ns = figure->time_ns;
    point->low_ns = figure->low_ns;
    point->high_ns = figure->high_ns;
    point->latency_ns = self->scan.figures[HT_LATENCY][from].time_ns;
    point->msgs_per_s = 1e9 / figure->time_ns;
    point->mb_per_s = point->msgs_per_s * (double)point->bytes / 1e6;
    point->samples = (int64_t)figure->samples;
    point->iterations = (int64_t)figure->iterations;
    point->window = (int64_t)layout->window;
    point->stride = (int64_t)layout->stride;
    point->verified = self->plan->verify == HT_VERIFY_OFF ? "unchecked" : "passed";
    point->outcome = "counted";
    ht_report(self->reporter, &record);
}

static ht_status run_rounds(links *self, ht_error *error)
{
    const ht_team *team = &self->team;
    const int count = self->roster.count, rounds = ht_scan_rounds(count, self->plan->quick);
    const uint64_t start = team->clock.now_ns();
    ht_status status = HT_OK;
    for (int index = 0; !status && index < rounds; index++) {
        const double left_s = (double)(team->clock.now_ns() - start) / 1e9 / fmax(index, 1) * (rounds - index);
        ht_progress_show(&self->reporter->progress, index ? "round %d of %d, %.0f s left" : "round %d of %d", index + 1,
                         rounds, ceil(left_s));
        const int round = ht_scan_round(count, self->plan->quick, index);
        status = ht_scan_run_round(&self->scan, round, error);

        ht_watchdog_phase("reporting", 0);
        for (int from = 0; !status && is_rank_0(self) && from < count; from++)
            if (ht_schedule_partner(count, round, from) >= 0)
                report_pair(self, from, ht_schedule_partner(count, round, from));
        if (!status)
            status = ht_team_agree(team, ht_reporter_status(self->reporter, error), error);
    }
    return status;
}

/* On rank 0, returns which endpoints have waited for their CPUs since `start`. The caller frees it. */
static bool *find_busy(links *self, ht_waiting_mark start)
{
    const ht_team *team = &self->team;
    bool *busy = ht_new((size_t)self->roster.count, sizeof *busy);
    if (team->simulated)
        return busy;
    const ht_waiting waiting = ht_waiting_since(team, start);
    const bool is_busy = waiting.own_share >= HT_BUSY_SHARE;
    bool *by_rank = ht_new((size_t)team->size, sizeof *by_rank);
    team->gather(team, 0, team->size, &is_busy, sizeof is_busy, by_rank);
    for (int i = 0; i < self->roster.count; i++)
        busy[i] = by_rank[self->roster.endpoints[i].rank];
    free(by_rank);
    if (is_rank_0(self))
        ht_warn_of_waiting(self->reporter, self->launch, &waiting);
    return busy;
}

/* Latency rises with every switch on the way, so it is only held against the limit that the user gives. */
static ht_rules rules_for(const ht_plan *plan, ht_metric metric, const bool *busy)
{
    if (metric == HT_LATENCY)
        return (ht_rules){INFINITY, ht_log_speed_of((double)plan->max_latency_ns), .busy = busy};
    const double floor = plan->min_bytes_per_s
                             ? ht_log_speed_of((double)plan->sizes.bytes[0] * 1e9 / (double)plan->min_bytes_per_s)
                             : -INFINITY;
    return (ht_rules){-log1p(-(double)plan->tolerance_ppm / 1e6), floor, .busy = busy};
}

static ht_status judge(links *self, ht_waiting_mark start, ht_error *error)
{
    bool *busy = find_busy(self, start);
    ht_diagnosis diagnosis;
    ht_status status = HT_OK;
    for (int metric = 0; metric < (self->plan->max_latency_ns ? HT_METRICS : 1); metric++) {
        const ht_rules rules = rules_for(self->plan, (ht_metric)metric, busy);
        for (int within_hosts = 0; !status && within_hosts <= self->roster.all_ranks; within_hosts++) {
            ht_progress_show(&self->reporter->progress, "retesting");
            status = ht_scan_diagnose(&self->scan, (ht_metric)metric, within_hosts, &rules, &diagnosis, error);
            if (!status && diagnosis.groups)
                ht_verdict_add(&self->verdict, &diagnosis, (ht_metric)metric, within_hosts);
            free(diagnosis.groups);
        }
    }
    free(busy);
    return status;
}

static ht_status open_and_scan(links *self, uint64_t region_bytes, ht_error *error)
{
    ht_driver *driver = &self->scan.probe.driver;
    ht_status status = ht_driver_open(driver, region_bytes, error);
    if (!status && is_rank_0(self)) {
        ht_warn_of_set_up(self->reporter, self->launch, self->plan, &(ht_transport){NULL, false});
        ht_report(self->reporter, &self->test.record);
    }
    const ht_waiting_mark start = ht_waiting_now();
    if (!status)
        status = run_rounds(self, error);
    if (!status)
        status = judge(self, start, error);
    ht_stall_end();
    if (status == HT_CORRUPT && is_rank_0(self))
        ht_verdict_add_corrupt(&self->verdict, self->scan.probe.corrupt_from, self->scan.probe.corrupt_to,
                               error->message);

    ht_watchdog_subject("links", -1, NULL);

    driver->job.kernel = self->scan.probe.kernels[HT_LATENCY];
    ht_driver_close(driver);
    return status ? status
                  : ht_team_agree(driver->job.team,
                                  is_rank_0(self) ? ht_verdict_conclude(&self->verdict, error) : HT_OK, error);
}

static ht_status plan_and_scan(links *self, ht_error *error)
{
    const ht_team *team = &self->team;
    ht_driver *driver = &self->scan.probe.driver;
    const ht_memory_budget budget = ht_memory_budget_find(self->launch, driver->engine, &driver->job, self->plan);
    if (self->plan->dry_run)
        return ht_dry_run(self->launch, &self->test.record.as.test, &budget, error);
    if (ht_memory_budget_skips(&budget, self->plan->sizes.bytes[0], error)) {
        ht_error_prefix(error, "the size cannot be measured: ");
        return HT_FAILED;
    }

    const bool has_list = is_rank_0(self) && self->plan->exclude_file;
    const ht_status status = ht_team_agree(
        team, has_list ? ht_host_list_check(self->plan->exclude_file, self->plan->output, error) : HT_OK, error);
    return status ? status : open_and_scan(self, budget.region_bytes, error);
}

ht_status ht_scan_links(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                        ht_reporter *reporter, ht_error *error)
{
    ht_watchdog_subject("links", -1, NULL);
    ht_watchdog_phase("set-up", 0);
    links self = {launch, plan, reporter, .team = *launch->team};
    ht_stall_watch(&self.team, plan, true);
    self.roster = ht_endpoints_gather(&self.team, &launch->node, plan->all_ranks);
    self.verdict = (ht_verdict){&self.roster, launch->placement.places, plan, .reporter = reporter};
    ht_probe_start(&self.scan.probe, &self.team, &self.roster, plan, &launch->geometry, selection);
    ht_scan_start(&self.scan);
    if (is_rank_0(&self))
        describe(&self);

    const ht_status status = plan_and_scan(&self, error);
    ht_stall_end();
    ht_verdict_free(&self.verdict);
    ht_test_metrics_free(&self.test);
    ht_scan_free(&self.scan);
    free(self.roster.endpoints);
    return status;
}
