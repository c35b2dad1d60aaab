#include <inttypes.h>
#include <stdio.h>

#include "support/unit.h"

typedef unsigned __int128 wide;

static uint64_t parsed(const char *text, ht_unit unit)
{
    uint64_t value = 0;
    ht_error error;
    if (ht_units_parse(text, unit, &value, &error) != HT_OK)
        fail_msg("%s", error.message);
    return value;
}

static void assert_refused(const char *text, ht_unit unit)
{
    uint64_t value = 7;
    ht_error error;
    assert_int_equal(ht_units_parse(text, unit, &value, &error), HT_USAGE);
    assert_contains(error.message, text);
    assert_int_equal(value, 7);
}

TEST(sizes_are_in_powers_of_1024_however_they_are_spelt)
{
    const char *const spellings[] = {"4k", "4K", "4KB", "4KiB", "4 kib", "4096", "4096B", "04096"};
    for (size_t i = 0; i < HT_COUNT(spellings); i++)
        assert_int_equal(parsed(spellings[i], HT_UNIT_BYTES), 4096);
    assert_int_equal(parsed("1MiB", HT_UNIT_BYTES), 1048576);
    assert_int_equal(parsed("3g", HT_UNIT_BYTES), 3221225472);
    assert_int_equal(parsed("1.5k", HT_UNIT_BYTES), 1536);
}

TEST(counts_durations_and_percentages_are_decimal)
{
    assert_int_equal(parsed("10k", HT_UNIT_COUNT), 10000);
    assert_int_equal(parsed("9223372036854775807", HT_UNIT_COUNT), INT64_MAX);
    assert_int_equal(parsed("0.1s", HT_UNIT_NS), 100000000);
    assert_int_equal(parsed("60", HT_UNIT_NS), 60000000000);
    assert_int_equal(parsed("2min", HT_UNIT_NS), 120000000000);
    assert_int_equal(parsed("1.5\xc2\xb5s", HT_UNIT_NS), 1500);
    assert_int_equal(parsed("0.5%", HT_UNIT_PER_MILLION), 5000);
}

TEST(what_is_not_exactly_a_value_is_refused_and_quoted)
{
    const char *const sizes[] = {"",     "2X",  "-1",   "k",   ".",   "1.2.3",    "1e3",
                                 "0x10", "0.5", "0.1k", "nan", "4kk", "8388608T", "18446744073709551617"};
    for (size_t i = 0; i < HT_COUNT(sizes); i++)
        assert_refused(sizes[i], HT_UNIT_BYTES);
    assert_refused("9223372036854775808", HT_UNIT_COUNT);
    assert_refused("0.5ns", HT_UNIT_NS);
    assert_refused("2", HT_UNIT_PER_MILLION);
}

TEST(decimal_fractions_agree_with_128_bit_arithmetic)
{
    for (int round = 0; round < 20000; round++) {
        const uint64_t thousandths = random_magnitude(50) * (round % 2 ? 125 : 1), power = random_below(5);
        const wide scaled = (wide)thousandths << (10 * power);
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 ".%03" PRIu64 "%c", thousandths / 1000, thousandths % 1000,
                 "BkMGT"[power]);
        if (scaled % 1000 == 0 && scaled / 1000 <= INT64_MAX)
            assert_int_equal(parsed(text, HT_UNIT_BYTES), (uint64_t)(scaled / 1000));
        else
            assert_refused(text, HT_UNIT_BYTES);
    }
}

TEST(exact_labels_read_back_as_the_same_value)
{
    const uint64_t factors[] = {1, 1000, 1024, 1000000, 1 << 20, 60000000000};
    for (int round = 0; round < 5000; round++) {
        const uint64_t value = random_magnitude(13) * factors[random_below(HT_COUNT(factors))];
        for (ht_unit unit = HT_UNIT_BYTES; unit <= HT_UNIT_PER_MILLION; unit++)
            assert_int_equal(parsed(ht_label_value(value, unit).text, unit), value);
        assert_int_equal(parsed(ht_label_bytes(value).text, HT_UNIT_BYTES), value);
        assert_true(parsed(ht_label_memory(value).text, HT_UNIT_BYTES) >= value);
    }
}

TEST(labels_are_short_and_keep_their_digits)
{
    assert_string_equal(ht_label_bytes(4096).text, "4 KiB");
    assert_string_equal(ht_label_bytes(4097).text, "4097 B");
    assert_string_equal(ht_label_memory((512 << 20) + 1).text, "513 MiB");
    assert_string_equal(ht_label_memory(UINT64_MAX).text, "16 EiB");
    assert_string_equal(ht_label_value(30000000, HT_UNIT_NS).text, "30ms");
    assert_string_equal(ht_label_real(0.05, 4).text, "0.05000");
    assert_string_equal(ht_label_real(1234567.8, 4).text, "1234568");
    /* A file keeps 32938754.50 of this. */
    assert_string_equal(ht_label_real(32938754.504, 4).text, ht_label_real(32938754.5, 4).text);
    assert_string_equal(ht_label_real(NAN, 4).text, "");
}

static uint64_t saturated(wide value)
{
    return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

TEST(arithmetic_saturates_where_128_bits_overflow_64)
{
    for (int round = 0; round < 50000; round++) {
        const uint64_t a = round % 2 ? random_magnitude(64) : ~random_magnitude(64), b = random_magnitude(64);
        assert_int_equal(ht_add(a, b), saturated((wide)a + b));
        assert_int_equal(ht_mul(a, b), saturated((wide)a * b));
        if (b != 0)
            assert_int_equal(ht_round_up(a, b), saturated(((wide)a + b - 1) / b * b));
    }
    assert_int_equal(ht_to_count(NAN), 0);
    assert_int_equal(ht_to_count(-1), 0);
    assert_int_equal(ht_to_count(2.9), 2);
    assert_int_equal(ht_to_count(0x1p64), UINT64_MAX);
}
