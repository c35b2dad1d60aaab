/* The search for steps, on curves whose steps are known. */
#include "support/unit.h"
#include "worker/benchmarks/survey/jumps.h"

typedef struct {
    uint64_t step_past; /* 0: none */
    double factor;
    bool odd_sizes_cost_more;
    uint64_t unit, most;
    bool busy;
} curve;

/* A straight line under 3% noise, in which one timing in fifty is disturbed, or on a busy host one in five. */
static void time_curve(void *context, const uint64_t bytes[HT_JUMP_SIZES],
                       double times_ns[HT_JUMP_SIZES][HT_JUMP_ROUNDS])
{
    const curve *shape = context;
    for (int i = 0; i < HT_JUMP_SIZES; i++) {
        assert_true(bytes[i] <= shape->most && bytes[i] % shape->unit == 0);
        for (int round = 0; round < HT_JUMP_ROUNDS; round++) {
            double time_ns = 400 + 0.1 * (double)bytes[i];
            time_ns *= shape->step_past && bytes[i] > shape->step_past ? shape->factor : 1;
            time_ns *= shape->odd_sizes_cost_more && bytes[i] % 8 != 0 ? 1.5 : 1;
            time_ns *= random_below(shape->busy ? 5 : 50) == 0 ? 5 : 1;
            times_ns[i][round] = time_ns * (0.97 + (double)random_below(61) / 1000);
        }
    }
}

TEST(a_step_up_or_down_is_found_to_the_byte)
{
    int found = 0;
    for (int trial = 0; trial < 400; trial++) {
        const uint64_t low = UINT64_C(64) << random_below(14), unit = trial % 4 < 2 ? 1 : 8;
        curve shape = {low + random_below(low / unit) * unit, trial % 2 ? 1.6 : 0.6, .unit = unit, .most = 2 * low};
        ht_jump jump;
        if (!ht_jump_find(time_curve, &shape, low, 2 * low, unit, &jump))
            continue;
        found++;
        assert_int_equal(jump.bytes, shape.step_past);
        assert_true(fabs(jump.above_ns / jump.below_ns / shape.factor - 1) < 0.1);
    }
    assert_in_range(found, 380, 400);
}

TEST(a_step_is_mostly_found_on_a_busy_host_too)
{
    int found = 0;
    for (int trial = 0; trial < 400; trial++) {
        curve shape = {1234, 1.6, .unit = 1, .most = 2048, .busy = true};
        ht_jump jump;
        if (ht_jump_find(time_curve, &shape, 1024, 2048, 1, &jump)) {
            found++;
            assert_int_equal(jump.bytes, 1234);
        }
    }
    assert_in_range(found, 280, 400);
}

TEST(below_a_cache_line_only_a_rise_is_a_step)
{
    ht_jump jump;
    assert_true(ht_jump_confirm(time_curve, &(curve){63, 1.6, .unit = 1, .most = 128}, 63, 128, 1, &jump));
    assert_false(ht_jump_confirm(time_curve, &(curve){63, 0.6, .unit = 1, .most = 128}, 63, 128, 1, &jump));
}

TEST(a_straight_line_has_no_step)
{
    for (int trial = 0; trial < 2000; trial++) {
        const uint64_t low = UINT64_C(1) << random_below(20);
        curve shape = {.unit = 1, .most = 2 * low, .busy = trial % 2};
        ht_jump jump;
        assert_false(ht_jump_find(time_curve, &shape, low, 2 * low, 1, &jump));
    }
}

TEST(a_size_that_is_slow_for_being_odd_is_no_step)
{
    curve shape = {.odd_sizes_cost_more = true, .unit = 1, .most = 8192};
    ht_jump jump;
    for (uint64_t bytes = 4000; bytes < 4200; bytes++)
        assert_false(ht_jump_confirm(time_curve, &shape, bytes, shape.most, 1, &jump));
}

/* A straight line, whose time triples while the cores are far apart. They move once in `*context` timings. */
static void time_moving_cores(void *context, const uint64_t bytes[HT_JUMP_SIZES],
                              double times_ns[HT_JUMP_SIZES][HT_JUMP_ROUNDS])
{
    bool is_far = random_below(2);
    for (int round = 0; round < HT_JUMP_ROUNDS; round++) {
        for (int i = 0; i < HT_JUMP_SIZES; i++) {
            is_far ^= random_below(*(const uint64_t *)context) == 0;
            times_ns[i][round] = (400 + 0.1 * (double)bytes[i]) * (is_far ? 3 : 1);
        }
    }
}

TEST(a_move_of_the_cores_is_no_step)
{
    for (int trial = 0; trial < 4000; trial++) {
        uint64_t stay = UINT64_C(2) << trial % 6;
        ht_jump jump;
        assert_false(ht_jump_confirm(time_moving_cores, &stay, 1234, 2048, 1, &jump));
    }
}
