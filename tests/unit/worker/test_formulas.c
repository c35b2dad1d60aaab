/* From a scripted clock to the records, through the whole sweep. Every expected result is worked out by hand. */
#include "support/play.h"

static const list STEADY = {.iteration_ns = {8000, 8000}};

static void assert_metrics(const ht_point_record *point, double time_ns, double msgs_per_s, double mb_per_s)
{
    assert_real_equal(point->time_ns, time_ns);
    assert_real_equal(point->low_ns, time_ns);
    assert_real_equal(point->high_ns, time_ns);
    assert_real_equal(point->mean_ns, time_ns);
    assert_real_equal(point->msgs_per_s, msgs_per_s);
    assert_real_equal(point->mb_per_s, mb_per_s);
    assert_string_equal(point->verified, "passed");
}

TEST(latency_of_sends_is_half_the_round_trip)
{
    const recording *result = play(&STEADY, plan_of("latency --sizes 1000"));
    assert_metrics(&result->points[0], 4000, 250000, 250);
    assert_string_equal(result->points[0].outcome, "converged");
    assert_contains(result->json, "\"time_means\":\"half the round trip\"");
}

TEST(latency_of_a_one_sided_operation_is_the_whole_of_it)
{
    const char *const ops[] = {"put", "get", "accumulate", "get-accumulate", "fetch-add", "compare-swap"};
    for (size_t i = 0; i < HT_COUNT(ops); i++)
        assert_metrics(play_point(&STEADY, plan_of("latency --op %s --sizes 8", ops[i])), 8000, 125000, 1);
}

TEST(pingpong_is_half_the_round_trip_with_any_operation)
{
    assert_metrics(play_point(&STEADY, plan_of("pingpong --op send --sizes 1000")), 4000, 250000, 250);
    assert_metrics(play_point(&STEADY, plan_of("pingpong --op put --sizes 1000")), 4000, 250000, 250);
}

TEST(an_exchange_takes_the_slower_ranks_time_and_moves_two_messages)
{
    const list uneven = {.iteration_ns = {5000, 8000}};
    assert_metrics(play_point(&uneven, plan_of("exchange --sizes 1000")), 8000, 250000, 250);
}

TEST(bandwidth_is_the_windows_time_per_message)
{
    assert_metrics(play_point(&STEADY, plan_of("bandwidth --sizes 1000 --window 10")), 800, 1250000, 1250);
    assert_metrics(play_point(&STEADY, plan_of("bandwidth --sizes 100")), 125, 8e6, 800);
}

TEST(bibandwidth_counts_both_directions)
{
    assert_metrics(play_point(&STEADY, plan_of("bibandwidth --sizes 1000 --window 10")), 800, 2500000, 2500);
}

TEST(a_megabyte_is_a_million_bytes_and_a_shrunken_window_is_the_divisor)
{
    const list slow = {.iteration_ns = {16000000}};
    const ht_point_record *point = play_point(&slow, plan_of("bandwidth --sizes 1M --iterations 1"));
    assert_int_equal(point->window, 16);
    assert_real_equal(point->time_ns, 1e6);
    assert_real_equal(point->mb_per_s, 1048.576);
}

static const list THREE_PAIRS = {.ranks = 6, .iteration_ns = {10000, 40000, 25000, 99000, 99000, 99000}};

TEST(rate_is_all_messages_over_the_longest_time_and_not_a_sum_of_rates)
{
    /* 30 messages in 40 us. The pairs' own rates add up to 1,650,000. */
    assert_metrics(play_point(&THREE_PAIRS, plan_of("rate --sizes 1000 --window 10")), 4000, 750000, 750);
}

TEST(other_tests_on_several_pairs_report_the_slowest_pair)
{
    assert_metrics(play_point(&THREE_PAIRS, plan_of("bandwidth --sizes 1000 --window 10")), 4000, 250000, 250);
    assert_metrics(play_point(&THREE_PAIRS, plan_of("latency --sizes 1000")), 20000, 50000, 50);
}

