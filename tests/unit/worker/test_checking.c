/* The data check, through the driver, against transfers that go wrong in each way. */
#include <stdio.h>

#include "common/environment/machine.h"
#include "support/play.h"

typedef enum { DROPPED, STALE, SHIFTED, SWAPPED, FLIPPED, OVERRUN, UNDERRUN, SHORT, WRONG_FETCH } fault_kind;

enum { MAX_BYTES = 256, MARGIN = 8 };

typedef struct {
    fault_kind kind;
    int rank, slot;       /* whose call goes wrong */
    uint64_t first, last; /* in which iterations; a `last` of 0 is no end */
} fault_plan;

static fault_plan fault;
static unsigned char earlier[MAX_BYTES];

/* The first byte in which the faulty transfer's result differs from a faithful one's. */
static struct {
    bool seen;
    int offset, expected, actual;
} damage;

static void go_wrong(transfer *move)
{
    transfer wrong = *move;
    if (fault.kind == STALE)
        wrong.from = earlier;
    if (fault.kind == SHIFTED)
        wrong.from += 8, wrong.bytes -= 8;
    if (fault.kind == SWAPPED)
        wrong.from -= move->job->stride;
    if (fault.kind == SHORT)
        wrong.bytes -= 8;
    if (fault.kind != DROPPED)
        deliver(&wrong);
    if (fault.kind == FLIPPED)
        move->to[move->bytes - 1] ^= 0x10;
    if (fault.kind == OVERRUN)
        move->to[move->bytes] ^= 0xff;
    if (fault.kind == UNDERRUN)
        move->to[-1] ^= 0xff;
    if (fault.kind == WRONG_FETCH)
        move->fetched[3] ^= 1;
}

static void move_with_fault(transfer *move)
{
    const bool watched = move->job->team->rank == fault.rank && move->slot == fault.slot;
    if (!watched || move->iteration < fault.first || (fault.last && move->iteration > fault.last)) {
        if (watched)
            memcpy(earlier, move->from, move->bytes);
        deliver(move);
        return;
    }

    /* A faithful transfer onto copies says what should have been there. */
    _Alignas(8) unsigned char to[MAX_BYTES + 2 * MARGIN], fetched[MAX_BYTES];
    transfer faithful = *move;
    faithful.to = (unsigned char *)memcpy(to, move->to - MARGIN, MARGIN + move->bytes + MARGIN) + MARGIN;
    faithful.fetched = move->fetched ? fetched : NULL;
    deliver(&faithful);
    go_wrong(move);

    const bool of_fetch = fault.kind == WRONG_FETCH || (fault.kind == DROPPED && move->fetched);
    const unsigned char *right = of_fetch ? fetched : faithful.to, *got = of_fetch ? move->fetched : move->to;
    const int margin = of_fetch ? 0 : 1;
    for (int at = -margin; !damage.seen && at < (int)move->bytes + margin; at++) {
        damage.seen = right[at] != got[at];
        damage.offset = at, damage.expected = right[at], damage.actual = got[at];
    }
}

static const recording *play_fault(fault_plan with, int ranks, ht_plan *plan)
{
    fault = with;
    damage.seen = false;
    return play(&(list){.ranks = ranks, .iteration_ns = {1000000, 1000000}, .move = move_with_fault}, plan);
}

static void assert_caught(const recording *result, int rank, int peer, int bytes, int window)
{
    char wanted[200];
    snprintf(wanted, sizeof wanted,
             "on rank %d (node%d), from rank %d: size %d, slot %d of %d, offset %d: expected 0x%02x, actual 0x%02x",
             rank, rank, peer, bytes, fault.slot, window, damage.offset, damage.expected, damage.actual);
    assert_true(damage.seen);
    assert_int_equal(result->status, HT_CORRUPT);
    assert_contains(result->error.message, wanted);
    assert_contains(result->json, wanted);
    assert_string_equal(result->points[result->point_count - 1].verified, "failed");
    assert_true(isnan(result->points[result->point_count - 1].time_ns));
}

