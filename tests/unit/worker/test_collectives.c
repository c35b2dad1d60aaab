/* Collectives and overlap on the scripted clock. Every expected result is worked out by hand. */
#include "common/plan/collective.h"
#include "support/play.h"
#include "worker/benchmarks/overlap.h"
#include "worker/buffers/verifier.h"
#include "worker/select.h"

static const list FOUR = {.ranks = 4, .iteration_ns = {1000, 2000, 8000, 5000}, .collectives = true};

TEST(the_time_is_the_slowest_ranks_call_without_its_barrier)
{
    const ht_point_record *point = play_point(&FOUR, plan_of("allreduce --sizes 8 --verify off"));
    assert_real_equal(point->time_ns, 8000);
    assert_real_equal(point->over_ranks.min_ns, 1000);
    assert_real_equal(point->over_ranks.mean_ns, 4000);
    assert_real_equal(point->over_ranks.max_ns, 8000);
}

static uint64_t slow_at_root_ns(const ht_job *job, uint64_t iteration)
{
    (void)iteration;
    return job->team->rank == job->root ? 9000 : 1000;
}

TEST(a_root_that_rotates_is_the_slowest_in_each_call_though_no_rank_is_slow_on_average)
{
    const list rooted = {.ranks = 4, .delay_ns = slow_at_root_ns, .collectives = true};
    const ht_point_record *point =
        play_point(&rooted, plan_of("bcast --root rotate --sizes 8 --iterations 12 --verify off"));
    assert_real_equal(point->time_ns, 9000);
    assert_real_equal(point->over_ranks.min_ns, 3000);
    assert_real_equal(point->over_ranks.max_ns, 3000);
}

/* At 4 ranks, 1000 bytes and 8 us. The factors of nccl-tests are 1, (n - 1) / n, and twice that for allreduce. */
TEST(algorithm_and_bus_bandwidth_are_those_of_nccl_tests)
{
    const struct {
        const char *name;
        double algorithm, bus;
    } cases[] = {
        {"bcast", 125, 125},
        {"reduce", 125, 125},
        {"allreduce", 125, 187.5},
        {"gather", 500, 375},
        {"gatherv", 500, 375},
        {"scatter", 500, 375},
        {"scatterv", 500, 375},
        {"allgather", 500, 375},
        {"allgatherv", 500, 375},
        {"alltoall", 500, 375},
        {"alltoallv", 500, 375},
        {"alltoallw", 500, 375},
        {"reduce-scatter", 125, 93.75},
        {"reduce-scatter-block", 126, 94.5}, /* 250 ints become 4 x 63 */
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const ht_point_record *point =
            play_point(&FOUR, plan_of("%s --sizes 1000 --iterations 2 --verify off", cases[i].name));
        assert_real_equal(point->mb_per_s, cases[i].algorithm);
        assert_real_equal(point->bus_mb_per_s, cases[i].bus);
    }
}

TEST(a_barrier_and_overlap_have_no_bandwidth)
{
    assert_null(strstr(play(&FOUR, plan_of("barrier --iterations 2 --verify off"))->json, "mb_per_s"));
    const recording *result = play(&FOUR, plan_of("overlap --collective bcast --sizes 8 --iterations 2 --verify off"));
    assert_real_equal(result->points[0].overlap.communication_ns, 8000);
    assert_null(strstr(result->json, "_per_s"));
}

static uint64_t one_slow_in_50_ns(const ht_job *job, uint64_t iteration)
{
    return job->team->rank == 1 && iteration % 50 == 0 ? 200 : 100;
}

TEST(each_call_is_timed_by_itself_however_short_and_the_tails_are_of_those_calls)
{
    const list jittery = {.delay_ns = one_slow_in_50_ns, .collectives = true};
    const ht_point_record *point =
        play_point(&jittery, plan_of("allgather --sizes 8 --iterations 2000 --warmup 3 --tails --verify off"));
    assert_int_equal(point->samples, 15);
    assert_int_equal(iterations_run(0), 15 * 3 + 2000);
    assert_int_equal(point->tails.count, 2000);
    assert_real_equal(point->tails.p50_ns, 100);
    assert_real_equal(point->tails.p99_ns, 200);

    point = play_point(&jittery, plan_of("allgather --sizes 8 --verify off"));
    assert_string_equal(point->outcome, "converged");
    assert_real_equal(point->time_ns, 100);
}

static double hidden(double communication, double computation, double both, double reading)
{
    return ht_overlap_of(&(ht_estimate){communication, NAN, NAN}, &(ht_estimate){computation, NAN, NAN},
                         &(ht_estimate){both, NAN, NAN}, reading)
        .percent;
}

