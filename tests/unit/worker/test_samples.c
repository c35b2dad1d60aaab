/* A point's visits, kept apart by the distance between the cores. */
#include "support/unit.h"
#include "worker/measure/samples.h"

enum { NEAR_NS = 55, FAR_NS = 235 };

static ht_distances distances;
static ht_point_samples point;

static void begin(void)
{
    ht_point_samples_free(&point);
    distances = (ht_distances){0};
}

/* Each has ten iterations, and finds the fixed loop at 1,000 ns. */
static void visit(int count, double before_ns, double after_ns, double time_ns)
{
    const ht_visit made = {.sampler = {.step.median_ns = time_ns, .count = 5, .iterations = 10}};
    while (count--)
        ht_point_samples_add(&point, &made, ht_distances_add(&distances, before_ns, after_ns),
                             (ht_cores_state){(before_ns + after_ns) / 2, 1000}, false);
}

static ht_timing timing_so_far(void)
{
    ht_timing timing;
    ht_timing_so_far(&timing, &point, ht_point_samples_distance(&point, &distances), NULL);
    return timing;
}

static double median_of(const ht_sample_set *set)
{
    return ht_sample_set_estimate(set, &(ht_cores){0}).median;
}

TEST(noisy_trips_at_two_distances_are_told_apart_in_any_order)
{
    for (int trial = 0; trial < 100; trial++) {
        begin();
        const bool starts_far = random_below(2);
        for (int i = 0; i < 50; i++) {
            const bool is_far = i == 0 ? starts_far : random_below(2);
            const double percent = (is_far ? FAR_NS : NEAR_NS) / 100.0;
            assert_int_equal(ht_distances_add(&distances, percent * (double)(80 + random_below(50)),
                                              percent * (double)(80 + random_below(50))),
                             is_far != starts_far);
        }
    }
}

TEST(a_visit_in_which_the_cores_moved_or_were_not_timed_has_no_distance)
{
    begin();
    assert_int_equal(ht_distances_add(&distances, NEAR_NS, FAR_NS), HT_NO_DISTANCE);
    assert_int_equal(ht_distances_add(&distances, NAN, NAN), HT_NO_DISTANCE);
    assert_int_equal(ht_distances_add(&distances, NEAR_NS, NEAR_NS), 0);
}

TEST(distances_beyond_the_fourth_are_not_kept)
{
    begin();
    for (int i = 0; i < 7; i++)
        assert_int_equal(ht_distances_add(&distances, pow(3, i), pow(3, i)), i < 4 ? i : HT_NO_DISTANCE);
}

TEST(the_commoner_distance_gives_the_time_and_the_other_is_kept_beside_it)
{
    begin();
    visit(3, NEAR_NS, NEAR_NS, 160);
    visit(1, NEAR_NS, FAR_NS, 300);
    visit(7, FAR_NS, FAR_NS, 410);
    const ht_timing timing = timing_so_far();
    assert_int_equal(timing.set->count, 7);
    assert_real_equal(median_of(timing.set), 410);
    assert_int_equal(timing.other->count, 3);
    assert_real_equal(median_of(timing.other), 160);
    assert_int_equal(point.iterations, 110);
}

TEST(a_point_stays_at_the_tests_usual_distance_until_another_has_over_four_times_its_visits)
{
    begin();
    for (int elsewhere = 0; elsewhere < 100; elsewhere++)
        ht_distances_add(&distances, NEAR_NS, NEAR_NS);
    visit(2, NEAR_NS, NEAR_NS, 160);
    visit(8, FAR_NS, FAR_NS, 410);
    assert_real_equal(median_of(timing_so_far().set), 160);
    visit(1, FAR_NS, FAR_NS, 410);
    assert_real_equal(median_of(timing_so_far().set), 410);
}

TEST(where_no_trip_is_timed_all_visits_give_the_time)
{
    begin();
    visit(6, NAN, NAN, 900);
    assert_int_equal(timing_so_far().set->count, 6);
    assert_null(timing_so_far().other);
}

TEST(a_point_with_any_visit_has_a_time)
{
    const double trips_ns[] = {20, NEAR_NS, FAR_NS};
    for (int trial = 0; trial < 1000; trial++) {
        begin();
        for (uint64_t elsewhere = random_below(20); elsewhere > 0; elsewhere--)
            ht_distances_add(&distances, trips_ns[random_below(3)], trips_ns[random_below(3)]);
        for (uint64_t own = 1 + random_below(6); own > 0; own--)
            visit(1, trips_ns[random_below(3)], trips_ns[random_below(3)], 500);
        assert_real_equal(median_of(timing_so_far().set), 500);
    }
}

TEST(the_only_visit_gives_each_batch_as_a_sample)
{
    begin();
    const ht_visit only = {.sampler = {.samples = (double[]){3, 1, 2}, .count = 3, .step.median_ns = 2}};
    ht_point_samples_add(&point, &only, 0, (ht_cores_state){NAN, NAN}, true);
    assert_int_equal(point.at[0].count, 3);
    assert_memory_equal(point.at[0].times_ns, only.sampler.samples, 3 * sizeof(double));
}

TEST(a_visit_whose_starts_were_all_late_is_counted_and_gives_no_sample)
{
    begin();
    const ht_visit late = {.sampler = {.late = 256, .step.median_ns = NAN}};
    ht_point_samples_add(&point, &late, 0, (ht_cores_state){NAN, NAN}, false);
    assert_int_equal(point.late, 256);
    assert_int_equal(point.at[0].count, 0);
    assert_true(isnan(median_of(&point.at[0])));
}

TEST(cores_that_were_slower_than_at_their_best_widen_the_interval)
{
    begin();
    visit(6, NEAR_NS, NEAR_NS, 100);
    const ht_estimate estimate = ht_sample_set_estimate(&point.at[0], &(ht_cores){.best_loop_ns = 800});
    assert_real_equal(estimate.low, 100 * pow(0.8, 1.5));
    assert_real_equal(estimate.median, 100);
    assert_real_equal(estimate.high, 100 * pow(1.25, 1.5));
}
