#include "worker/measure/sweep.h"

#include <math.h>

#include "worker/measure/dry_run.h"
#include "worker/measure/metrics.h"
#include "worker/measure/shuffle.h"
#include "worker/measure/warnings.h"
#include "worker/system/watchdog.h"

typedef struct {
    const ht_launch *launch;
    const ht_plan *plan;
    ht_plan sized; /* the plan, with the counts of the present size */
    ht_sweep_sequel *sequel;
    ht_reporter *reporter;
    ht_driver driver;
    ht_memory_budget budget;
    ht_shuffle *shuffle; /* or NULL */
    ht_test_metrics test;
} sweep;

static void report_corruption(sweep *self, uint64_t bytes, const ht_error *error)
{
    ht_record point = ht_skipped_point(&self->test.record.as.test, bytes, "data arrived wrong");
    point.as.point.verified = "failed";
    ht_report(self->reporter, &point);
    ht_report_finding(self->reporter, "corrupt-data", error->message);
}

static void report_point(sweep *self, ht_timing *timing)
{
    ht_point_metrics point;
    ht_metrics_of_point(&point, &self->test.record.as.test, &self->driver.job, timing);
    ht_report(self->reporter, &point.record);
    ht_warn_of_point(self->reporter, self->launch, &point.record.as.point,
                     timing->sampler.total_ns / (double)timing->sampler.count);
}

static ht_assignment own_assignment(const sweep *self)
{
    return ht_plan_assignment(self->plan, self->launch->team->size, self->launch->team->rank);
}

/* `size` is NULL between sizes. */
static void tell_watchdog(const sweep *self, const char *size)
{
    char subject[128];
    snprintf(subject, sizeof subject, "%s%s%s", HT_TESTS[self->plan->test].name, size ? " at " : "", size ? size : "");
    ht_watchdog_subject(subject, ht_plan_pattern(self->plan)->all_ranks ? -1 : own_assignment(self).peer,
                        self->launch->node.peer_host);
}

static ht_status measure_size(sweep *self, size_t index, bool last, ht_error *error)
{
    const uint64_t bytes = self->plan->sizes.bytes[index];
    ht_layout layout = ht_layout_of(self->plan, &self->launch->geometry, bytes);
    const bool pulls = HT_OPS[self->plan->op].effect == HT_EFFECT_PULL;
    *(pulls ? &layout.send_at : &layout.recv_at) += self->driver.job.window_offset;
    const ht_counts counts = ht_plan_counts(self->plan, bytes);
    ht_plan_set_counts(&self->sized, &counts);
    if (self->shuffle)
        ht_shuffle_prepare(self->shuffle, index, &self->sized);
    tell_watchdog(self, ht_label_bytes(bytes).text);
    ht_watchdog_phase("set-up", 0);
    ht_driver_configure(&self->driver, own_assignment(self), bytes, &layout);

    ht_timing timing;
    const ht_status status = ht_time_size(&self->driver, self->launch->clock_ns, &timing, error);
    ht_watchdog_phase("reporting", 0);
    if (!status && self->shuffle) {
        ht_shuffle_record(self->shuffle, index, self->launch->team, &timing.sampler);
        timing.over_ranks = (ht_spread_record){NAN, NAN, NAN}; /* it would be of the last visit alone */
    }
    if (status == HT_CORRUPT)
        report_corruption(self, bytes, error);
    else if (last && self->launch->team->rank == 0)
        report_point(self, &timing);
    ht_timing_free(&timing);
    return status;
}

/* With one small message in the first slot of the first size that runs. */
static ht_transport observe_transport(sweep *self)
{
    const uint64_t *bytes = self->plan->sizes.bytes;
    for (ht_error reason; ht_memory_budget_skips(&self->budget, *bytes, &reason);)
        bytes++;
    ht_layout layout = ht_layout_of(self->plan, &self->launch->geometry, *bytes);
    layout.window = layout.slots = 1;

    tell_watchdog(self, ht_label_bytes(ht_min(*bytes, HT_ELEMENT_BYTES)).text);
    ht_watchdog_phase("first contact", 0);
    ht_driver_configure(&self->driver, own_assignment(self), ht_min(*bytes, HT_ELEMENT_BYTES), &layout);
    return ht_observe_transport(&self->driver, &self->launch->node);
}

static void announce(sweep *self, const ht_transport *transport)
{
    if (self->launch->team->rank != 0)
        return;
    ht_warn_of_set_up(self->reporter, self->launch, self->plan, transport);
    if (self->budget.region_bytes > 0 && self->budget.region_bytes < self->budget.largest_bytes)
        ht_report_warning(self->reporter, "no-room", "sizes that need over %s on each rank are skipped: %s",
                          ht_label_memory(self->budget.region_bytes).text, self->budget.limit.message);
    self->test.record.as.test.transport = transport->name;
    if (self->driver.job.window_offset > 0) /* the library chose it, as in the original's log */
        self->test.record.as.test.send_offset = self->test.record.as.test.recv_offset = HT_ABSENT;
    ht_report(self->reporter, &self->test.record);
}

