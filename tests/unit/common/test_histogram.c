#include "common/stats/histogram.h"
#include "support/unit.h"

static ht_histogram histogram;

static void fill_with_1_to(uint64_t count)
{
    memset(&histogram, 0, sizeof histogram);
    for (uint64_t time_ns = count; time_ns > 0; time_ns--)
        ht_histogram_add(&histogram, time_ns);
}

TEST(short_times_have_exact_percentiles_by_nearest_rank)
{
    fill_with_1_to(201);
    assert_real_equal(ht_histogram_percentile(&histogram, 50), 101);
    assert_real_equal(ht_histogram_percentile(&histogram, 99), 199);
    assert_real_equal(ht_histogram_count(&histogram), 201);
}

TEST(a_percentile_needs_a_time_above_it)
{
    const double cases[][2] = {{50, 2}, {99, 100}, {99.9, 1000}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        fill_with_1_to((uint64_t)cases[i][1] - 1);
        assert_true(isnan(ht_histogram_percentile(&histogram, cases[i][0])));
        fill_with_1_to((uint64_t)cases[i][1]);
        assert_true(ht_histogram_percentile(&histogram, cases[i][0]) > 0);
    }
}

TEST(percentiles_are_within_four_thousandths_of_the_exact_ones_at_every_scale)
{
    static uint64_t ascending[3000];
    for (unsigned bits = 1; bits <= 33; bits++) {
        fill_with_1_to(0);
        for (size_t i = 0; i < HT_COUNT(ascending); i++) {
            ascending[i] = (i ? ascending[i - 1] : 1) + random_magnitude(bits);
            ht_histogram_add(&histogram, ascending[i]);
        }
        for (size_t permille = 9; permille <= 999; permille += 9) {
            const double exact = (double)ascending[3 * permille - 1];
            assert_true(fabs(ht_histogram_percentile(&histogram, (double)permille / 10) - exact) <= 0.004 * exact);
        }
        assert_real_equal(histogram.max_ns, (double)ascending[2999]);
    }
}

TEST(no_percentile_is_above_the_maximum_and_no_time_is_lost)
{
    fill_with_1_to(0);
    ht_histogram_add(&histogram, 1 << 20);
    ht_histogram_add(&histogram, 1 << 20);
    assert_real_equal(ht_histogram_percentile(&histogram, 50), 1 << 20);
    ht_histogram_add(&histogram, UINT64_MAX);
    assert_real_equal(ht_histogram_count(&histogram), 3);
}
