/* What the watchdog expects of an iteration that has not been timed yet. It allows four times that. */
#include "support/unit.h"
#include "worker/measure/time_estimate.h"

static const ht_kernel BULK = {0}, ELEMENTS = {.by_element = true};

static ht_job job_of(const ht_kernel *kernel, uint64_t bytes, int window, int peers)
{
    return (ht_job){.kernel = kernel, .payload_bytes = bytes, .window = window, .peer_count = peers};
}

static double expected_ns(const ht_job *last, double last_ns, ht_job next)
{
    ht_time_estimate estimate = {0};
    if (last)
        ht_time_estimate_update(&estimate, last, last_ns);
    return ht_expected_iteration_ns(&estimate, &next);
}

TEST(a_first_size_may_move_at_10_mb_per_s_or_take_20_us_an_element)
{
    assert_true(4 * expected_ns(NULL, 0, job_of(&BULK, 1000000, 10, 100)) >= 100e9);
    assert_true(4 * expected_ns(NULL, 0, job_of(&ELEMENTS, 8000000, 1, 0)) >= 20e9);
    assert_true(4 * expected_ns(NULL, 0, job_of(&BULK, 8, 1, 0)) < 0.1e9);
}

TEST(a_slow_size_is_scaled_up_by_the_bytes_and_never_down)
{
    const ht_job last = job_of(&BULK, HT_MIB, 4, 0), elements = job_of(&ELEMENTS, 8, 1, 0);
    assert_real_equal(expected_ns(&last, 7e9, job_of(&BULK, 4 * HT_MIB, 2, 0)), 14e9);
    assert_real_equal(expected_ns(&last, 7e9, job_of(&BULK, 8, 4, 0)), 7e9);
    assert_real_equal(expected_ns(&elements, 1e6, job_of(&ELEMENTS, 8000, 1, 0)), 1e9);
}

TEST(a_small_messages_latency_is_not_multiplied_by_a_large_ones_bytes)
{
    const ht_job last = job_of(&BULK, 1, 1, 0);
    assert_true(expected_ns(&last, 100e3, job_of(&BULK, HT_MIB, 1, 0)) < 0.1e9);
}

TEST(on_any_network_of_10_mb_per_s_or_more_the_next_size_is_in_time)
{
    for (int round = 0; round < 5000; round++) {
        const double latency_ns = (double)random_magnitude(22), byte_ns = (double)(1 + random_below(10000)) / 100;
        const ht_job last = job_of(&BULK, random_magnitude(34), 1 + (int)random_magnitude(8), 0);
        const ht_job next = job_of(&BULK, random_magnitude(34), last.window, 0);
        const double last_ns = last.window * (latency_ns + byte_ns * (double)last.payload_bytes);
        const double next_ns = next.window * (latency_ns + byte_ns * (double)next.payload_bytes);
        /* With a timeout of one second. */
        assert_true(next_ns <= 1e9 + 4 * expected_ns(&last, last_ns, next));
    }
}
