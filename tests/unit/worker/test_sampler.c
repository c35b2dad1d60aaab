/* The sampler's decisions, with scripted times. A budget of 128 ms makes the batch that is aimed at 1 ms. */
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

/* The interval is 10% either way, however many samples there are. */
static double noisy(size_t batch)
{
    return batch % 2 ? 1100 : 900;
}

/* Noisy at the first look, and precise from a few samples after it. */
static double settling(size_t batch)
{
    return batch < 32 ? 900 + 100 * (double)(batch % 3) : 1000;
}

static void drive(scene with, const ht_plan *plan)
{
    memset(&run, 0, sizeof run);
    const ht_sampling wanted = {plan->counts.iterations,
                                plan->counts.warmup,
                                plan->time_ns,
                                plan->precision_ppm,
                                .single_calls = ht_plan_pattern(plan)->collective,
                                .for_tails = plan->tails};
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
            step_ns += batch_ns[i] + with.overhead_ns;
        }
        ht_sampler_record(&run.sampler, batch_ns, step_ns);
    }
    ht_sampler_free(&run.sampler);
}

static void drive_steady(double iteration_ns, const ht_plan *plan)
{
    base_ns = iteration_ns;
    drive((scene){.timed = steady, .warm_ns = iteration_ns}, plan);
}

static void assert_ended(ht_outcome outcome, size_t samples)
{
    assert_int_equal(run.sampler.outcome, outcome);
    assert_int_equal(run.sampler.count, samples);
}

static const scene NOISY = {.timed = noisy, .warm_ns = 1000};

TEST(calibration_grows_sixteenfold_until_a_batch_is_a_128th_of_the_budget)
{
    const uint64_t iterations[] = {1, 16, 256, 1000, 1000, 1000}, batches[] = {1, 1, 1, 1, 6, 26};
    drive_steady(1000, plan_of("--time 128ms"));
    assert_int_equal(run.step_count, 6);
    assert_int_equal(run.warm_steps, 4);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(run.steps[i].iterations, iterations[i]);
        assert_int_equal(run.steps[i].batches, batches[i]);
    }
    assert_true(run.steps[4].first && !run.steps[5].first);
}

TEST(a_batch_is_at_least_a_thousand_clock_readings_long)
{
    base_ns = 10;
    drive((scene){.timed = steady, .warm_ns = 10, .clock_ns = 50}, plan_of("--time 1ms"));
    assert_int_equal(run.steps[run.warm_steps].iterations, 5000);
}

TEST(long_iterations_are_warmed_eight_times_or_for_half_the_budget)
{
    drive_steady(1e6, plan_of("--time 128ms"));
    assert_int_equal(run.warmed, 8);
    drive_steady(1e6, plan_of("--time 6ms"));
    assert_int_equal(run.warmed, 3);
    drive_steady(1e9, plan_of("--time 1min"));
    assert_int_equal(run.warmed, 1);
}

/* A tenth slower for a sixth of the first look: too few samples to move the order statistics. */
static double with_a_slow_spell(size_t batch)
{
    return batch >= 16 && batch < 21 ? 1100 : 1000;
}

TEST(a_slow_spell_keeps_sampling_going_until_it_is_a_small_part_of_its_stretch)
{
    drive((scene){.timed = with_a_slow_spell, .warm_ns = 1000}, plan_of("--time 256ms"));
    assert_ended(HT_CONVERGED, 64);
}

TEST(steady_times_converge_at_the_first_look)
{
    drive_steady(1000, plan_of("--time 128ms"));
    assert_ended(HT_CONVERGED, 32);
    assert_int_equal(run.sampler.iterations, 32000);
    assert_real_equal(run.sampler.total_ns, 32e6);
}

TEST(the_interval_is_looked_at_only_when_the_count_has_doubled)
{
    drive((scene){.timed = settling, .warm_ns = 1000}, plan_of("--time 128ms"));
    assert_ended(HT_CONVERGED, 64);
}

TEST(an_interval_exactly_as_wide_as_the_precision_is_enough)
{
    drive(NOISY, plan_of("--time 128ms --precision 10%%"));
    assert_ended(HT_CONVERGED, 32);
    drive(NOISY, plan_of("--time 128ms --precision 9.99%%"));
    assert_ended(HT_OUT_OF_TIME, 128);
}

