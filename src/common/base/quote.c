#include "common/base/quote.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd" /* U+FFFD */

/* The byte ranges are those of table 3-7 in the Unicode standard. */
size_t ht_utf8_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return 0;
    const size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    const unsigned low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    const unsigned high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

typedef void character_writer(FILE *out, const unsigned char *character, size_t length);

static void each_character(FILE *out, const char *text, character_writer *write)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t length = ht_utf8_length((const char *)at);
        if (length == 0)
            fputs(REPLACEMENT_CHARACTER, out);
        else
            write(out, at, length);
        at += length ? length : 1;
    }
}

static void json_character(FILE *out, const unsigned char *character, size_t length)
{
    if (*character == '"' || *character == '\\')
        fprintf(out, "\\%c", *character);
    else if (*character < 0x20)
        fprintf(out, "\\u%04x", *character);
    else
        fwrite(character, 1, length, out);
}

void ht_quote_json(FILE *out, const char *text)
{
    fputc('"', out);
    each_character(out, text, json_character);
    fputc('"', out);
}

static void csv_character(FILE *out, const unsigned char *character, size_t length)
{
    if (*character == '"')
        fputc('"', out);
    fwrite(character, 1, length, out);
}

void ht_quote_csv(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    const bool formula = *text && strchr("=+-@\t\r", *text);
    fprintf(out, "%s%s", quote, formula ? "'" : "");
    each_character(out, text, csv_character);
    fputs(quote, out);
}

static void markup_character(FILE *out, const unsigned char *character, size_t length)
{
    const bool control = (*character < 0x20 && *character != '\n' && *character != '\t') || *character == 0x7f;
    const bool noncharacter = *character == 0xef && character[1] == 0xbf && character[2] >= 0xbe;
    if (control || noncharacter)
        fputs(REPLACEMENT_CHARACTER, out);
    else if (strchr("<>&\"'", *character))
        fprintf(out, "&#%d;", *character);
    else
        fwrite(character, 1, length, out);
}

void ht_quote_markup(FILE *out, const char *text)
{
    each_character(out, text, markup_character);
}

void ht_quote_shell(FILE *out, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@";
    if (*word && word[strspn(word, PLAIN)] == '\0') {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

void ht_quote_command(FILE *out, char *const *words)
{
    for (size_t i = 0; words[i]; i++) {
        fputs(i ? " " : "", out);
        ht_quote_shell(out, words[i]);
    }
}

static void terminal_character(FILE *out, const unsigned char *character, size_t length)
{
    const bool control = *character < 0x20 || *character == 0x7f || (*character == 0xc2 && character[1] < 0xa0);
    if (control)
        fputc('?', out);
    else
        fwrite(character, 1, length, out);
}

void ht_quote_terminal(FILE *out, const char *text)
{
    each_character(out, text, terminal_character);
}
