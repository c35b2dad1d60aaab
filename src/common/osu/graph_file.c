#include "common/osu/graph_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define FORMAT_ADVICE "a line has two ranks with a comma between them, as in 0,1; a comment starts with #"

enum { MAX_LINE_BYTES = 1000 };

typedef struct {
    char text[MAX_LINE_BYTES + 1]; /* without its comment and its end */
    const char *fault;             /* why it was not read to its end, or NULL */
} line;

/* A line ends with LF, CR LF, CR or the file. Returns whether there was one. */
static bool read_line(FILE *file, line *self)
{
    size_t length = 0;
    bool in_comment = false;
    int next = getc(file);
    if (next == EOF)
        return false;
    for (self->fault = NULL; !self->fault && next != EOF && next != '\n' && next != '\r'; next = getc(file)) {
        in_comment |= next == '#';
        if (next == '\0')
            self->fault = "it has a zero byte, as UTF-16 and binary files do\n  save the file as ASCII or UTF-8";
        else if (!in_comment && length == MAX_LINE_BYTES)
            self->fault = "it is too long for an edge\n  " FORMAT_ADVICE;
        else if (!in_comment)
            self->text[length++] = (char)next;
    }
    if (next == '\r' && (next = getc(file)) != '\n')
        ungetc(next, file);
    self->text[length] = '\0';
    return true;
}

static ht_status refuse_text(const char *text, ht_error *error)
{
    char shown[41];
    snprintf(shown, sizeof shown, "%.40s", text);
    for (char *at = shown; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = *at == '\t' ? ' ' : '?';
    return ht_fail(error, HT_USAGE, "'%s' is not an edge\n  " FORMAT_ADVICE, shown);
}

static ht_status read_edge(const char *text, int ranks, ht_osu_edge *edge, ht_error *error)
{
    const char *at = text;
    for (int end = 0; end < HT_OSU_ENDS; end++) {
        const char *number = at + strspn(at, BLANKS);
        const size_t digits = strspn(number, "0123456789");
        at = number + digits + strspn(number + digits, BLANKS);
        if (digits == 0 || *at++ != (end == HT_OSU_SOURCE ? ',' : '\0'))
            return refuse_text(text, error);
        const unsigned long rank = strtoul(number, NULL, 10);
        if (rank >= (unsigned long)ranks)
            return ht_fail(error, HT_USAGE,
                           "this job has no rank %.*s: its ranks are 0 to %d\n  start more ranks, or change the edge",
                           digits < 20 ? (int)digits : 20, number, ranks - 1);
        edge->ends[end] = (int)rank;
    }
    return HT_OK;
}

/* `degrees` has a count for each rank and end. */
static ht_status add_edge(ht_osu_edges *edges, ht_osu_edge edge, int *degrees, ht_error *error)
{
    if (edges->count == HT_OSU_MAX_EDGES)
        return ht_fail(error, HT_USAGE, "a graph may have at most %d edges", HT_OSU_MAX_EDGES);
    for (int end = 0; end < HT_OSU_ENDS; end++) {
        const int degree = ++degrees[(size_t)edge.ends[end] * HT_OSU_ENDS + (size_t)end];
        if (degree > HT_OSU_MAX_DEGREE)
            return ht_fail(error, HT_USAGE, "at most %d edges may %s one rank, and rank %d has more", HT_OSU_MAX_DEGREE,
                           end == HT_OSU_SOURCE ? "leave" : "reach", edge.ends[end]);
        if (degree > edges->max_degree)
            edges->max_degree = degree;
    }
    edges->items = ht_grow(edges->items, edges->count, sizeof edge);
    edges->items[edges->count++] = edge;
    return HT_OK;
}

static ht_status take_line(const line *self, int ranks, ht_osu_edges *edges, int *degrees, ht_error *error)
{
    if (self->fault)
        return ht_fail(error, HT_USAGE, "%s", self->fault);
    const char *text = self->text;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) /* on any line, since files get joined */
        text += strlen(BYTE_ORDER_MARK);
    if (!text[strspn(text, BLANKS)])
        return HT_OK;
    ht_osu_edge edge = {{0}};
    return read_edge(text, ranks, &edge, error) ? HT_USAGE : add_edge(edges, edge, degrees, error);
}

static ht_status cannot_read(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot read the graph %.400s: %s", path, strerror(errno));
}

ht_status ht_osu_graph_read(const char *path, int ranks, ht_osu_edges *edges, ht_error *error)
{
    *edges = (ht_osu_edges){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return cannot_read(path, error);

    int *degrees = ht_new((size_t)ranks * HT_OSU_ENDS, sizeof *degrees);
    ht_status status = HT_OK;
    line present = {.fault = NULL};
    for (size_t number = 1; !status && read_line(file, &present); number++)
        if ((status = take_line(&present, ranks, edges, degrees, error)))
            ht_error_prefix(error, "%.400s, line %zu: ", path, number);
    if (ferror(file))
        status = cannot_read(path, error);
    else if (!status && edges->count == 0)
        status = ht_fail(error, HT_USAGE, "%.400s has no edge\n  " FORMAT_ADVICE, path);
    free(degrees);
    fclose(file);
    return status;
}
