/* Makes a test's points, and readies the engine for one. */
#include "common/base/random.h"
#include "worker/api/algorithms.h"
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
        .warmup_window = counts.warmup_window,
    };
    const bool pulls = HT_OPS[plan->op].effect == HT_EFFECT_PULL;
    *(pulls ? &point.layout.send_at : &point.layout.recv_at) += test->driver.job.window_offset;
    if (plan->benchmark->draw)
        plan->benchmark->draw(test, &point, 0);
    return point;
}

void ht_test_draw_buffers(ht_test *test, ht_point *point)
{
    if (test->plan->classic.name || point->layout.sets > 1)
        return;
    const uint64_t page = test->launch->geometry.page_bytes;
    const uint64_t places = (test->driver.job.region_bytes - point->layout.total_bytes) / page + 1;
    const uint64_t one = ht_random_next(&test->random) % places, other = ht_random_next(&test->random) % places;
    point->layout.send_at += ht_min(one, other) * page;
    point->layout.recv_at += ht_max(one, other) * page;
}

void ht_test_configure(ht_test *test, const ht_point *point)
{
    const bool is_shared_target = point->layout.origins > 1 && point->assignment.role == HT_ROLE_TARGET;
    const bool has_one_peer = !ht_plan_pattern(test->plan)->all_ranks && !is_shared_target;
    char subject[128];
    snprintf(subject, sizeof subject, "%s%s%.48s at %.24s", test->plan->test, point->algorithm ? " by " : "",
             point->algorithm ? point->algorithm->name : "", ht_label_bytes(point->bytes).text);
    ht_watchdog_subject(subject, has_one_peer ? point->assignment.peer : -1,
                        point->peer_host ? point->peer_host : test->launch->node.peer_host);
    ht_watchdog_phase("set-up", 0);
    ht_driver_configure(&test->driver, point);
}
