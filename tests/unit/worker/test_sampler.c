/* The sampler's decisions in one visit, with scripted times. A visit of 1 ms aims at five batches of 0.2 ms. */
#include "support/unit.h"
#include "worker/measure/sampler.h"

/* An iteration's time in a sample, by the number of timed batches before it. */
typedef double timeline(size_t batch);

typedef struct {
    timeline *timed;
    double warm_ns, clock_ns, overhead_ns; /* the last is around each batch */
} scene;

static struct {
    ht_sampler sampler;
    ht_step steps[4096];
    size_t step_count, warm_steps, batches;
    uint64_t warmed, timed;
} run;

static double base_ns = 1000;

static double steady(size_t batch)
{
    (void)batch;
    return base_ns;
}

static ht_sampling for_time(double time_ns)
{
    return (ht_sampling){HT_AUTO, HT_AUTO, time_ns, .min_batches = 1};
}

static ht_sampling for_count(uint64_t iterations, uint64_t warmup)
{
    return (ht_sampling){iterations, warmup, 1e6, .min_batches = 8};
}

static void drive(scene with, ht_sampling wanted)
{
    memset(&run, 0, sizeof run);
    ht_sampler_start(&run.sampler, &wanted, with.clock_ns);
    while (run.sampler.step.kind != HT_STEP_DONE) {
        const ht_step step = run.sampler.step;
        const bool warm = step.kind == HT_STEP_WARM;
        assert_in_range(run.step_count, 0, HT_COUNT(run.steps) - 1);
        assert_in_range(step.batches, 1, HT_MAX_BATCHES);
        assert_true(step.iterations >= 1);
        run.steps[run.step_count++] = step;
        run.warm_steps += warm;
        *(warm ? &run.warmed : &run.timed) += step.batches * step.iterations;

        double batch_ns[HT_MAX_BATCHES], step_ns = 0;
        for (size_t i = 0; i < step.batches; i++) {
            batch_ns[i] = (double)step.iterations * (warm ? with.warm_ns : with.timed(run.batches++));
            step_ns += (isinf(batch_ns[i]) ? base_ns : batch_ns[i]) + with.overhead_ns;
        }
        ht_sampler_record(&run.sampler, batch_ns, step_ns);
    }
    ht_sampler_free(&run.sampler);
}

static void drive_steady(double iteration_ns, ht_sampling wanted)
{
    base_ns = iteration_ns;
    drive((scene){.timed = steady, .warm_ns = iteration_ns}, wanted);
}

TEST(calibration_grows_sixteenfold_until_a_batch_is_a_fifth_of_the_visit)
{
    const uint64_t iterations[] = {1, 16, 200, 200}, batches[] = {1, 1, 1, 5};
    drive_steady(1000, for_time(1e6));
    assert_int_equal(run.step_count, 4);
    assert_int_equal(run.warm_steps, 3);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(run.steps[i].iterations, iterations[i]);
        assert_int_equal(run.steps[i].batches, batches[i]);
    }
    assert_int_equal(run.sampler.count, 5);
    assert_int_equal(run.sampler.iterations, 1000);
    assert_real_equal(run.sampler.total_ns, 1e6);
}

TEST(a_longer_visit_has_more_batches_of_a_quarter_of_a_millisecond)
{
    drive_steady(1000, for_time(1e7));
    assert_int_equal(run.sampler.count, 40);
    assert_int_equal(run.sampler.iterations, 40 * 250);
    assert_true(run.steps[run.warm_steps].first && !run.steps[run.warm_steps + 1].first);
}

TEST(a_batch_is_at_least_a_thousand_clock_readings_long)
{
    base_ns = 10;
    drive((scene){.timed = steady, .warm_ns = 10, .clock_ns = 50}, for_time(1e5));
    assert_int_equal(run.steps[run.warm_steps].iterations, 5000);
}

TEST(long_iterations_are_warmed_five_times_or_for_20_ms)
{
    const double cases[][2] = {{1e6, 5}, {6e6, 3}, {5e7, 1}, {1e9, 1}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        drive_steady(cases[i][0], for_time(1e6));
        assert_int_equal(run.warmed, (uint64_t)cases[i][1]);
        assert_int_equal(run.timed, 1);
    }
}

TEST(a_later_visit_warms_up_in_one_step_unless_an_iteration_takes_over_a_tenth_of_a_second)
{
    const double cases[][2] = {{1000, 200}, {1e6, 5}, {5e7, 1}, {2e8, 0}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_sampling again = for_time(1e6);
        again.iteration_ns = cases[i][0];
        drive_steady(cases[i][0], again);
        assert_int_equal(run.warmed, (uint64_t)cases[i][1]);
        assert_int_equal(run.warm_steps, cases[i][1] > 0);
    }
}

TEST(a_later_visit_warms_up_for_no_longer_than_a_fixed_warm_up)
{
    ht_sampling again = for_count(100, 7);
    again.iteration_ns = 1000;
    drive_steady(1000, again);
    assert_int_equal(run.warmed, 7);
    assert_int_equal(run.timed, 100);
}

static double interrupted_once(size_t batch)
{
    return batch == 2 ? 50000 : 1000;
}

TEST(an_interrupt_does_not_decide_a_visit)
{
    drive((scene){.timed = interrupted_once, .warm_ns = 1000}, for_time(1e6));
    assert_real_equal(run.sampler.step.median_ns, 1000);
    assert_real_equal(run.sampler.step.iteration_ns, 1000);
}

