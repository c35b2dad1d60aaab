#include "analysis/import/line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/quote.h"
#include "common/records/records.h"

/* As a non-breaking space in Latin-1 and in UTF-8, the other typographic spaces, and a byte order mark. */
static const char *const SPACES[] = {"\xa0",         "\xc2\xa0",     "\xe2\x80\x82", "\xe2\x80\x83", "\xe2\x80\x87",
                                     "\xe2\x80\x89", "\xe2\x80\x8b", "\xe2\x80\xaf", "\xe3\x80\x80", "\xef\xbb\xbf"};

static bool is_in_run(char kind, char character)
{
    if (kind == ' ')
        return character == ' ';
    return kind == '9' ? isdigit((unsigned char)character) : isalpha((unsigned char)character);
}

const char *ht_log_after(const char *text, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (*pattern != '9' && *pattern != '@' && *pattern != ' ') {
            if (*text++ != *pattern)
                return NULL;
            continue;
        }
        if (!is_in_run(*pattern, *text))
            return NULL;
        while (is_in_run(*pattern, *text))
            text++;
    }
    return text;
}

const char *ht_log_find(const char *text, const char *pattern)
{
    for (const char *at = text; *at; at++)
        if ((at == text || *pattern != '9' || !isdigit((unsigned char)at[-1])) && ht_log_after(at, pattern))
            return at;
    return NULL;
}

int64_t ht_log_count(const char *text)
{
    const size_t digits = text ? strspn(text, HT_LOG_DIGITS) : 0;
    return digits > 0 && digits <= 15 ? strtoll(text, NULL, 10) : HT_ABSENT;
}

int64_t ht_log_count_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? ht_log_count(at + strlen(key)) : HT_ABSENT;
}

bool ht_log_is_count(const char *word)
{
    return ht_log_count(word) >= 0 && !word[strspn(word, HT_LOG_DIGITS)];
}

int ht_log_fit(const char *text, size_t max_bytes)
{
    size_t length = strnlen(text, max_bytes);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

static size_t escape_length(const char *text)
{
    if (text[1] == '(' && text[2])
        return 3;
    if (text[1] == ']') { /* as a shell sets the window's title */
        const size_t end = 1 + strcspn(text + 1, "\a\x1b");
        if (text[end] == '\a' || (text[end] && text[end + 1] == '\\'))
            return end + (text[end] == '\a' ? 1 : 2);
    }
    if (text[1] != '[')
        return 1;
    const size_t length = 2 + strspn(text + 2, HT_LOG_DIGITS ";:?");
    return length + (isalpha((unsigned char)text[length]) != 0);
}

static size_t space_length(const char *text)
{
    for (size_t i = 0; i < HT_COUNT(SPACES); i++)
        if (strncmp(text, SPACES[i], strlen(SPACES[i])) == 0)
            return strlen(SPACES[i]);
    return (unsigned char)text[0] == 0xc2 && ((unsigned char)text[1] & 0xe0) == 0x80 ? 2 : 0; /* a control */
}

void ht_log_clean(char *to, const ht_lines *from)
{
    const char *const end = from->text + from->length, *const full = to + HT_LOG_LINE_BYTES;
    for (const char *at = from->text; at < end && to < full;) {
        const unsigned char byte = (unsigned char)*at;
        if (byte >= ' ' && byte < 0x7f && byte != '`') {
            *to++ = *at++;
            continue;
        }
        size_t step = byte < 0x80 ? 1 : space_length(at);
        if (byte == '\x1b') {
            step = escape_length(at);
        } else if (step > 0) {
            *to = ' ';
            to += byte != 0 && byte != '`'; /* a file that a crash left with a hole has a great many zeros */
        } else {
            step = ht_utf8_length(at);
            to = step > 0 ? mempcpy(to, at, step) : stpcpy(to, "\xef\xbf\xbd");
        }
        at += step > 0 ? step : 1;
    }
    *to = '\0';
}

void ht_log_line_set(ht_log_line *line, const char *text)
{
    char *to = line->squeezed;
    line->text = to;
    line->comment = text[strspn(text, " ")] == '#';
    line->count = 0;
    for (const char *at = text + strspn(text, "# "); *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (line->count > 0)
            *to++ = ' ';
        if (line->count < HT_LOG_WORDS) {
            char *word = line->split + (to - line->squeezed);
            *(char *)mempcpy(word, at, length) = '\0';
            line->words[line->count] = word;
            line->ends[line->count++] = (size_t)(at - text) + length;
        }
        to = mempcpy(to, at, length);
        at += length;
    }
    *to = '\0';
}

bool ht_log_is_padded(const ht_log_line *line, size_t word)
{
    return line->ends[word] - line->ends[word - 1] > strlen(line->words[word]) + 1;
}