TEST(faithful_transfers_pass_with_every_test_operation_and_kind_of_buffer)
{
    const char *const cases[] = {"latency --sizes 0,1,63,64,5000 --offset 1,4095",
                                 "pingpong --op get --sizes 0,1,4k",
                                 "exchange --op put --sizes 7,4097",
                                 "bandwidth --op get --sizes 1,64,65",
                                 "bibandwidth --sizes 1,64,4k --window 3 --offset 3",
                                 "latency --op accumulate --sizes 0,8,4k",
                                 "latency --op get-accumulate --sizes 8,72",
                                 "latency --op fetch-add",
                                 "latency --op compare-swap"};
    const char *const ways[] = {"", "--buffers rotate", "--verify all", "--verify all --buffers rotate"};
    for (size_t i = 0; i < HT_COUNT(cases) * HT_COUNT(ways); i++) {
        const recording *result =
            play(&(list){.iteration_ns = {1000}},
                 plan_of("%s %s --iterations 2 --warmup 1", cases[i / HT_COUNT(ways)], ways[i % HT_COUNT(ways)]));
        assert_string_equal(result->error.message, "");
        assert_string_equal(result->points[result->point_count - 1].verified, "passed");
    }
}

TEST(each_fault_in_any_slot_of_a_window_is_located_for_pushes_and_pulls)
{
    const fault_kind kinds[] = {DROPPED, SHIFTED, SWAPPED, FLIPPED, OVERRUN, SHORT};
    for (size_t i = 0; i < HT_COUNT(kinds); i++) {
        for (int slot = kinds[i] == SWAPPED; slot < 3; slot++) {
            const fault_plan with = {.kind = kinds[i], .slot = slot};
            assert_caught(play_fault(with, 2, plan_of("bandwidth --op put --sizes 100 --window 3")), 1, 0, 100, 3);
            assert_caught(play_fault(with, 2, plan_of("bandwidth --op get --sizes 100 --window 3")), 0, 1, 100, 3);
        }
    }
}

TEST(each_fault_of_an_atomic_is_located_at_the_target)
{
    const char *const ops[] = {"accumulate", "get-accumulate", "fetch-add", "compare-swap"};
    const fault_kind kinds[] = {FLIPPED, OVERRUN, UNDERRUN};
    for (size_t op = 0; op < HT_COUNT(ops); op++)
        for (size_t i = 0; i < HT_COUNT(kinds); i++)
            assert_caught(play_fault((fault_plan){.kind = kinds[i]}, 2, plan_of("latency --op %s --sizes 8", ops[op])),
                          1, 0, 8, 1);
    const fault_kind partial[] = {DROPPED, SHIFTED, SHORT};
    for (size_t i = 0; i < HT_COUNT(partial); i++)
        assert_caught(play_fault((fault_plan){.kind = partial[i]}, 2, plan_of("latency --op accumulate --sizes 64")), 1,
                      0, 64, 1);
}

TEST(a_wrong_or_missing_fetched_value_is_located_at_the_origin)
{
    const char *const ops[] = {"get-accumulate", "fetch-add", "compare-swap"};
    for (size_t i = 0; i < 2 * HT_COUNT(ops); i++) {
        const fault_plan with = {.kind = i % 2 ? DROPPED : WRONG_FETCH};
        assert_caught(play_fault(with, 2, plan_of("latency --op %s --sizes 8", ops[i / 2])), 0, 1, 8, 1);
    }
}

TEST(stale_data_is_caught_by_the_pass_after_the_timing)
{
    /* Iteration 0 is the first pass. Two visits have a warm-up and a timed one each, and 5 is the second pass. */
    const fault_plan stale = {.kind = STALE, .first = 5};
    const char *const counts = "--iterations 2 --warmup 1";
    assert_caught(play_fault(stale, 2, plan_of("latency --op put --sizes 1 %s", counts)), 1, 0, 1, 1);
    assert_caught(play_fault(stale, 2, plan_of("latency --op get --sizes 100 %s", counts)), 0, 1, 100, 1);
    assert_caught(play_fault(stale, 2, plan_of("latency --op fetch-add %s", counts)), 1, 0, 8, 1);
}

TEST(the_message_says_whether_nothing_arrived_or_too_much)
{
    assert_contains(play_fault((fault_plan){.kind = DROPPED}, 2, plan_of("latency --sizes 1"))->error.message,
                    "nothing arrived");
    const recording *result = play_fault((fault_plan){.kind = OVERRUN}, 2, plan_of("latency --sizes 0"));
    assert_caught(result, 1, 0, 0, 1);
    assert_contains(result->error.message, "overran");
}

