#include "worker/measure/test.h"

#include "worker/measure/benchmark.h"
#include "worker/measure/dry_run.h"
#include "worker/measure/sweep.h"
#include "worker/measure/warnings.h"
#include "worker/system/watchdog.h"

static ht_assignment own_assignment(const ht_test *test)
{
    return ht_plan_assignment(test->plan, test->launch->team->size, test->launch->team->rank);
}

/* `size` is NULL between points. */
static void tell_watchdog(const ht_test *test, const char *size)
{
    const ht_plan *plan = test->plan;
    const bool has_one_peer = !ht_plan_pattern(plan)->all_ranks && !plan->benchmark->for_all_hosts;
    char subject[128];
    snprintf(subject, sizeof subject, "%s%s%s", plan->test, size ? " at " : "", size ? size : "");
    ht_watchdog_subject(subject, has_one_peer ? own_assignment(test).peer : -1, test->launch->node.peer_host);
}

ht_status ht_run_plan(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                      ht_reporter *reporter, ht_error *error)
{
    ht_test test = {launch, plan, selection->kernel, reporter, .record = &test.described.record.as.test};
    test.driver = (ht_driver){
        .job = {.plan = plan, .team = launch->team, .kernel = selection->kernel},
        .engine = selection->engine,
        .clock_ns = launch->clock_ns,
    };
    if (launch->team->rank == 0)
        ht_metrics_of_test(&test.described, &launch->record.as.run, &test.driver.job);
    test.record->id = reporter->tests++;
    tell_watchdog(&test, NULL);

    ht_test_step *run = plan->benchmark->run;
    const ht_status status = run ? run(&test, error) : ht_test_run(&test, ht_sweep, error);
    ht_test_metrics_free(&test.described);
    return status;
}

ht_status ht_test_run(ht_test *test, ht_test_step *measure, ht_error *error)
{
    ht_driver *driver = &test->driver;
    ht_watchdog_phase("planning memory", 0);
    test->budget = ht_memory_budget_find(test->launch, driver->engine, &driver->job, test->plan);
    if (test->launch->options->dry_run)
        return ht_dry_run(test->launch, test->record, &test->budget, error);
    if (test->budget.region_bytes == 0)
        return measure(test, error);

    const ht_kernel *opened_for = driver->job.kernel;
    ht_status status = ht_driver_open(driver, test->budget.region_bytes, error);
    if (!status)
        status = measure(test, error);
    tell_watchdog(test, NULL);
    driver->job.kernel = opened_for;
    ht_driver_close(driver);
    return status;
}

void ht_test_announce(ht_test *test, const ht_transport *transport)
{
    const ht_memory_budget *budget = &test->budget;
    if (test->launch->team->rank != 0)
        return;
    ht_warn_of_set_up(test->reporter, test->launch, test->plan, transport);
    if (budget->region_bytes > 0 && budget->region_bytes < budget->largest_bytes)
        ht_report_warning(test->reporter, "no-room", "sizes that need over %s on each rank are skipped: %s",
                          ht_label_memory(budget->region_bytes).text, budget->limit.message);
    test->record->transport = transport->name;
    if (test->driver.job.window_offset > 0) /* the library chose it, as in the original's log */
        test->record->send_offset = test->record->recv_offset = HT_ABSENT;
    ht_report(test->reporter, &test->described.record);
}

ht_point ht_test_point(const ht_test *test, uint64_t bytes)
{
    const ht_plan *plan = test->plan;
    const ht_counts counts = ht_plan_counts(plan, bytes);
    ht_point point = {
        .bytes = bytes,
        .assignment = own_assignment(test),
        .kernel = test->kernel,
        .layout = ht_layout_of(plan, &test->launch->geometry, bytes),
        .sampling = {counts.iterations, counts.warmup, plan->time_ns, plan->precision_ppm,
                     .single_calls = ht_plan_pattern(plan)->collective, .for_tails = plan->tails},
        .warmup_window = counts.warmup_window,
        .tails = plan->tails,
        .checks_before = plan->verify != HT_VERIFY_OFF,
        .checks_after = plan->verify != HT_VERIFY_OFF,
    };
    const bool pulls = HT_OPS[plan->op].effect == HT_EFFECT_PULL;
    *(pulls ? &point.layout.send_at : &point.layout.recv_at) += test->driver.job.window_offset;
    return point;
}

void ht_test_configure(ht_test *test, const ht_point *point)
{
    tell_watchdog(test, ht_label_bytes(point->bytes).text);
    ht_watchdog_phase("set-up", 0);
    ht_driver_configure(&test->driver, point);
}
