#include "support/unit.h"

#define assert_sizes(text, ...) \
    check_sizes(text, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void check_sizes(const char *text, const uint64_t *expected, size_t count)
{
    const ht_sizes *sizes = &plan_of("--sizes %s", text)->sizes;
    assert_int_equal(sizes->count, count);
    assert_memory_equal(sizes->bytes, expected, count * sizeof *expected);
}

TEST(a_list_keeps_its_order_and_drops_repeats)
{
    assert_sizes("8,64,4k", 8, 64, 4096);
    assert_sizes("4k,0,8,4096,0,4:16", 4096, 0, 8, 4, 16);
    assert_sizes("2147483647,2G", 2147483647, 2147483648);
}

TEST(a_range_doubles_adds_or_multiplies_up_to_its_end)
{
    assert_sizes("0:8", 0, 1, 2, 4, 8);
    assert_sizes("3:23", 3, 6, 12);
    assert_sizes("0:0", 0);
    assert_sizes("0:1k:+256", 0, 256, 512, 768, 1024);
    assert_sizes("1:1k:x4", 1, 4, 16, 64, 256, 1024);
    assert_sizes("1T:1T:x1G", 1099511627776);
    assert_sizes("1:10000:log5", 1, 10, 100, 1000, 10000);
}

TEST(a_logarithmic_range_between_words_has_whole_words_at_even_ratios)
{
    const ht_sizes *sizes = &plan_of("--sizes 800:100M:log50")->sizes;
    assert_int_equal(sizes->count, 50);
    assert_int_equal(sizes->bytes[0], 800);
    assert_int_equal(sizes->bytes[49], 104857600);
    for (size_t i = 1; i < 50; i++) {
        assert_int_equal(sizes->bytes[i] % 8, 0);
        /* 100M / 800 is 2^17. */
        assert_true(fabs((double)sizes->bytes[i] - 800 * exp2(17 * (double)i / 49)) <= 4);
    }
}

TEST(a_logarithmic_range_rises_from_one_end_to_the_other)
{
    for (int round = 0; round < 500; round++) {
        const unsigned long min = 1 + random_magnitude(30), max = min + random_magnitude(39);
        const ht_sizes *sizes = &plan_of("--sizes %lu:%lu:log%d", min, max, 2 + round % 60)->sizes;
        assert_int_equal(sizes->bytes[0], min);
        assert_int_equal(sizes->bytes[sizes->count - 1], max);
        for (size_t i = 1; i < sizes->count; i++)
            assert_true(sizes->bytes[i] > sizes->bytes[i - 1]);
    }
}

TEST(a_bad_list_is_refused_with_its_fault)
{
    const char *const cases[][2] = {
        {"2X", "'2X'"},     {"-1", "'-1'"},          {"4k:1k", "1k:4k?"},     {"1:8:+0", "step"},
        {"1:8:x1", "step"}, {"1:8:log1", "step"},    {"1:8:2", "not a step"}, {"0:8:log4", "start at 0"},
        {"", "not a size"}, {"8,", "not a size"},    {"8:", "not a size"},    {"1:8:x2:x2", "'2:x2'"},
        {"2T", "largest"},  {"0:10000:+1", "10000"}, {"1:1T:log1G", "10000"}};
    static ht_sizes sizes;
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_error error;
        assert_int_equal(ht_sizes_parse(cases[i][0], &sizes, &error), HT_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(plan_of("--sizes 1:10000:+1")->sizes.count, 10000);
}