TEST(the_visits_time_counts_the_time_between_batches_too)
{
    base_ns = 1000;
    drive((scene){.timed = steady, .warm_ns = 1000, .overhead_ns = 7.5e5}, for_time(1e7));
    assert_int_equal(run.sampler.count, 10);
}

TEST(the_fewest_batches_are_taken_whatever_the_time)
{
    ht_sampling only_visit = for_time(1e6);
    only_visit.min_batches = 6;
    drive_steady(1e9, only_visit);
    assert_int_equal(run.sampler.count, 6);
    assert_int_equal(run.timed, 6);
}

TEST(batches_that_a_slow_warm_up_made_short_are_thrown_away_and_sized_again)
{
    base_ns = 1000;
    drive((scene){.timed = steady, .warm_ns = 2e5}, for_time(1e6));
    assert_int_equal(run.steps[run.warm_steps].iterations, 1);
    assert_int_equal(run.steps[run.warm_steps + 1].iterations, 200);
    assert_true(run.steps[run.warm_steps + 1].first);
    assert_int_equal(run.sampler.count, 5);
    assert_int_equal(run.sampler.iterations, 1000);
    assert_real_equal(run.sampler.total_ns, 1e6);
}

TEST(batches_of_a_quarter_of_the_length_are_kept)
{
    base_ns = 1000;
    drive((scene){.timed = steady, .warm_ns = 4000}, for_time(1e6));
    assert_int_equal(run.batches, 20);
    assert_int_equal(run.sampler.iterations, 20 * 50);
}

static double ever_quicker(size_t batch)
{
    return 2e5 / pow(5, (double)ht_min(batch / 5 + 1, 8));
}

TEST(batches_are_sized_again_three_times_at_most)
{
    drive((scene){.timed = ever_quicker, .warm_ns = 2e5}, for_time(1e6));
    assert_int_equal(run.batches - run.sampler.count, 3 * 5);
}

TEST(a_clock_that_stands_still_ends_in_bounded_steps)
{
    drive_steady(0, for_time(1e6));
    assert_int_equal(run.sampler.count, HT_MAX_SAMPLES);
}

TEST(a_fixed_count_is_split_into_as_many_samples_as_it_allows)
{
    const uint64_t cases[][2] = {{1, 1}, {7, 7}, {9, 8}, {1000, 8}, {10001, 50}, {5000000, 1024}, {1000000000, 10000}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        base_ns = cases[i][0] < 1000000000 ? 1000 : 100;
        drive((scene){.timed = steady, .warm_ns = 1000}, for_count(cases[i][0], HT_AUTO));
        assert_int_equal(run.sampler.count, cases[i][1]);
    }
}

TEST(fixed_counts_are_met_exactly_in_steps_of_at_most_a_tenth_of_a_second)
{
    for (int round = 0; round < 300; round++) {
        const uint64_t iterations = 1 + random_magnitude(20), warmup = 1 + random_magnitude(20);
        drive_steady((double)(1 + random_magnitude(16)), for_count(iterations, warmup));
        assert_int_equal(run.warmed, warmup);
        assert_int_equal(run.timed, iterations);
        assert_int_equal(run.sampler.iterations, iterations);
        for (size_t i = 0; i < run.step_count; i++)
            assert_true((double)(run.steps[i].batches * run.steps[i].iterations) * base_ns <= 1e8);
    }
}

TEST(a_fixed_warm_up_goes_with_sampling_for_a_time)
{
    ht_sampling wanted = for_time(1e6);
    wanted.warmup = 5;
    drive_steady(1000, wanted);
    assert_int_equal(run.warmed, 5);
    assert_int_equal(run.timed, 1000);
}

TEST(a_long_visit_is_spent_in_short_steps)
{
    drive_steady(1000, for_time(1024e8));
    assert_int_equal(run.sampler.count, 1024);
    assert_int_equal(run.step_count - run.warm_steps, 1024);
}

static ht_sampling one_by_one(ht_sampling wanted)
{
    wanted.single_calls = true;
    return wanted;
}

TEST(single_calls_are_a_sample_each)
{
    drive_steady(1000, one_by_one(for_time(1e6)));
    assert_int_equal(run.sampler.count, 1000);
    drive_steady(1000, one_by_one(for_count(3000, 1)));
    assert_int_equal(run.sampler.count, 3000);
    assert_int_equal(run.sampler.iterations, 3000);
}

static double every_fourth_late(size_t batch)
{
    return batch % 4 == 0 ? INFINITY : 1000;
}

TEST(a_call_that_started_late_is_counted_and_made_up_for)
{
    base_ns = 1000;
    drive((scene){.timed = every_fourth_late, .warm_ns = 1000}, one_by_one(for_count(30, 1)));
    assert_int_equal(run.sampler.late, 10);
    assert_int_equal(run.sampler.iterations, 30);
    assert_real_equal(run.sampler.total_ns, 30000);
}

static double always_late(size_t batch)
{
    (void)batch;
    return INFINITY;
}

TEST(a_visit_whose_calls_all_start_late_is_given_up_without_a_time)
{
    const ht_sampling kinds[] = {for_time(1e5), for_count(30, 1)};
    base_ns = 1000;
    for (size_t i = 0; i < HT_COUNT(kinds); i++) {
        drive((scene){.timed = always_late, .warm_ns = 1000}, one_by_one(kinds[i]));
        assert_in_range(run.sampler.late, HT_MAX_LATE, HT_MAX_LATE + 30);
        assert_true(isnan(run.sampler.step.median_ns));
    }
}
