#include "common/stats/pool.h"
#include "support/unit.h"

static const double LAUNCHES[] = {5, 1, 9, 3, 7, 2, 8, 4, 6};
static const ht_estimate OWN = {5, 4.9, 5.1};

static void assert_estimate(ht_estimate estimate, double median, double low, double high)
{
    assert_real_equal(estimate.median, median);
    assert_real_equal(estimate.low, low);
    assert_real_equal(estimate.high, high);
}

TEST(one_launch_keeps_its_own_interval_and_a_few_have_their_range)
{
    assert_estimate(ht_pool(LAUNCHES, 1, OWN), 5, 4.9, 5.1);
    assert_estimate(ht_pool(LAUNCHES, 2, OWN), 3, 1, 5);
    assert_estimate(ht_pool(LAUNCHES, 5, OWN), 5, 1, 9);
    assert_estimate(ht_pool(LAUNCHES, 8, OWN), 4.5, 1, 9);
}

/* At most one of nine lies below the median 10 times in 512, which is under 2.5%; at most two, 46 times. */
TEST(nine_launches_have_an_interval_that_leaves_out_the_farthest)
{
    assert_estimate(ht_pool(LAUNCHES, 9, OWN), 5, 2, 8);
}

TEST(a_launch_without_a_value_is_left_out)
{
    assert_estimate(ht_pool((double[]){NAN, 2, 4}, 3, OWN), 3, 2, 4);
    assert_true(isnan(ht_pool((double[]){NAN}, 1, OWN).median));
}

TEST(the_interval_of_another_value_is_not_passed_on)
{
    assert_true(isnan(ht_pool((double[]){6}, 1, OWN).low));
}

enum { NEAR_NS = 55, FAR_NS = 235 };

static ht_figure figure(size_t launch, double handoff_ns, double time_ns)
{
    return (ht_figure){{time_ns, time_ns - 1, time_ns + 1}, handoff_ns, 1, launch};
}

TEST(a_point_has_a_second_figure_only_where_it_has_a_time_at_another_distance)
{
    ht_record record = ht_record_blank(HT_RECORD_POINT);
    ht_point_record *point = &record.as.point;
    ht_figure figures[HT_MAX_FIGURES];
    point->time_ns = 160;
    assert_int_equal(ht_figures_of(point, 7, figures), 1);
    point->other_distance.time_ns = 410;
    point->other_distance.handoff_ns = FAR_NS;
    assert_int_equal(ht_figures_of(point, 7, figures), 2);
    assert_real_equal(figures[0].time.median, 160);
    assert_real_equal(figures[1].time.median, 410);
    assert_int_equal(figures[1].launch, 7);
}

TEST(launches_at_two_distances_are_never_mixed)
{
    for (int trial = 0; trial < 300; trial++) {
        ht_figure figures[15];
        size_t far = 0;
        for (size_t i = 0; i < HT_COUNT(figures); i++) {
            const bool is_far = i < 2 ? i : random_below(2);
            figures[i] = figure(i, (is_far ? FAR_NS : NEAR_NS) + (double)random_below(10),
                                (is_far ? 400 : 160) + (double)random_below(20));
            far += is_far;
        }
        const double usual_ns = ht_pool_distance(figures, 15, NAN);
        const ht_pooled at = ht_pool_at(figures, 15, usual_ns), elsewhere = ht_pool_elsewhere(figures, 15, usual_ns);
        const ht_pooled *of_far = far > 7 ? &at : &elsewhere, *of_near = far > 7 ? &elsewhere : &at;
        assert_int_equal(of_far->launches, far);
        assert_int_equal(of_near->launches, 15 - far);
        assert_true(of_far->time.low >= 399 && of_near->time.high <= 180);
    }
}

TEST(a_point_keeps_its_curves_distance_until_another_has_over_four_times_the_launches)
{
    ht_figure figures[6] = {figure(0, NEAR_NS, 160)};
    for (size_t i = 1; i < 6; i++)
        figures[i] = figure(i, FAR_NS, 410);
    assert_real_equal(ht_pool_distance(figures, 5, NEAR_NS), NEAR_NS);
    assert_real_equal(ht_pool_distance(figures, 6, NEAR_NS), FAR_NS);
}

TEST(a_launch_that_saw_both_distances_counts_once_at_each)
{
    const ht_figure figures[] = {figure(0, NEAR_NS, 160), figure(0, FAR_NS, 410), figure(1, NEAR_NS, 170)};
    assert_estimate(ht_pool_at(figures, 3, NEAR_NS).time, 165, 160, 170);
    assert_estimate(ht_pool_elsewhere(figures, 3, NEAR_NS).time, 410, 409, 411);
    assert_int_equal(ht_pool_at(figures, 3, NAN).launches, 2);
}

TEST(launches_that_timed_no_trip_are_all_pooled)
{
    const ht_figure figures[] = {figure(0, NAN, 160), figure(1, NAN, 410)};
    const double usual_ns = ht_pool_distance(figures, 2, NAN);
    assert_estimate(ht_pool_at(figures, 2, usual_ns).time, 285, 160, 410);
    assert_int_equal(ht_pool_elsewhere(figures, 2, usual_ns).launches, 0);
}

TEST(the_pooled_interval_allows_for_the_launches_median_slowdown)
{
    ht_figure figures[] = {figure(0, NEAR_NS, 99), figure(1, NEAR_NS, 100), figure(2, NEAR_NS, 101)};
    figures[0].core_slowdown = 3;
    figures[1].core_slowdown = 1.25;
    assert_estimate(ht_pool_at(figures, 3, NEAR_NS).time, 100, 80, 125);
}
