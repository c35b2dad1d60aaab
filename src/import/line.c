#include "import/line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/quote.h"
#include "model/records.h"

#define DIGITS "0123456789"
#define CTIME "@ @ 9 9:9:9 9"

enum { CTIME_BYTES = 24, TAG_END_BYTES = 9, EPOCH_DIGITS = 10 };

/* Each may go on with a fraction and a zone. */
static const char *const TIMESTAMPS[] = {"9-9-9T9:9:9", "9-9-9 9:9:9", "9/9/9 9:9:9", CTIME, "@ 9 9:9:9", "9:9:9"};

/* As a non-breaking space in Latin-1 and in UTF-8, the other typographic spaces, and a byte order mark. */
static const char *const SPACES[] = {"\xa0",         "\xc2\xa0",     "\xe2\x80\x82", "\xe2\x80\x83", "\xe2\x80\x87",
                                     "\xe2\x80\x89", "\xe2\x80\x8b", "\xe2\x80\xaf", "\xe3\x80\x80", "\xef\xbb\xbf"};

/* These look like a launcher's label, and are a program's own words. */
static const char *const NOT_LABELS[] = {"mpi-ping: ", "nprocs: ", "FAILED: ", "Error: ", "9: 9 bytes"};

static bool is_in_run(char kind, char character)
{
    if (kind == ' ')
        return character == ' ';
    return kind == '9' ? isdigit((unsigned char)character) : isalpha((unsigned char)character);
}

const char *ht_log_after(const char *text, const char *pattern)
{
    for (; *pattern; pattern++) {
        const bool is_run = *pattern == '9' || *pattern == '@' || *pattern == ' ';
        if (is_run ? !is_in_run(*pattern, *text) : *text != *pattern)
            return NULL;
        for (text++; is_run && is_in_run(*pattern, *text);)
            text++;
    }
    return text;
}

int64_t ht_log_count(const char *text)
{
    const size_t digits = text ? strspn(text, DIGITS) : 0;
    return digits > 0 && digits <= 15 ? strtoll(text, NULL, 10) : HT_ABSENT;
}

int64_t ht_log_count_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? ht_log_count(at + strlen(key)) : HT_ABSENT;
}

bool ht_log_is_count(const char *word)
{
    return ht_log_count(word) >= 0 && !word[strspn(word, DIGITS)];
}

int ht_log_fit(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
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
    const size_t length = 2 + strspn(text + 2, DIGITS ";:?");
    return length + (isalpha((unsigned char)text[length]) != 0);
}

static size_t space_length(const char *text)
{
    for (size_t i = 0; i < HT_COUNT(SPACES); i++)
        if (strncmp(text, SPACES[i], strlen(SPACES[i])) == 0)
            return strlen(SPACES[i]);
    return (unsigned char)text[0] == 0xc2 && ((unsigned char)text[1] & 0xe0) == 0x80 ? 2 : 0; /* a control */
}

/* A byte that is no part of UTF-8 is taken for Latin-1. */
static void copy_characters(char *to, const char *from, size_t length)
{
    const char *const end = from + length, *const full = to + HT_LOG_LINE_BYTES;
    while (from < end && to < full) {
        const unsigned char byte = (unsigned char)*from;
        size_t step = byte < 0x80 ? 1 : space_length(from);
        if (byte >= ' ' && byte < 0x7f) {
            *to++ = *from;
        } else if (byte == '\x1b') {
            step = escape_length(from);
        } else if (step > 0) {
            *to = ' ';
            to += byte != 0; /* a file that a crash left with a hole has a great many zeros */
        } else if ((step = ht_utf8_length(from)) > 0) {
            to = mempcpy(to, from, step);
        } else {
            step = 1;
            if (byte > 0xa0)
                *to++ = (char)(0xc0 | byte >> 6);
            *to++ = (char)(byte > 0xa0 ? 0x80 | (byte & 0x3f) : '?');
        }
        from += step;
    }
    *to = '\0';
}

static void set_label(ht_log_line *line, const char *start, const char *end)
{
    const size_t used = strlen(line->label);
    snprintf(line->label + used, sizeof line->label - used, "%.*s ",
             ht_log_fit(start, ht_min((size_t)(end - start), sizeof line->label - used)), start);
}

/* Open MPI tags each piece that a rank flushes, so its tags and their times also stand within a line. */
static void remove_tags(ht_log_line *line, char *text)
{
    for (char *end = text; (end = strstr(end, "<std"));) {
        if (!ht_log_after(end, "<stdout>:") && !ht_log_after(end, "<stderr>:")) {
            end++;
            continue;
        }
        char *start = end, *bracket = NULL;
        while (start > text && start[-1] == ']' && (bracket = memrchr(text, '[', (size_t)(start - text))))
            start = bracket;
        const char *ranks = start;
        while (ranks < end && memchr(ranks, ' ', strcspn(ranks, "]")))
            ranks += strcspn(ranks, "]") + 1; /* a time */
        if (!line->label[0] && ranks < end)
            set_label(line, ranks, end);
        if (start - text >= CTIME_BYTES && ht_log_after(start - CTIME_BYTES, CTIME) == start)
            start -= CTIME_BYTES;
        memmove(start, end + TAG_END_BYTES, strlen(end + TAG_END_BYTES) + 1);
        end = start;
    }
}

