/* Drift and two peaks: found where they are planted, and seldom in steady noise. */
#include "common/stats/steadiness.h"
#include "support/unit.h"

enum { ROUNDS = 400, MOST = 256 };

static const size_t COUNTS[] = {32, 64, MOST};

static double uniform(void)
{
    return ((double)random_below(1 << 30) + 0.5) / (1 << 30);
}

static double normal(void)
{
    const double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

/* Each gives the sample at `when`, from 0 to 1. */
typedef double source(double when);
#define SOURCE(name, value)         \
    static double name(double when) \
    {                               \
        (void)when;                 \
        return (value);             \
    }

SOURCE(constant, 100)
SOURCE(steady, 100 + 3 * normal())
SOURCE(wide, 100 * exp(0.25 * normal()))
SOURCE(flat, 100 + 100 * uniform())
SOURCE(skewed, 100 - 50 * log(uniform()))
SOURCE(with_outliers, steady(when) + (uniform() < 0.08 ? 10000 * uniform() : 0))
SOURCE(slightly_rising, steady(when) * (1 + 0.1 * when))
SOURCE(rising, steady(when) * (1 + 0.6 * when))
SOURCE(stepping_down, steady(when) * (when < 0.5 ? 1.5 : 1))
SOURCE(two_levels, steady(when) + (uniform() < 0.5 ? 60 : 0))

static ht_two_levels levels;

static double share_found(bool (*test)(const double *, size_t, ht_two_levels *), source *draw, size_t count)
{
    int found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double samples[MOST];
        for (size_t i = 0; i < count; i++)
            samples[i] = draw((double)i / (double)count);
        found += test(samples, count, &levels);
    }
    return (double)found / ROUNDS;
}

TEST(a_planted_drift_is_found_with_its_levels)
{
    for (size_t i = 0; i < HT_COUNT(COUNTS); i++) {
        assert_true(share_found(ht_samples_drift, rising, COUNTS[i]) >= 0.99);
        assert_true(share_found(ht_samples_drift, stepping_down, COUNTS[i]) >= 0.99);
        assert_true(fabs(levels.one - 150) < 8 && fabs(levels.other - 100) < 5);
    }
}

TEST(planted_peaks_are_found_with_their_levels)
{
    for (size_t i = 0; i < HT_COUNT(COUNTS); i++) {
        assert_true(share_found(ht_samples_have_two_peaks, two_levels, COUNTS[i]) >= 0.98);
        assert_true(fabs(levels.one - 100) < 8 && fabs(levels.other - 160) < 8);
    }
}

TEST(noise_of_one_steady_state_raises_an_alarm_under_1_time_in_100)
{
    source *const sources[] = {constant, steady, wide, flat, skewed, with_outliers, slightly_rising};
    for (size_t kind = 0; kind < HT_COUNT(sources); kind++) {
        for (size_t i = 0; i < HT_COUNT(COUNTS); i++) {
            const double drift = share_found(ht_samples_drift, sources[kind], COUNTS[i]);
            const double peaks = share_found(ht_samples_have_two_peaks, sources[kind], COUNTS[i]);
            if (drift >= 0.01 || peaks >= 0.01)
                fail_msg("source %zu, %zu samples: drift %g, peaks %g", kind, COUNTS[i], drift, peaks);
        }
    }
}

TEST(under_30_samples_show_nothing)
{
    assert_true(share_found(ht_samples_drift, stepping_down, 29) == 0);
    assert_true(share_found(ht_samples_have_two_peaks, two_levels, 29) == 0);
    assert_true(share_found(ht_samples_drift, stepping_down, 30) > 0.9);
}
