#include "read/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/quote.h"

static const struct {
    const char *start, *format, *unpacker;
} PACKED[] = {
    {"\x1f\x8b", "gzip", "zcat"},      {"\xfd\x37zXZ", "xz", "xzcat"},
    {"BZh91AY", "bzip2", "bzcat"},     {"\x28\xb5\x2f\xfd", "zstd", "zstdcat"},
    {"PK\x03\x04", "zip", "unzip -p"},
};

static bool refill(ht_lines *self)
{
    self->at = 0;
    self->filled = fread(self->buffer, 1, sizeof self->buffer, self->file);
    if (ferror(self->file) && !self->status)
        self->status = ht_fail(&self->error, HT_FAILED, "cannot read %.400s: %s", self->name, strerror(errno));
    return self->filled > 0;
}

static int next_byte(ht_lines *self)
{
    return self->at < self->filled || refill(self) ? self->buffer[self->at++] : EOF;
}

static int next_unit(ht_lines *self)
{
    const int first = next_byte(self);
    if (self->encoding == HT_LINES_BYTES)
        return first;
    const int second = next_byte(self);
    if (first == EOF || second == EOF)
        return EOF;
    return self->encoding == HT_LINES_LITTLE_ENDIAN ? second << 8 | first : first << 8 | second;
}

static bool starts_with(const ht_lines *self, const char *start)
{
    return self->filled >= strlen(start) && memcmp(self->buffer, start, strlen(start)) == 0;
}

/* Without a mark, UTF-16 shows by the zeros between the first two characters, which are ASCII in all that is read. */
static void choose_encoding(ht_lines *self)
{
    const unsigned char *start = self->buffer;
    if (starts_with(self, "\xff\xfe") || (self->filled >= 4 && start[0] && !start[1] && start[2] && !start[3]))
        self->encoding = HT_LINES_LITTLE_ENDIAN;
    if (starts_with(self, "\xfe\xff") || (self->filled >= 4 && !start[0] && start[1] && !start[2] && start[3]))
        self->encoding = HT_LINES_BIG_ENDIAN;
    if (starts_with(self, "\xff\xfe") && self->filled >= 4 && !start[2] && !start[3])
        self->status = ht_fail(&self->error, HT_FAILED, "%.400s is in UTF-32\n  save it as UTF-8", self->name);
}

ht_lines *ht_lines_open(FILE *file, const char *name)
{
    ht_lines *self = ht_new(1, sizeof *self);
    self->name = name;
    self->file = file;
    self->text = ht_new(self->capacity = 4096, 1);
    refill(self);
    choose_encoding(self);
    for (size_t i = 0; i < HT_COUNT(PACKED); i++)
        if (starts_with(self, PACKED[i].start))
            self->status =
                ht_fail(&self->error, HT_FAILED,
                        "%.400s is compressed with %s\n  unpack it, or pipe `%s FILE` in and name the file -", name,
                        PACKED[i].format, PACKED[i].unpacker);
    return self;
}

void ht_lines_free(ht_lines *self)
{
    free(self->text);
    free(self);
}

static void add_byte(ht_lines *self, int byte)
{
    if (self->length + 1 == self->capacity)
        self->text = ht_resize(self->text, self->capacity *= 2, 1);
    self->text[self->length++] = (char)byte;
}

static void add_character(ht_lines *self, int code)
{
    static const int LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    add_byte(self, LEADS[more] | code >> 6 * more);
    for (int left = more; left-- > 0;)
        add_byte(self, 0x80 | (code >> 6 * left & 0x3f));
}

/* Returns the first half of a surrogate pair, which waits for the second; otherwise 0. */
static int add_unit(ht_lines *self, int unit, int waiting)
{
    const bool is_first = (unit & 0xfc00) == 0xd800, is_second = (unit & 0xfc00) == 0xdc00;
    if (is_second && waiting)
        add_character(self, 0x10000 + ((waiting & 0x3ff) << 10 | (unit & 0x3ff)));
    else if (is_second || waiting)
        add_character(self, 0xfffd);
    if (!is_first && !is_second)
        add_character(self, unit);
    return is_first ? unit : 0;
}

bool ht_lines_next(ht_lines *self)
{
    if (self->status)
        return false;
    self->length = 0;
    self->number++;
    int unit = next_unit(self), waiting = 0;
    if (self->after_return && unit == '\n')
        unit = next_unit(self);
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(self)) {
        if (self->length >= HT_LONGEST_LINE_BYTES) {
            ht_error_set(&self->error, "a line may be at most %d MiB", (int)(HT_LONGEST_LINE_BYTES / HT_MIB));
            self->status = ht_lines_fail(self, self->number, &self->error);
            break;
        }
        if (self->encoding == HT_LINES_BYTES)
            add_byte(self, unit);
        else
            waiting = add_unit(self, unit, waiting);
    }
    self->text[self->length] = '\0';
    self->after_return = unit == '\r';
    self->unended = unit == EOF;
    return !self->status && (self->length > 0 || unit != EOF);
}

ht_status ht_lines_fail(const ht_lines *self, size_t number, ht_error *error)
{
    ht_error_prefix(error, "%.400s, line %zu: ", self->name, number);
    return HT_FAILED;
}

void ht_lines_warn(const ht_lines *self, size_t number, const char *what)
{
    fputs("halftrip: warning: ", stderr);
    ht_quote_terminal(stderr, self->name);
    fprintf(stderr, ", line %zu: %s\n", number, what);
}
