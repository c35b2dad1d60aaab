/* Reads the file of -D indx: a displacement and a length on each line, in elements. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "worker/compat/osu.h"

enum { MAX_LINE_BYTES = 256 };

/* What editors and spreadsheets put between and around numbers. */
static const char PADDING[] = " \t\"", SEPARATORS[] = " \t\",;";

typedef struct {
    ht_span span;
    size_t line;
} piece;

typedef struct {
    FILE *file;
    bool is_utf16, has_text;
    size_t line;
    piece *pieces;
    size_t count;
} reader;

/* All that counts is ASCII, so UTF-16 is read by passing over its zeros. */
static int next_byte(const reader *self)
{
    int byte = getc(self->file);
    while (self->is_utf16 && byte == 0)
        byte = getc(self->file);
    return byte;
}

static void skip_byte_order_mark(reader *self)
{
    const int first = getc(self->file);
    self->is_utf16 = first == 0xff || first == 0xfe;
    if (!self->is_utf16 && first != 0xef)
        ungetc(first, self->file);
    for (int left = self->is_utf16 ? 1 : first == 0xef ? 2 : 0; left > 0; left--)
        getc(self->file);
}

/* Without its comment, and with a ? for each byte that cannot be printed. False where the line is too long. */
static bool read_line(reader *self, char text[MAX_LINE_BYTES])
{
    size_t length = 0;
    int byte = next_byte(self);
    for (bool in_comment = false; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(self)) {
        in_comment |= byte == '#';
        if (!in_comment && length + 1 == MAX_LINE_BYTES)
            return false;
        if (!in_comment)
            text[length++] = (char)(isprint(byte) || byte == '\t' ? byte : '?');
    }
    if (byte == '\r' && (byte = next_byte(self)) != '\n')
        ungetc(byte, self->file);
    text[length] = '\0';
    return true;
}

/* Moves past it. One that is too large saturates. */
static bool read_number(const char **text, uint64_t *number)
{
    char *end = NULL;
    *text += strspn(*text, PADDING);
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end + strspn(end, PADDING);
    *text += **text == ',' || **text == ';';
    return true;
}

static ht_status add_piece(reader *self, const char *text, ht_error *error)
{
    if (!text[strspn(text, SEPARATORS)])
        return HT_OK;
    const bool is_heading = !self->has_text && !strpbrk(text, "0123456789") && strcasestr(text, "len");
    self->has_text = true;
    if (is_heading)
        return HT_OK;

    ht_span span = {0};
    const char *rest = text;
    if (!read_number(&rest, &span.at) || !read_number(&rest, &span.length) || rest[strspn(rest, SEPARATORS)])
        return ht_fail(error, HT_USAGE,
                       "'%.60s' is not DISPLACEMENT,LENGTH\n  give two whole numbers from 0 up, as in 2,10", text);
    if (ht_add(span.at, span.length) > HT_OSU_MAX_STRIDE)
        return ht_fail(error, HT_USAGE, "this block ends past element %d, which is the limit", HT_OSU_MAX_STRIDE);
    if (span.length > 0) {
        self->pieces = ht_grow(self->pieces, self->count, sizeof *self->pieces);
        self->pieces[self->count++] = (piece){span, self->line};
    }
    return HT_OK;
}

static int by_place(const void *one, const void *other)
{
    const uint64_t a = ((const piece *)one)->span.at, b = ((const piece *)other)->span.at;
    return (a > b) - (a < b);
}

/* `spans` gets the pieces twice: as the file has them, and ascending. */
static ht_status sort_pieces(reader *self, ht_span *spans, ht_error *error)
{
    piece *pieces = self->pieces;
    for (size_t i = 0; i < self->count; i++)
        spans[i] = pieces[i].span;
    qsort(pieces, self->count, sizeof *pieces, by_place);
    for (size_t i = 0; i < self->count; i++) {
        spans[self->count + i] = pieces[i].span;
        if (i > 0 && pieces[i].span.at < pieces[i - 1].span.at + pieces[i - 1].span.length) {
            self->line = ht_max(pieces[i - 1].line, pieces[i].line);
            return ht_fail(error, HT_USAGE,
                           "this block overlaps that of line %zu, and MPI cannot receive into such a type",
                           (size_t)ht_min(pieces[i - 1].line, pieces[i].line));
        }
    }
    return HT_OK;
}

static ht_status read_pieces(reader *self, ht_error *error)
{
    ht_status status = HT_OK;
    skip_byte_order_mark(self);
    for (char text[MAX_LINE_BYTES]; !status && !feof(self->file) && !ferror(self->file);) {
        self->line++;
        status = read_line(self, text) ? add_piece(self, text, error)
                                       : ht_fail(error, HT_USAGE, "it is too long for DISPLACEMENT,LENGTH");
    }
    return status;
}

static ht_status refuse_file(const char *path, ht_error *error)
{
    return ht_fail(error, HT_USAGE, "cannot read the index file %.400s: %s\n  every rank reads it", path,
                   strerror(errno));
}

ht_status ht_osu_read_index(const char *path, ht_plan_list *list, ht_spacing *spacing, ht_error *error)
{
    reader self = {.file = fopen(path, "re")};
    if (!self.file)
        return refuse_file(path, error);
    ht_status status = read_pieces(&self, error);
    if (!status && self.count > 0)
        status = sort_pieces(&self, list->spans = ht_new(2 * self.count, sizeof *list->spans), error);

    if (ferror(self.file)) {
        status = refuse_file(path, error);
    } else if (status) {
        ht_error_prefix(error, "%.400s, line %zu: ", path, self.line);
    } else if (self.count == 0) {
        status = ht_fail(error, HT_USAGE,
                         "the index file %.400s has no blocks\n  give lines of DISPLACEMENT,LENGTH, as in 2,10", path);
    } else {
        const ht_span last = self.pieces[self.count - 1].span;
        *spacing = (ht_spacing){0, last.at + last.length, list->spans, list->spans + self.count, self.count, 1};
        for (size_t i = 0; i < self.count; i++)
            spacing->block_bytes += list->spans[i].length;
    }
    free(self.pieces);
    fclose(self.file);
    return status;
}
