/* How a plan's time or count is shared among rounds. */
#include "support/unit.h"
#include "worker/measure/rounds.h"

TEST(there_is_a_round_for_each_400_us_but_six_at_least_and_72_at_most)
{
    assert_int_equal(ht_rounds_of(plan_of("--time 8ms")), 20);
    assert_int_equal(ht_rounds_of(plan_of("--time 1ms")), 6);
    assert_int_equal(ht_rounds_of(plan_of("--time 1min")), 72);
}

TEST(a_launch_that_is_pooled_needs_only_three_rounds)
{
    assert_int_equal(ht_rounds_of(plan_of("--time 1ms --pool abc")), 3);
}

TEST(a_stand_in_has_one_round_whose_batches_give_an_interval)
{
    ht_plan *plan = plan_of("--time 8ms");
    plan->classic.name = "osu_latency";
    assert_int_equal(ht_rounds_of(plan), 1);
    assert_int_equal(ht_rounds_sampling(plan, 8, 0, 0).min_batches, 6);
    plan->counts.iterations = 1000;
    assert_int_equal(ht_rounds_sampling(plan, 8, 0, 0).iterations, 1000);
    assert_int_equal(ht_rounds_sampling(plan, 8, 0, 0).min_batches, 8);
}

TEST(a_fixed_count_has_eight_rounds_and_more_while_each_keeps_128_iterations)
{
    const unsigned cases[][2] = {{1, 1}, {7, 7}, {9, 8}, {1000, 8}, {1280, 10}, {1000000, 24}};
    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_int_equal(ht_rounds_of(plan_of("--iterations %u", cases[i][0])), cases[i][1]);
}

TEST(the_visits_share_a_fixed_count_exactly_and_evenly_however_slow_the_point)
{
    for (int trial = 0; trial < 300; trial++) {
        const unsigned long iterations = 1 + random_magnitude(24);
        const ht_plan *plan = plan_of("--iterations %lu", iterations);
        const size_t visits = ht_rounds_visits(plan, (double)(1 + random_magnitude(32)));
        uint64_t total = 0;
        for (size_t visit = 0; visit < visits; visit++) {
            const uint64_t share = ht_rounds_sampling(plan, 8, visit, 1000).iterations;
            assert_in_range(share, ht_max(iterations / visits, 1), iterations / visits + 1);
            total += share;
        }
        assert_int_equal(total, iterations);
    }
}

TEST(the_visits_and_a_batch_of_warm_up_for_each_take_the_plans_time)
{
    const ht_plan *plan = plan_of("--time 12ms");
    assert_real_equal(30 * ht_rounds_sampling(plan, 8, 0, 0).time_ns, 10e6);
}

/* A visit to a point of 100 us is five iterations of warm-up and one that is timed. */
TEST(a_slow_point_has_the_visits_that_it_can_afford_but_enough_for_an_interval)
{
    const ht_plan *plan = plan_of("--time 12ms");
    assert_int_equal(ht_rounds_visits(plan, 1e3), 30);
    assert_int_equal(ht_rounds_visits(plan, 1e5), 20);
    assert_int_equal(ht_rounds_visits(plan, 1e9), 6);
}

TEST(a_points_visits_are_spread_evenly_from_the_first_round_to_the_last)
{
    for (size_t rounds = 2; rounds <= HT_MAX_ROUNDS; rounds++) {
        for (size_t visits = 2; visits <= rounds; visits++) {
            size_t made = 0, last = 0;
            for (size_t round = 0; round < rounds; round++) {
                if (!ht_rounds_include(round, rounds, visits))
                    continue;
                if (made++ > 0)
                    assert_true(fabs((double)(round - last) - (double)(rounds - 1) / (double)(visits - 1)) < 1);
                last = round;
            }
            assert_true(ht_rounds_include(0, rounds, visits));
            assert_int_equal(last, rounds - 1);
            assert_int_equal(made, visits);
        }
    }
}

TEST(tails_take_four_times_the_plans_time_but_from_100_to_100000_iterations)
{
    const ht_plan *plan = plan_of("--time 10ms --tails");
    const ht_sampling sampling = ht_rounds_sampling(plan, 8, 0, 0);
    assert_int_equal(ht_rounds_tails(plan, &sampling, 10, 1e3), 4000);
    assert_int_equal(ht_rounds_tails(plan, &sampling, 10, 1), 10000);
    assert_int_equal(ht_rounds_tails(plan, &sampling, 6, 1e9), 17);
}

TEST(tails_of_a_fixed_count_take_as_many_iterations_again)
{
    const ht_plan *plan = plan_of("--iterations 80 --tails");
    const ht_sampling sampling = ht_rounds_sampling(plan, 8, 0, 0);
    assert_int_equal(ht_rounds_tails(plan, &sampling, 8, 1e3), 10);
}
