#include <iconv.h>

#include "common/base/alloc.h"
#include "common/base/quote.h"
#include "support/unit.h"

typedef void quoter(FILE *out, const char *text);

static char *quoted(quoter *quote, const char *text)
{
    static char result[512];
    FILE *out = ht_must(fmemopen(result, sizeof result, "w"));
    result[0] = '\0';
    quote(out, text);
    fclose(out);
    return result;
}

TEST(json_escapes_what_would_end_a_string_or_a_line)
{
    assert_string_equal(quoted(ht_quote_json, "a\"b\\c\n\x1f"), "\"a\\\"b\\\\c\\u000a\\u001f\"");
    assert_string_equal(quoted(ht_quote_json, "\xc2\xb5\xff"), "\"\xc2\xb5\xef\xbf\xbd\"");
}

/* By the C library. UTF-16 has no place for surrogates or for anything past U+10FFFF. */
static bool is_utf8(iconv_t decoder, char *text)
{
    char units[1024], *out = units;
    size_t left = strlen(text), budget = sizeof units;
    return iconv(decoder, &text, &left, &out, &budget) != (size_t)-1;
}

TEST(json_is_always_valid_utf8_and_valid_text_is_unchanged)
{
    const char edges[] = "a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff";
    const size_t count = sizeof edges - 1;
    iconv_t decoder = iconv_open("UTF-16LE", "UTF-8");
    assert_true((intptr_t)decoder != -1);
    for (size_t i = 0; i < count * count * 9; i++) {
        const size_t rest = i / count / count;
        char text[] = {edges[i % count], edges[i / count % count], "a\x80"[rest % 3], "a\xbf"[rest / 3], '\0'};
        char *json = quoted(ht_quote_json, text);
        assert_true(is_utf8(decoder, json));
        assert_int_equal(strstr(json, text) && strlen(json) == strlen(text) + 2, is_utf8(decoder, text));
    }
    iconv_close(decoder);
}

TEST(csv_cells_follow_rfc_4180_and_are_never_formulas)
{
    const char *const cases[][2] = {
        {"put", "put"},       {"", ""},          {"a,b", "\"a,b\""},   {"a\"b", "\"a\"\"b\""},
        {"a\nb", "\"a\nb\""}, {"=1+1", "'=1+1"}, {"@a,b", "\"'@a,b\""}};
    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_string_equal(quoted(ht_quote_csv, cases[i][0]), cases[i][1]);
}

TEST(the_shell_reads_a_quoted_word_as_itself)
{
    const char alphabet[] = "ab '\"\\$*?~#;&|(){}\n\t=-";
    static char words[500][8];
    ht_text text;
    fputs("printf '%s/'", ht_text_open(&text));
    for (size_t i = 0; i < HT_COUNT(words); i++) {
        for (size_t at = 0; at < i % 8; at++)
            words[i][at] = alphabet[random_below(sizeof alphabet - 1)];
        fprintf(text.stream, " %s", quoted(ht_quote_shell, words[i]));
    }
    char *command = ht_text_close(&text), printed[sizeof words + 1] = "", *rest = printed;
    FILE *shell = ht_must(popen(command, "r")); /* NOLINT(cert-env33-c): the shell is the reference */
    assert_true(fread(printed, 1, sizeof words, shell) > 0);
    assert_int_equal(pclose(shell), 0);
    free(command);
    for (size_t i = 0; i < HT_COUNT(words); i++)
        assert_string_equal(strsep(&rest, "/"), words[i]);
    assert_string_equal(quoted(ht_quote_shell, "--sizes=1:4M"), "--sizes=1:4M");
}

TEST(control_characters_do_not_reach_a_terminal)
{
    assert_string_equal(quoted(ht_quote_terminal, "\x1b[1m\x7f\xc2\x9b\xc2\xb5\r"), "?[1m?"
                                                                                    "?\xc2\xb5?");
}