TEST(overlap_is_the_hidden_share_of_the_shorter_part)
{
    assert_real_equal(hidden(1000, 1000, 1250, 0), 75);
    assert_real_equal(hidden(1000, 400, 1300, 0), 25);
    assert_real_equal(hidden(400, 1000, 1000, 0), 100);
    assert_real_equal(hidden(1000, 1000, 900, 0), 100);
    assert_true(hidden(1000, 1000, 2500, 0) == 0);
    assert_true(isnan(hidden(1000, 0, 1000, 0)));
}

TEST(a_reading_of_the_clock_in_each_time_is_not_taken_for_overlap)
{
    assert_true(hidden(130, 130, 230, 30) == 0);
    assert_real_equal(hidden(130, 130, 180, 30), 50);
    assert_true(isnan(hidden(130, 30, 130, 30)));
}

TEST(the_range_of_overlap_is_the_minimum_and_maximum_that_the_intervals_allow)
{
    const ht_estimate part = {1000, 900, 1100}, both = {1500, 1430, 1620}, single = {1500, NAN, NAN};
    const ht_overlap_record overlap = ht_overlap_of(&part, &part, &both, 0);
    assert_real_equal(overlap.low_percent, 20);
    assert_real_equal(overlap.percent, 50);
    assert_real_equal(overlap.high_percent, 70);
    assert_true(isnan(ht_overlap_of(&part, &part, &single, 0).low_percent));
}

static ht_selection selection;

static ht_status choose(ht_plan *plan, ht_error *error)
{
    plan->ranks = FOUR.ranks;
    return ht_select((const ht_engine *const[]){scripted_engine(&FOUR), NULL}, plan, &selection, error);
}

TEST(shares_follow_each_other_and_the_first_ranks_take_what_is_left_over)
{
    ht_plan *plan = plan_of("reduce-scatter");
    assert_int_equal(choose(plan, &(ht_error){""}), HT_OK);
    const ht_share expected[] = {{0, 2}, {2, 2}, {4, 1}, {5, 1}};
    for (int rank = 0; rank < FOUR.ranks; rank++) {
        const ht_share share = ht_collective_share(plan, 24, rank);
        assert_memory_equal(&share, &expected[rank], sizeof share);
    }
}

TEST(touch_writes_the_bytes_that_the_call_sends)
{
    enum { BYTES = 8, SEND = 0, RECV = 64 };
    const struct {
        const char *line;
        size_t from, bytes;
    } cases[] = {
        {"gather", SEND, BYTES},
        {"bcast --root 2", RECV, BYTES},
        {"bcast --root rotate", 0, 0},
        {"allgather --in-place", RECV + 2 * (size_t)BYTES, BYTES},
        {"alltoall --in-place", RECV, 4 * (size_t)BYTES},
        {"scatter --in-place --root 2", SEND, 4 * (size_t)BYTES},
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_plan *plan = plan_of("%s", cases[i].line);
        assert_int_equal(choose(plan, &(ht_error){""}), HT_OK);
        /* A byte that was written is the same over either background. */
        char regions[2][2 * RECV];
        for (int background = 0; background < 2; background++)
            HT_COLLECTIVE_VERIFIER.write(&(ht_job){plan, &(ht_team){.rank = 2, .size = 4}, selection.kernel,
                                                   .base = memset(regions[background], background, sizeof *regions),
                                                   .payload_bytes = BYTES, .extent_bytes = BYTES, .send_at = SEND,
                                                   .recv_at = RECV, .root = plan->root == 2 ? 2 : 0});
        for (size_t at = 0; at < sizeof *regions; at++)
            assert_int_equal(regions[0][at] == regions[1][at], at - cases[i].from < cases[i].bytes);
    }
}

TEST(an_option_that_a_collective_cannot_follow_is_refused_with_the_reason)
{
    const char *const cases[][2] = {
        {"bcast --reduction max", "--reduction does not apply to bcast"},
        {"allreduce --root 1", "--root does not apply to allreduce"},
        {"bcast --in-place", "--in-place does not apply to bcast"},
        {"latency --in-place", "--in-place does not apply to latency"},
        {"barrier --type int", "--type does not apply to barrier"},
        {"barrier --sizes 8", "it moves no data"},
        {"barrier --verify all", "use --verify pass"},
        {"allreduce --type char", "not one that can be reduced"},
        {"allreduce --type double --sizes 4", "whole 8-byte words"},
        {"allreduce --offset 2", "a multiple of 4"},
        {"latency --op fetch-add --type float", "works on integers"},
        {"bcast --op persistent --root rotate", "neither can rotate"},
        {"bcast --op persistent --buffers rotate", "neither can rotate"},
        {"gather --iterations 11M", "at most 10000000 iterations"},
        {"gather --window 2", "--window does not apply"},
        {"overlap --op nonblocking", "one of these as --collective"},
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_error error;
        assert_int_equal(choose(plan_of("%s", cases[i][0]), &error), HT_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
}
