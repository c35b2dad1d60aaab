#include "support/unit.h"

static const char *const ROWS[] = {NULL, "latency", "bandwidth", "bibandwidth", "rate"};
static const ht_names NAMES = HT_NAMES(ROWS);

TEST(only_a_whole_name_is_found)
{
    assert_int_equal(ht_names_find(&NAMES, "bandwidth"), 2);
    assert_int_equal(ht_names_find(&NAMES, "band"), -1);
    assert_int_equal(ht_names_find(&NAMES, ""), -1);
    assert_null(ht_name(&NAMES, 5));
    assert_string_equal(ht_names_join(&NAMES, HT_BIT(0) | HT_BIT(1) | HT_BIT(4), "|").text, "latency|rate");
}

TEST(a_typing_mistake_leads_to_the_name_and_another_word_to_none)
{
    const char *const cases[][2] = {{"bandwith", "bandwidth"},
                                    {"bi-bandwidth", "bibandwidth"},
                                    {"LATENCY", "latency"},
                                    {"lat", "latency"},
                                    {"rtae", "rate"}};
    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_string_equal(ht_names_nearest(&NAMES, cases[i][0]), cases[i][1]);
    assert_null(ht_names_nearest(&NAMES, "pingpong"));
    assert_null(ht_names_nearest(&NAMES, ""));
}

TEST(a_very_long_word_still_gets_the_list_of_choices)
{
    char word[3000] = "";
    memset(word, 'x', sizeof word - 1);
    ht_error error;
    assert_int_equal(ht_names_choose(&NAMES, "test", word, &(int){0}, &error), HT_USAGE);
    assert_contains(error.message, "latency, bandwidth, bibandwidth, rate");
}

TEST(a_very_long_word_is_like_no_short_name)
{
    char word[200] = "";
    memset(word, 'x', sizeof word - 1);
    assert_null(ht_names_nearest(&NAMES, word));
}