TEST(a_precision_of_0_uses_the_whole_budget)
{
    drive_steady(1000, plan_of("--time 128ms --precision 0%%"));
    assert_ended(HT_OUT_OF_TIME, 128);
}

TEST(the_budget_counts_the_time_between_batches_too)
{
    drive((scene){.timed = noisy, .warm_ns = 1000, .overhead_ns = 2e6}, plan_of("--time 128ms"));
    assert_ended(HT_OUT_OF_TIME, 42);
}

TEST(six_samples_are_taken_whatever_the_budget)
{
    drive_steady(1e9, plan_of("--time 1ms --precision 0%%"));
    assert_ended(HT_OUT_OF_TIME, 6);
    assert_int_equal(run.timed, 6);
}

TEST(a_point_that_is_precise_when_the_budget_ends_has_converged)
{
    drive_steady(1e6, plan_of("--time 10ms"));
    assert_ended(HT_CONVERGED, 10);
}

TEST(batches_that_a_slow_warm_up_made_short_are_thrown_away_and_sized_again)
{
    base_ns = 1000;
    drive((scene){.timed = steady, .warm_ns = 1e6}, plan_of("--time 128ms"));
    assert_int_equal(run.steps[run.warm_steps].iterations, 1);
    assert_int_equal(run.steps[run.warm_steps + 1].iterations, 1000);
    assert_true(run.steps[run.warm_steps + 1].first);
    assert_ended(HT_CONVERGED, 32);
    assert_int_equal(run.sampler.iterations, 32000);
    assert_real_equal(run.sampler.total_ns, 32e6);
}

TEST(batches_of_a_quarter_of_the_length_are_kept)
{
    base_ns = 1000;
    drive((scene){.timed = steady, .warm_ns = 4000}, plan_of("--time 128ms"));
    assert_int_equal(run.batches, 32);
    assert_int_equal(run.sampler.iterations, 32 * 250);
}

static double ever_quicker(size_t batch)
{
    return 1e6 / pow(5, (double)ht_min(batch / 6 + 1, 8));
}

TEST(batches_are_sized_again_three_times_at_most)
{
    drive((scene){.timed = ever_quicker, .warm_ns = 1e6}, plan_of("--time 128ms"));
    assert_int_equal(run.batches - run.sampler.count, 3 * 6);
}

TEST(a_clock_that_stands_still_ends_in_bounded_steps_and_never_converges)
{
    drive_steady(0, plan_of("--time 1ms"));
    assert_ended(HT_OUT_OF_TIME, HT_MAX_SAMPLES);
}

TEST(a_fixed_count_is_split_into_as_many_samples_as_it_allows)
{
    const uint64_t cases[][2] = {{1, 1}, {7, 7}, {9, 8}, {1000, 8}, {50001, 50}, {5000000, 1024}, {1000000000, 10000}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_plan *plan = plan_of("--iterations %lu", (unsigned long)cases[i][0]);
        plan->time_ns = 128000000;
        base_ns = cases[i][0] < 1000000000 ? 1000 : 100;
        drive((scene){.timed = steady, .warm_ns = 1000}, plan);
        assert_ended(HT_COUNTED, cases[i][1]);
    }
}

TEST(fixed_counts_are_met_exactly_in_steps_of_at_most_a_tenth_of_a_second)
{
    for (int round = 0; round < 300; round++) {
        const unsigned long iterations = 1 + random_magnitude(20), warmup = 1 + random_magnitude(20);
        drive_steady((double)(1 + random_magnitude(16)), plan_of("--iterations %lu --warmup %lu", iterations, warmup));
        assert_int_equal(run.warmed, warmup);
        assert_int_equal(run.timed, iterations);
        assert_int_equal(run.sampler.iterations, iterations);
        for (size_t i = 0; i < run.step_count; i++)
            assert_true((double)(run.steps[i].batches * run.steps[i].iterations) * base_ns <= 1e8);
    }
}

TEST(a_fixed_warm_up_goes_with_adaptive_sampling)
{
    drive_steady(1000, plan_of("--time 128ms --warmup 5"));
    assert_int_equal(run.warmed, 5);
    assert_ended(HT_CONVERGED, 32);
}

TEST(a_long_budget_is_spent_in_short_steps)
{
    drive_steady(1000, plan_of("--time 1min --precision 0%%"));
    assert_ended(HT_OUT_OF_TIME, 600);
    assert_int_equal(run.step_count - run.warm_steps, 600);
}