TEST(replies_and_every_pair_are_checked)
{
    const char *const tests[] = {"latency", "pingpong --op put", "exchange", "bibandwidth --window 1"};
    for (size_t i = 0; i < HT_COUNT(tests); i++)
        assert_caught(play_fault((fault_plan){.kind = FLIPPED, .rank = 3}, 5, plan_of("%s --sizes 64", tests[i])), 1, 3,
                      64, 1);
}

TEST(one_bad_message_among_thousands_needs_verify_all)
{
    const fault_plan once = {.kind = FLIPPED, .slot = 41, .first = 33, .last = 33};
    assert_caught(play_fault(once, 2, plan_of("bandwidth --sizes 8 --iterations 50 --verify all")), 1, 0, 8, 64);
    assert_int_equal(play_fault(once, 2, plan_of("bandwidth --sizes 8 --iterations 50"))->status, HT_OK);
}

TEST(corruption_ends_the_sweep_and_keeps_the_points_before_it)
{
    /* The first visit to a size is a check, a warm-up and a timed iteration. */
    const recording *result = play_fault((fault_plan){.kind = DROPPED, .first = 3}, 2,
                                         plan_of("latency --sizes 8,16,32 --iterations 2 --warmup 1"));
    assert_caught(result, 1, 0, 16, 1);
    assert_int_equal(result->point_count, 2);
    assert_string_equal(result->points[0].verified, "passed");
    assert_string_equal(result->points[0].outcome, "cut-short");
}

TEST(unchecked_data_is_never_said_to_have_passed)
{
    const recording *result = play_fault((fault_plan){.kind = DROPPED}, 2, plan_of("latency --sizes 8 --verify off"));
    assert_string_equal(result->points[0].verified, "unchecked");
}

static uint64_t failed_swaps;

static void count_failed_swaps(transfer *move)
{
    failed_swaps += memcmp(move->to, &move->job->comparand, 8) != 0;
    deliver(move);
}

TEST(every_timed_compare_and_swap_succeeds)
{
    const char *const ways[] = {"", "--verify off", "--verify all", "--buffers rotate", "--buffers touch"};
    for (size_t i = 0; i < HT_COUNT(ways); i++) {
        play_point(&(list){.iteration_ns = {1000}, .move = count_failed_swaps},
                   plan_of("latency --op compare-swap --iterations 50 --warmup 1 %s", ways[i]));
        assert_int_equal(failed_swaps, 0);
    }
}

static const unsigned char *lowest, *highest, *latest;
static int moves;

static void note_source(transfer *move)
{
    lowest = !lowest || move->from < lowest ? move->from : lowest;
    highest = !highest || move->from > highest ? move->from : highest;
    moves += latest && move->from != latest;
    latest = move->from;
    deliver(move);
}

static void note_sources(const char *buffers)
{
    lowest = highest = latest = NULL;
    moves = 0;
    play_point(&(list){.iteration_ns = {1000}, .move = note_source},
               plan_of("latency --op put --sizes 8 --iterations 800 --verify off --buffers %s", buffers));
}

static uint64_t iterations_on_used_buffers;

/* It leaves a mark in each destination, which only filling the buffers again would remove. */
static void count_marks(transfer *move)
{
    iterations_on_used_buffers += memcmp(move->to, "the mark", 8) == 0;
    memcpy(move->to, "the mark", 8);
}

TEST(rotating_buffers_are_filled_once_and_not_in_each_visit)
{
    play_point(&(list){.iteration_ns = {1000}, .move = count_marks},
               plan_of("latency --op put --sizes 8 --iterations 800 --verify off --buffers rotate"));
    assert_int_equal(iterations_on_used_buffers, iterations_run(0) - 128 * HT_KIB / ht_machine_page_bytes());
}

TEST(rotating_buffers_go_past_the_cache_and_reused_ones_move_only_between_visits)
{
    note_sources("reuse");
    assert_int_equal(moves, 8 - 1);
    note_sources("rotate");
    assert_true(moves >= 800 && highest - lowest >= 65536);
}