TEST(the_spread_is_over_the_timed_ranks_alone)
{
    const list with_idle = {.ranks = 7, .iteration_ns = {10000, 40000, 16000, 1, 99000, 1, 1}};
    const ht_point_record *point = play_point(&with_idle, plan_of("latency --sizes 8"));
    assert_real_equal(point->over_ranks.min_ns, 5000);
    assert_real_equal(point->over_ranks.mean_ns, 11000);
    assert_real_equal(point->over_ranks.max_ns, 20000);
    assert_true(isnan(play_point(&STEADY, plan_of("latency --sizes 8"))->over_ranks.mean_ns));
}

TEST(a_targets_time_counts_only_where_the_kernel_says_so)
{
    list late = {.iteration_ns = {5000, 8000}};
    assert_real_equal(play_point(&late, plan_of("bandwidth --sizes 8 --window 1"))->time_ns, 5000);
    late.timed_at_target = true;
    assert_real_equal(play_point(&late, plan_of("bandwidth --sizes 8 --window 1"))->time_ns, 8000);
}

TEST(idle_ranks_are_named_run_nothing_and_add_nothing_to_a_rate)
{
    const list five = {.ranks = 5, .iteration_ns = {8000, 8000, 8000, 8000, 99000}};
    const recording *result = play(&five, plan_of("rate --sizes 1000 --window 10"));
    assert_metrics(&result->points[0], 800, 2500000, 2500);
    assert_contains(result->json, "\"idle_ranks\":[4]");
    assert_int_equal(first_contact(4).iterations + iterations_run(4), 0);
}

TEST(a_sweep_adds_only_two_single_messages_of_at_most_8_bytes_to_what_was_asked_for)
{
    play(&STEADY, plan_of("bandwidth --sizes 1000,2000 --iterations 5 --warmup 1 --verify off"));
    assert_int_equal(first_contact(0).bytes, 2 * 8);
    assert_int_equal(iterations_run(0), 2 * (5 + 5)); /* each of five visits has its warm-up */
    play(&STEADY, plan_of("bandwidth --sizes 3,2000 --iterations 5"));
    assert_int_equal(first_contact(0).bytes, 2 * 3);
}

TEST(an_idle_rank_0_reports_the_time_of_the_pair)
{
    const list four = {.ranks = 4, .iteration_ns = {1, 99000, 1, 8000}};
    const recording *result = play(&four, plan_of("rate --pairs 3:1 --sizes 1000 --window 10"));
    assert_metrics(&result->points[0], 800, 1250000, 1250);
    assert_contains(result->json, "\"idle_ranks\":[0,2]");
}

/* A visit is a slow warm-up and one timed iteration. Those take 1 to 7 us and 100 us, out of order. */
static uint64_t scattered_ns(const ht_job *job, uint64_t iteration)
{
    static const uint64_t US[] = {7, 2, 100, 5, 1, 3, 6, 4};
    (void)job;
    return iteration % 2 ? 1000 * US[iteration / 2 % HT_COUNT(US)] : 1000000;
}

TEST(a_point_has_the_median_the_interval_the_mean_and_the_samples_in_order)
{
    const ht_point_record *point = play_point(&(list){.delay_ns = scattered_ns},
                                              plan_of("latency --sizes 8 --iterations 8 --warmup 1 --verify off"));
    assert_int_equal(point->samples, 8);
    assert_int_equal(point->iterations, 8);
    assert_real_equal(point->time_ns, 2250);
    /* Of 8 samples, the 2nd and the 7th would enclose the median with a probability of only 1 - 18/256. */
    assert_real_equal(point->low_ns, 500);
    assert_real_equal(point->high_ns, 50000);
    assert_real_equal(point->mean_ns, 128000.0 / 16);
    assert_int_equal(point->samples_ns.count, 8);
    for (size_t i = 0; i < 8; i++)
        assert_real_equal(((const double *)point->samples_ns.items)[i], (double)scattered_ns(NULL, 2 * i + 1) / 2);
    assert_string_equal(point->outcome, "counted");
    assert_string_equal(point->verified, "unchecked");
}

