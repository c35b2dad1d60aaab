/* Makes a test's points, and readies the engine for one. */
#include "worker/measure/benchmark.h"
#include "worker/system/watchdog.h"

ht_point ht_test_point(const ht_test *test, uint64_t bytes)
{
    const ht_plan *plan = test->plan;
    const ht_counts counts = ht_plan_counts(plan, bytes);
    ht_point point = {
        .bytes = bytes,
        .assignment = ht_plan_assignment(plan, test->launch->team->size, test->launch->team->rank),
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
    const bool is_shared_target = point->layout.origins > 1 && point->assignment.role == HT_ROLE_TARGET;
    const bool has_one_peer = !ht_plan_pattern(test->plan)->all_ranks && !is_shared_target;
    char subject[128];
    snprintf(subject, sizeof subject, "%s at %s", test->plan->test, ht_label_bytes(point->bytes).text);
    ht_watchdog_subject(subject, has_one_peer ? point->assignment.peer : -1, test->launch->node.peer_host);
    ht_watchdog_phase("set-up", 0);
    ht_driver_configure(&test->driver, point);
}