static ht_status visit_sizes(sweep *self, ht_error *error)
{
    const ht_sizes *sizes = &self->plan->sizes;
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < sizes->count; i++) {
        ht_error reason;
        if (ht_memory_budget_skips(&self->budget, sizes->bytes[i], &reason)) {
            const ht_record point = ht_skipped_point(&self->test.record.as.test, sizes->bytes[i], reason.message);
            ht_report(self->reporter, &point);
            continue;
        }
        ht_progress_show(&self->reporter->progress, "%10s  measuring, %zu of %zu", ht_label_bytes(sizes->bytes[i]).text,
                         i + 1, sizes->count);
        status = measure_size(self, i, true, error);
        if (!status)
            status = ht_team_agree(self->launch->team, ht_reporter_status(self->reporter, error), error);
    }
    return status;
}

static ht_status visit_shuffled(sweep *self, ht_error *error)
{
    const ht_sizes *sizes = &self->plan->sizes;
    ht_status status = HT_OK;
    for (size_t index = 0, visit = 0; !status && ht_shuffle_next(self->shuffle, &index); visit++) {
        ht_error reason;
        ht_progress_show(&self->reporter->progress, "round %zu of %d", visit / sizes->count + 1, HT_SHUFFLE_VISITS + 1);
        if (!ht_memory_budget_skips(&self->budget, sizes->bytes[index], &reason))
            status = measure_size(self, index, false, error);
    }
    return status;
}

static ht_status visit_and_watch(sweep *self, ht_error *error)
{
    const ht_team *team = self->launch->team;
    const ht_waiting_mark start = ht_waiting_now();
    ht_status status = self->shuffle ? visit_shuffled(self, error) : HT_OK;
    if (!status)
        status = visit_sizes(self, error);
    if (status || team->simulated)
        return status;
    const ht_waiting waiting = ht_waiting_since(team, start);
    if (team->rank == 0)
        ht_warn_of_waiting(self->reporter, self->launch, &waiting);
    return HT_OK;
}

static ht_status skip_all(sweep *self, ht_error *error)
{
    announce(self, &(ht_transport){NULL, false});
    const ht_status status = visit_sizes(self, error);
    if (self->plan->may_be_refused && self->budget.largest_bytes == 0)
        return status;
    ht_memory_budget_skips(&self->budget, self->plan->sizes.bytes[0], error);
    ht_error_prefix(error, "no size could be measured. At %s: ", ht_label_bytes(self->plan->sizes.bytes[0]).text);
    return HT_FAILED;
}

static ht_status open_and_visit(sweep *self, ht_error *error)
{
    ht_status status = ht_driver_open(&self->driver, self->budget.region_bytes, error);
    if (!status) {
        const ht_transport transport =
            self->launch->team->simulated ? (ht_transport){NULL, false} : observe_transport(self);
        announce(self, &transport);
        status = visit_and_watch(self, error);
    }
    tell_watchdog(self, NULL);
    if (!status && self->sequel)
        status = self->sequel(
            &(ht_open_sweep){&self->driver, &self->budget, &self->test.record.as.test, self->reporter}, error);
    ht_driver_close(&self->driver);
    return status;
}

static ht_status plan_and_run(sweep *self, ht_error *error)
{
    tell_watchdog(self, NULL);
    ht_watchdog_phase("planning memory", 0);
    self->budget = ht_memory_budget_find(self->launch, self->driver.engine, &self->driver.job, self->plan);
    if (self->plan->dry_run)
        return ht_dry_run(self->launch, &self->test.record.as.test, &self->budget, error);
    return self->budget.region_bytes > 0 ? open_and_visit(self, error) : skip_all(self, error);
}

ht_status ht_sweep(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection, ht_sweep_sequel *sequel,
                   ht_reporter *reporter, ht_error *error)
{
    sweep self = {
        .launch = launch,
        .plan = plan,
        .sized = *plan,
        .sequel = sequel,
        .shuffle = plan->shuffle ? ht_shuffle_new(plan) : NULL,
        .reporter = reporter,
        .driver = {.engine = selection->engine,
                   .job = {.plan = &self.sized, .team = launch->team, .kernel = selection->kernel}},
    };
    if (launch->team->rank == 0)
        ht_metrics_of_test(&self.test, &launch->record.as.run, &self.driver.job);
    self.test.record.as.test.id = reporter->tests++;
    const ht_status status = plan_and_run(&self, error);
    ht_test_metrics_free(&self.test);
    ht_driver_free(&self.driver);
    ht_shuffle_free(self.shuffle);
    return status;
}