static uint64_t taking_turns_ns(const ht_job *job, uint64_t iteration)
{
    return iteration % 2 == (uint64_t)job->team->rank ? 3000000 : 1000000;
}

TEST(each_sample_is_of_the_rank_that_was_slowest_in_it)
{
    const ht_point_record *point = play_point(&(list){.ranks = 4, .delay_ns = taking_turns_ns},
                                              plan_of("latency --op put --sizes 8 --iterations 16"));
    assert_real_equal(point->time_ns, 3e6);
    assert_real_equal(point->over_ranks.max_ns, 2e6);
}

static uint64_t started_ns[4][11];

static uint64_t note_start(const ht_job *job, uint64_t iteration)
{
    started_ns[job->team->rank][iteration % 11] = job->team->clock.now_ns();
    return 0;
}

TEST(a_quick_pair_does_not_run_ahead_into_its_next_sample)
{
    const list uneven = {.ranks = 4, .iteration_ns = {1000000, 3000000}, .delay_ns = note_start};
    play_point(&uneven, plan_of("rate --op put --sizes 8 --iterations 10 --warmup 1 --verify off"));
    assert_true(started_ns[0][10] >= 30000000);
    assert_memory_equal(started_ns[0], started_ns[1], sizeof started_ns[0]);
}

/* Of any 1000 in a row, 1 takes 9 us, 19 take 120 ns and the rest 100 ns. */
static uint64_t rarely_slow_ns(const ht_job *job, uint64_t iteration)
{
    (void)job;
    return iteration % 1000 == 0 ? 9000 : iteration % 50 == 0 ? 120 : 100;
}

TEST(tails_are_of_single_iterations_in_the_unit_of_the_time)
{
    const list jittery = {.ranks = 4, .delay_ns = rarely_slow_ns};
    const ht_point_record *point = play_point(&jittery, plan_of("latency --sizes 8 --iterations 2000 --tails"));
    assert_int_equal(point->tails.count, 4000);
    assert_real_equal(point->tails.p50_ns, 50);
    assert_real_equal(point->tails.p99_ns, 60);
    assert_real_equal(point->tails.p999_ns, 60);
    assert_real_equal(point->tails.max_ns, 4500);
    assert_null(strstr(play(&STEADY, plan_of("latency --sizes 8"))->json, "p50"));
}

TEST(size_0_and_one_iteration_give_no_zero_nan_or_infinity)
{
    const char *const tests[] = {"latency", "pingpong", "exchange", "bandwidth", "bibandwidth", "rate"};
    const char *const unwanted[] = {"nan", "inf", "_ns\":0", "_per_s\":0", "mb_per_s", "low_ns", "high_ns"};
    for (size_t i = 0; i < HT_COUNT(tests); i++) {
        const recording *result = play(&STEADY, plan_of("%s --sizes 0 --iterations 1 --tails", tests[i]));
        assert_int_equal(result->status, HT_OK);
        assert_int_equal(result->points[0].samples, 1);
        assert_true(result->points[0].time_ns > 0 && result->points[0].msgs_per_s > 0);
        for (size_t j = 0; j < HT_COUNT(unwanted); j++)
            assert_null(strstr(strstr(result->json, "\"type\":\"point\""), unwanted[j]));
    }
}

TEST(a_time_that_the_clock_did_not_see_is_skipped_and_not_0)
{
    const recording *result = play(&(list){.ranks = 2}, plan_of("latency --sizes 8 --iterations 10"));
    assert_string_equal(result->points[0].outcome, "skipped");
    assert_null(strstr(result->json, "\"time_ns"));
}

static uint64_t by_size_ns(const ht_job *job, uint64_t iteration)
{
    (void)iteration;
    return 1000 * job->payload_bytes;
}

