#include "common/stats/cores.h"
#include "support/unit.h"

TEST(trips_within_a_fifth_are_one_distance_and_those_half_apart_are_two)
{
    assert_true(ht_same_distance(100, 120) && ht_same_distance(120, 100));
    assert_false(ht_same_distance(100, 150) || ht_same_distance(150, 100));
}

TEST(a_trip_that_was_not_timed_is_like_any)
{
    assert_true(ht_same_distance(NAN, 55) && ht_same_distance(235, NAN) && ht_same_distance(NAN, NAN));
}

TEST(the_usual_distance_is_never_between_two)
{
    for (int trial = 0; trial < 500; trial++) {
        double trips_ns[21];
        size_t count = 1 + 2 * random_below(11), far = 0;
        for (size_t i = 0; i < count; i++) {
            const bool is_far = random_below(2);
            trips_ns[i] = (is_far ? 200 : 50) * (1 + (double)random_below(21) / 100);
            far += is_far;
        }
        const double usual_ns = ht_usual_distance(trips_ns, count), least_ns = 2 * far > count ? 200 : 50;
        assert_true(usual_ns >= least_ns && usual_ns <= 1.21 * least_ns);
    }
}

TEST(only_trips_that_were_timed_have_a_say)
{
    assert_real_equal(ht_usual_distance((double[]){NAN, NAN, 55}, 3), 55);
    assert_true(isnan(ht_usual_distance((double[]){NAN}, 1)));
}

TEST(a_slowdown_widens_only_an_end_that_is_nearer_than_it)
{
    const ht_estimate widened = ht_allow_for_slowdown((ht_estimate){100, 99, 140}, 1.25);
    assert_real_equal(widened.median, 100);
    assert_real_equal(widened.low, 80);
    assert_real_equal(widened.high, 140);
}

TEST(a_slowdown_makes_no_interval_where_there_was_none)
{
    assert_true(isnan(ht_allow_for_slowdown((ht_estimate){100, NAN, NAN}, 1.25).low));
}

TEST(cores_that_were_not_timed_change_nothing)
{
    assert_real_equal(ht_allow_for_slowdown((ht_estimate){100, 99, 101}, NAN).low, 99);
}