static size_t timestamp_length(const char *text)
{
    const char *end = strspn(text, DIGITS) == EPOCH_DIGITS ? ht_log_after(text, "9.9") : NULL;
    for (size_t i = 0; !end && i < HT_COUNT(TIMESTAMPS); i++)
        end = ht_log_after(text, TIMESTAMPS[i]);
    if (!end)
        return 0;
    end += strspn(end, DIGITS ".,:+-Z");
    /* GitLab's runner adds the stream. */
    const bool has_stream = end[-1] == 'Z' && (ht_log_after(end, " 9O") || ht_log_after(end, " 9E"));
    return (size_t)(end - text) + (has_stream ? 1 + strcspn(end + 1, " +") : 0);
}

/* After a name with a number at its end: the rank, as in "nid001234 0: " of PALS; or Docker Compose's bar. */
static size_t suffix_length(const char *name, size_t length)
{
    if (length == 0 || !isalpha((unsigned char)name[0]) || !isdigit((unsigned char)name[length - 1]))
        return 0;
    const char *end = ht_log_after(name + length, " 9:");
    end = end ? end : ht_log_after(name + length, " |");
    return end && (!*end || *end == ' ') ? (size_t)(end - name) - length : 0;
}

/* As in "[0] " of MPICH, "0: " of srun and "node07: " of pdsh. */
static size_t label_length(const char *text)
{
    size_t length = 0;
    if (text[0] == '[')
        length = strcspn(text, "]");
    while (text[0] != '[' && (isalnum((unsigned char)text[length]) || (text[length] && strchr("._-", text[length]))))
        length++;
    const size_t suffix = suffix_length(text, length);
    if (suffix > 0)
        return length + suffix;
    if (length == 0 || text[length] != (text[0] == '[' ? ']' : ':'))
        return 0;
    for (size_t i = 0; i < HT_COUNT(NOT_LABELS); i++)
        if (ht_log_after(text, NOT_LABELS[i]))
            return 0;
    return text[0] == '[' || !text[length + 1] || text[length + 1] == ' ' ? length + 1 : 0;
}

static bool is_bracketed_time(const char *text)
{
    const char *inside = text + 1 + strspn(text + 1, " ");
    return text[0] == '[' && (timestamp_length(inside) > 0 || ht_log_after(inside, "9.9]"));
}

/* MPICH too labels each piece that is flushed. */
static void remove_repeats(char *text, const char *label, size_t length)
{
    for (char *at = text; (at = memmem(at, strlen(at), label, length));)
        memmove(at, at + length, strlen(at + length) + 1);
}

static char *skip_prefixes(ht_log_line *line, char *text)
{
    for (;;) {
        char *start = text + strspn(text, " ");
        size_t length = *start == '>' || *start == '`' ? 1 : timestamp_length(start);
        if (length == 0 && (length = label_length(start)) > 0 && !is_bracketed_time(start)) {
            set_label(line, start, start + length);
            if (ht_log_after(start, "[9] "))
                remove_repeats(start + length + 1, start, length + 1);
        }
        if (length == 0)
            return text;
        text = start + length;
    }
}

static void squeeze(ht_log_line *line, char *text)
{
    line->padded = false;
    line->width = 0;
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == ' ' || *from == '`')
            continue;
        if (to > text && from[-1] == ' ') {
            line->padded |= (size_t)(from - text) > line->width + 1;
            *to++ = ' ';
        }
        line->width = (size_t)(from - text) + 1;
        *to++ = *from;
    }
    *to = '\0';
}

void ht_log_line_set(ht_log_line *line, const char *text)
{
    line->text = text;
    line->count = 0;
    const size_t length = (size_t)ht_log_fit(text, sizeof line->split - 1);
    *(char *)mempcpy(line->split, text, length) = '\0';
    for (char *rest = line->split; rest && *rest && line->count < HT_LOG_WORDS;)
        line->words[line->count++] = strsep(&rest, " ");
}

void ht_log_line_read(ht_log_line *line, const ht_lines *from)
{
    line->number = from->number;
    line->unended = from->unended;
    line->label[0] = '\0';
    copy_characters(line->cleaned, from->text, from->length);
    remove_tags(line, line->cleaned);
    char *text = skip_prefixes(line, line->cleaned);
    squeeze(line, text);
    line->comment = text[0] == '#';
    ht_log_line_set(line, text + strspn(text, "# "));
}
