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