TEST(each_size_has_its_own_time_and_one_that_the_operation_refuses_is_skipped)
{
    const recording *result = play(&(list){.delay_ns = by_size_ns}, plan_of("latency --op accumulate --sizes 64,12,8"));
    assert_int_equal(result->point_count, 3);
    assert_real_equal(result->points[0].time_ns, 64000);
    assert_string_equal(result->points[1].outcome, "skipped");
    assert_contains(result->points[1].reason, "8-byte");
    assert_real_equal(result->points[2].time_ns, 8000);
}

/* Half of the iterations of a launch come before the machine slows down, whichever size they are of. */
static uint64_t slowing_ns(const ht_job *job, uint64_t iteration)
{
    (void)job;
    return iteration < 4 * 16 / 2 ? 2000 : 4000;
}

TEST(a_slow_spell_falls_on_all_sizes_alike_and_shows_in_every_interval)
{
    const recording *result =
        play(&(list){.delay_ns = slowing_ns}, plan_of("latency --sizes 1:8 --iterations 8 --warmup 1 --verify off"));
    assert_int_equal(result->point_count, 4);
    for (const ht_point_record *point = result->points; point < result->points + 4; point++) {
        assert_real_equal(point->low_ns, 1000);
        assert_real_equal(point->time_ns, 1500);
        assert_real_equal(point->high_ns, 2000);
    }
}

static uint64_t noisy_at_16_bytes_ns(const ht_job *job, uint64_t iteration)
{
    return 20000 + (job->payload_bytes == 16 ? 1000 * (iteration / 25 % 9) : 0);
}

TEST(a_precise_size_stops_at_the_first_look_and_the_others_go_on)
{
    const list with = {.delay_ns = noisy_at_16_bytes_ns};
    const recording *result = play(&with, plan_of("latency --sizes 8,16 --time 28.8ms"));
    assert_string_equal(result->points[0].outcome, "converged");
    assert_int_equal(result->points[0].samples, 24);
    assert_string_equal(result->points[1].outcome, "out-of-time");
    assert_int_equal(result->points[1].samples, 72);

    result = play(&with, plan_of("latency --sizes 8 --time 28.8ms --precision 0%%"));
    assert_string_equal(result->points[0].outcome, "out-of-time");
    assert_int_equal(result->points[0].samples, 72);
}

TEST(batches_in_which_the_clock_is_over_a_hundredth_are_warned_of)
{
    ht_plan *plan = plan_of("latency --sizes 8 --iterations 1");
    assert_contains(play(&(list){.iteration_ns = {99}}, plan)->json, "short-batches");
    assert_null(strstr(play(&(list){.iteration_ns = {100}}, plan)->json, "short-batches"));
}

TEST(raw_samples_are_bounded)
{
    ht_plan *plan = plan_of("latency --sizes 8 --iterations 1000");
    plan->classic.name = "osu_latency"; /* whose every batch is a sample */
    const ht_point_record *point = play_point(&(list){.iteration_ns = {1000000}}, plan);
    assert_int_equal(point->samples, 1000);
    assert_int_equal(point->samples_ns.count, HT_MAX_RAW_SAMPLES);
}

TEST(a_time_that_means_less_or_more_than_a_transfer_is_labelled)
{
    const list local = {.iteration_ns = {8000}, .local_completion = true};
    assert_contains(play(&local, plan_of("latency --op put --sizes 8"))->json, "\"completion\":\"local\"");
    assert_contains(play(&STEADY, plan_of("latency --op put --sizes 8"))->json, "\"completion\":\"remote\"");
    assert_contains(play(&STEADY, plan_of("latency --sizes 8 --verify all --iterations 2"))->json, "INCLUDES");
}

TEST(one_ranks_failure_to_allocate_ends_every_rank_with_its_message)
{
    const recording *result = play(&(list){.ranks = 3, .rank_without_memory = 2}, plan_of("latency --sizes 8"));
    assert_int_equal(result->status, HT_FAILED);
    assert_contains(result->error.message, "node2 cannot give");
    assert_int_equal(result->point_count, 0);
}
