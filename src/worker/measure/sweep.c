#include "worker/measure/sweep.h"

#include <stdlib.h>

#include "worker/measure/announce.h"
#include "worker/measure/benchmark.h"
#include "worker/measure/rounds.h"
#include "worker/measure/warnings.h"
#include "worker/system/watchdog.h"

ht_status ht_measure_point(ht_test *test, const ht_point *point, ht_point_metrics *metrics, ht_error *error)
{
    const ht_team *team = test->launch->team;
    ht_test_configure(test, point);
    const ht_status status = ht_visit(&test->driver, point, &metrics->timing, error);
    ht_watchdog_phase("reporting", 0);
    if (!status && point->visits)
        ht_visits_add(point->visits, team, test->plan, &metrics->timing);
    if (!status && team->rank == 0)
        ht_metrics_of_point(metrics, test->record, &test->driver.job);
    return status;
}

static void report_corruption(ht_test *test, uint64_t bytes, const ht_error *error)
{
    ht_record point = ht_skipped_point(test->record, bytes, "data arrived wrong");
    point.as.point.verified = "failed";
    ht_report(test->reporter, &point);
    ht_report_finding(test->reporter, "corrupt-data", error->message);
}

/* `visits` is NULL where this is the size's only one. */
static ht_status measure_size(ht_test *test, uint64_t bytes, ht_visits *visits, bool is_last_visit, ht_error *error)
{
    ht_point point = ht_test_point(test, bytes);
    if (visits)
        ht_visits_prepare(visits, &point);

    ht_point_metrics metrics = {0};
    ht_point_measurer *measure = test->plan->benchmark->measure_point;
    const ht_status status = (measure ? measure : ht_measure_point)(test, &point, &metrics, error);
    if (status) {
        report_corruption(test, bytes, error);
    } else if (is_last_visit && test->launch->team->rank == 0) {
        const ht_sampler *sampler = &metrics.timing.sampler;
        ht_report(test->reporter, &metrics.record);
        ht_warn_of_point(test->reporter, test->launch, &metrics.record.as.point,
                         sampler->total_ns / (double)sampler->count);
    }
    ht_timing_free(&metrics.timing);
    return status;
}

/* All rounds but the last, which goes through the sizes in order and reports them. */
static ht_status run_shuffled_rounds(ht_test *test, ht_visits *visits, ht_error *error)
{
    const ht_sizes *sizes = &test->plan->sizes;
    ht_rounds rounds = ht_rounds_of(sizes->count, test->plan->seed);
    ht_status status = HT_OK;
    for (size_t i = 0; !status && ht_rounds_next(&rounds, &i);) {
        ht_error reason;
        ht_progress_show(&test->reporter->progress, "round %zu of %d", rounds.round + 1, HT_VISITS + 1);
        if (!ht_memory_budget_skips(&test->budget, sizes->bytes[i], &reason))
            status = measure_size(test, sizes->bytes[i], &visits[i], false, error);
    }
    free(rounds.order);
    return status;
}

static ht_status run_last_round(ht_test *test, ht_visits *visits, ht_error *error)
{
    const ht_sizes *sizes = &test->plan->sizes;
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < sizes->count; i++) {
        ht_error reason;
        if (ht_memory_budget_skips(&test->budget, sizes->bytes[i], &reason)) {
            const ht_record point = ht_skipped_point(test->record, sizes->bytes[i], reason.message);
            ht_report(test->reporter, &point);
            continue;
        }
        ht_progress_show(&test->reporter->progress, "%10s  measuring, %zu of %zu", ht_label_bytes(sizes->bytes[i]).text,
                         i + 1, sizes->count);
        status = measure_size(test, sizes->bytes[i], visits ? &visits[i] : NULL, true, error);
        if (!status)
            status = ht_team_agree(test->launch->team, ht_reporter_status(test->reporter, error), error);
    }
    return status;
}

/* With one small message in the first slot of the first size that runs. */
static ht_transport observe_transport(ht_test *test)
{
    if (test->launch->team->simulated || test->budget.region_bytes == 0)
        return (ht_transport){NULL, false};
    const uint64_t *bytes = test->plan->sizes.bytes;
    for (ht_error reason; ht_memory_budget_skips(&test->budget, *bytes, &reason);)
        bytes++;
    ht_point point = ht_test_point(test, *bytes);
    point.bytes = ht_min(point.bytes, HT_ELEMENT_BYTES);
    point.layout.window = point.layout.slots = 1;
    ht_test_configure(test, &point);
    ht_watchdog_phase("first contact", 0);
    return ht_observe_transport(&test->driver, &test->launch->node);
}

static ht_status refuse_sizes(const ht_test *test, ht_error *error)
{
    const uint64_t first = test->plan->sizes.bytes[0];
    if (test->plan->classic.may_be_refused && test->budget.largest_bytes == 0)
        return HT_OK;
    ht_memory_budget_skips(&test->budget, first, error);
    ht_error_prefix(error, "no size could be measured. At %s: ", ht_label_bytes(first).text);
    return HT_FAILED;
}

ht_status ht_sweep(ht_test *test, ht_error *error)
{
    const ht_team *team = test->launch->team;
    const ht_transport transport = observe_transport(test);
    ht_announce(test, &transport);

    const ht_waiting_mark start = ht_waiting_now();
    ht_visits *visits = test->plan->shuffle ? ht_new(test->plan->sizes.count, sizeof *visits) : NULL;
    ht_status status = visits ? run_shuffled_rounds(test, visits, error) : HT_OK;
    if (!status)
        status = run_last_round(test, visits, error);
    free(visits);
    if (!status && test->budget.region_bytes == 0)
        return refuse_sizes(test, error);
    if (status || team->simulated)
        return status;

    const ht_waiting waiting = ht_waiting_since(team, start);
    if (team->rank == 0)
        ht_warn_of_waiting(test->reporter, test->launch, &waiting);
    return HT_OK;
}
