#include "analysis/report/heat_map.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/markup.h"
#include "analysis/report/svg.h"
#include "common/base/alloc.h"

enum { LEFT = 104, TOP = 88, SIDE = 400, SCALE_TOP = TOP + SIDE + 24, HEIGHT = SCALE_TOP + 66 };
/* Past MAX_SQUARES a side, a square stands for several pairs and shows the worst, so that one bad link stays visible.
 */
enum { MAX_SQUARES = 128, MAX_LABELS = 32, MAX_WITH_VALUES = 8, MAX_WITH_ALL_DIGITS = 128 * 128 };
/* One step of heat_map.js's zoom; and the rows in one path, so that a browser skips the paths that are out of view. */
enum { ZOOM = 4, ROWS_PER_PATH = 32 };

/* By how many times slower than the reference a pair is. Each is darker than the last, so hue is never needed. */
static const struct {
    double up_to;
    const char *colour;
} SHADES[] = {
    {0.8, "#cfe6fa"}, {1 / 0.9, "#dcdad2"}, {1.25, "#f2bd5c"},     {1.5, "#e8833a"},
    {2, "#c4432f"},   {4, "#861f45"},       {INFINITY, "#2f0f3d"},
};
enum { SHADE_COUNT = HT_COUNT(SHADES), FIRST_DARK_SHADE = 4 };

static const char *const UNITS[] = {[HT_METRIC_BANDWIDTH] = "MB/s", [HT_METRIC_LATENCY] = "µs"};

static int shade_of(double slowness)
{
    int shade = 0;
    while (slowness > SHADES[shade].up_to)
        shade++;
    return shade;
}

static size_t endpoints_per_square(const ht_matrix *matrix)
{
    return ht_max(ht_divide_up(matrix->endpoint_count, MAX_SQUARES), 1);
}

/* The side of the whole map, in endpoints. The last square is as large as the others. */
static size_t extent_of(const ht_matrix *matrix)
{
    return ht_round_up(matrix->endpoint_count, endpoints_per_square(matrix));
}

static double place_of(const ht_matrix *matrix, double endpoint)
{
    return endpoint * SIDE / (double)extent_of(matrix);
}

typedef struct {
    int row, column, shade;
} square;

static int by_place_and_worst_first(const void *left, const void *right)
{
    const square *a = left, *b = right;
    return a->row != b->row ? a->row - b->row : a->column != b->column ? a->column - b->column : b->shade - a->shade;
}

/* The squares of `each` × `each` pairs that hold a measured one, by row and column. The caller frees them. */
static square *squares_of(const ht_matrix *matrix, ht_map_metric metric, size_t each, size_t *count)
{
    square *squares = ht_new(matrix->count, sizeof *squares);
    size_t measured = 0;
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const double slowness = ht_pair_slowness(matrix, pair, metric);
        if (!isnan(slowness))
            squares[measured++] = (square){(int)(pair->from / each), (int)(pair->to / each), shade_of(slowness)};
    }
    qsort(squares, measured, sizeof *squares, by_place_and_worst_first);
    *count = 0;
    for (const square *at = squares; at < squares + measured; at++)
        if (*count == 0 || at->row != squares[*count - 1].row || at->column != squares[*count - 1].column)
            squares[(*count)++] = *at;
    return squares;
}

/* A run of squares of one shade is a horizontal stroke, which takes half the characters of a rectangle. */
static void draw_runs(FILE *out, const square *at, const square *end, int shade)
{
    int x = 0, y = 0; /* where the last run ended */
    for (int length; at < end; at += length) {
        for (length = 1; at + length < end; length++)
            if (at[length].row != at->row || at[length].column != at->column + length || at[length].shade != at->shade)
                break;
        if (at->shade != shade)
            continue;
        if (x == 0)
            fprintf(out, "<path class=\"h%d\" stroke=\"%s\" d=\"", shade, SHADES[shade].colour);
        fprintf(out, "m%d %dh%d", at->column - x, at->row - y, length);
        x = at->column + length;
        y = at->row;
    }
    fputs(x ? "\"/>\n" : "", out);
}

/* The page's script shows the finest layer whose `data-max-side` holds its view. */
static void draw_layer(FILE *out, const ht_matrix *matrix, ht_map_metric metric, size_t each)
{
    size_t count;
    square *squares = squares_of(matrix, metric, each, &count);
    ht_markup(out,
              "<g data-each=\"%zu\" data-max-side=\"%zu\" display=\"%s\" transform=\"scale(%zu) translate(0 .5)\">\n",
              each, each * MAX_SQUARES, each == endpoints_per_square(matrix) ? "inline" : "none", each);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && squares[end].row < squares[first].row + ROWS_PER_PATH)
            end++;
        for (int shade = 0; shade < SHADE_COUNT; shade++)
            draw_runs(out, squares + first, squares + end, shade);
    }
    fputs("</g>\n", out);
    free(squares);
}

/* Its unit is the endpoint, so that to zoom is to set its viewBox. */
static void draw_squares(FILE *out, const ht_matrix *matrix, ht_map_metric metric, bool zooms)
{
    ht_markup(out,
              "<svg class=\"squares\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %zu %zu\" "
              "fill=\"none\" shape-rendering=\"crispEdges\">\n",
              LEFT, TOP, SIDE, SIDE, extent_of(matrix), extent_of(matrix));
    size_t each = endpoints_per_square(matrix);
    draw_layer(out, matrix, metric, each);
    while (zooms && each > 1) {
        each = ht_divide_up(each, ZOOM);
        draw_layer(out, matrix, metric, each);
    }
    fputs("</svg>\n", out);
}

static void draw_values(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const bool dark = shade_of(ht_pair_slowness(matrix, pair, metric)) >= FIRST_DARK_SHADE;
        fputs(dark ? "<text class=\"on-worst\" fill=\"#fff\"" : "<text " HT_SVG_INK, out);
        ht_markup(out, " x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>",
                  LEFT + place_of(matrix, (double)pair->to + 0.5), TOP + place_of(matrix, (double)pair->from + 0.5) + 4,
                  ht_spell_number(ht_pair_value(pair, metric), 3).text);
    }
}

/* The axis starts at x, y. Labels that are left blank are for closer views. */
static void draw_labels(FILE *out, const ht_matrix *matrix, const char *anchor, int x, int y, int degrees)
{
    const size_t count = matrix->endpoint_count, every = ht_divide_up(count, MAX_LABELS);
    ht_markup(out,
              "<g " HT_SVG_MUTED " font-size=\"11\" data-part=\"labels\" text-anchor=\"%s\" "
              "transform=\"translate(%d %d) rotate(%d)\">\n",
              anchor, x, y, degrees);
    for (size_t i = 0; i < every * ht_min(count, MAX_LABELS); i += every)
        ht_markup(out, "<text y=\"%.1f\">%s</text>", place_of(matrix, (double)ht_min(i, count) + 0.5),
                  i < count ? matrix->endpoints[i].label : "");
    fputs("</g>\n", out);
}

/* Each mark is moved to the middle of the endpoints that it is about. */
static void draw_faults(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    const double radius = fmax(8, place_of(matrix, M_SQRT1_2) + 2); /* clears a square's corners */
    fputs("<g class=\"faults\" fill=\"#b3261e\" stroke=\"#b3261e\" stroke-width=\"1.5\">", out);
    for (const ht_map_fault *fault = matrix->faults; fault < matrix->faults + matrix->fault_count; fault++) {
        if (fault->metric != metric)
            continue;
        const ht_span rows = fault->senders, columns = fault->receivers;
        if (columns.end == 0)
            ht_markup(out, "<path d=\"M%d %dl9-5v10z\"", LEFT + SIDE + 3, TOP);
        else if (rows.end == 0)
            ht_markup(out, "<path d=\"M%d %dl-5 9h10z\"", LEFT, TOP + SIDE + 3);
        else
            ht_markup(out, "<circle fill=\"none\" cx=\"%d\" cy=\"%d\" r=\"%.1f\"", LEFT, TOP, radius);
        ht_markup(out, " data-spans=\"%zu %zu %zu %zu\" transform=\"translate(%.1f %.1f)\"/>", rows.first, rows.end,
                  columns.first, columns.end, place_of(matrix, (double)(columns.first + columns.end) / 2),
                  place_of(matrix, (double)(rows.first + rows.end) / 2));
    }
    fputs("</g>\n", out);
}

static void draw_scale(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    const double width = (double)SIDE / SHADE_COUNT, reference = matrix->references[metric];
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        const double edge = SHADES[shade].up_to, x = LEFT + (shade + 1) * width;
        const double share = metric == HT_METRIC_BANDWIDTH ? 1 / edge : edge;
        ht_markup(out, "<path class=\"shade h%d\" stroke=\"%s\" stroke-width=\"12\" d=\"M%.1f %dH%.1f\"/>", shade,
                  SHADES[shade].colour, x - width, SCALE_TOP + 6, x);
        if (isfinite(edge))
            ht_markup(out,
                      "<g font-size=\"12\" text-anchor=\"middle\"><text " HT_SVG_INK " x=\"%.1f\" y=\"%d\">%s</text>"
                      "<text " HT_SVG_MUTED " x=\"%.1f\" y=\"%d\">%.0f%%</text></g>\n",
                      x, SCALE_TOP + 28, ht_spell_number(reference * share, 3).text, x, SCALE_TOP + 44, 100 * share);
    }
    ht_markup(out,
              "<g font-size=\"12\" text-anchor=\"end\"><text " HT_SVG_INK " x=\"%d\" y=\"%d\">%s</text>"
              "<text " HT_SVG_MUTED " x=\"%d\" y=\"%d\">of %s</text></g>\n",
              LEFT + 16, SCALE_TOP + 28, UNITS[metric], LEFT + 16, SCALE_TOP + 44, matrix->reference_names[metric]);
}

static void draw(FILE *out, const ht_matrix *matrix, ht_map_metric metric, bool zooms)
{
    draw_squares(out, matrix, metric, zooms);
    ht_markup(out,
              "<rect " HT_SVG_FRAME " x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n"
              "<text " HT_SVG_INK " x=\"%d\" y=\"%d\" text-anchor=\"end\">To →</text>"
              "<text " HT_SVG_INK " x=\"%d\" y=\"%d\" text-anchor=\"end\">From ↓</text>\n",
              LEFT, TOP, SIDE, SIDE, LEFT - 10, TOP - 34, LEFT - 10, TOP - 14);
    if (matrix->endpoint_count <= MAX_WITH_VALUES)
        draw_values(out, matrix, metric);
    draw_labels(out, matrix, "end", LEFT - 5, TOP + 4, 0);
    draw_labels(out, matrix, "start", LEFT + 4, TOP - 5, -90);
    draw_faults(out, matrix, metric);
    draw_scale(out, matrix, metric);
}

/* Five bits to a character, the lowest first. A sixth says that more follow. */
static void write_packed(FILE *out, uint64_t number)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number /= 32)
        fputc(DIGITS[32 + number % 32], out);
    fputc(DIGITS[number], out);
}

/*
 * Row by row, a number for each pair: its slowness in steps of a logarithm, as 1, 2, 3, 4 ... for 0, -1, 1, -2 ...
 * A 0 is followed by how many pairs to pass over. A healthy pair of a large scan takes one character.
 */
static void write_values(FILE *out, const ht_matrix *matrix, ht_map_metric metric, double step)
{
    uint64_t next = 0;
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const double steps = round(log(ht_pair_slowness(matrix, pair, metric)) / step);
        if (!isfinite(steps))
            continue;
        const uint64_t place = pair->from * matrix->endpoint_count + pair->to;
        if (place > next) {
            write_packed(out, 0);
            write_packed(out, place - next);
        }
        write_packed(out, (uint64_t)(steps < 0 ? -2 * steps : 2 * steps + 1));
        next = place + 1;
    }
}

void ht_heat_map_draw(FILE *out, const ht_matrix *matrix, ht_map_metric metric, const char *title)
{
    const double step = matrix->count <= MAX_WITH_ALL_DIGITS ? 1e-6 : 0.004; /* rounds to 6 digits, or to 0.2% */
    ht_svg_open_inline(out, title, HEIGHT);
    ht_markup(out, " data-unit=\"%s\" data-median=\"%.9g\" data-power=\"%d\" data-step=\"%g\"", UNITS[metric],
              matrix->references[metric], metric == HT_METRIC_BANDWIDTH ? -1 : 1, step);
    ht_markup(out, " data-reference=\"%s\" data-values=\"", matrix->reference_names[metric]);
    write_values(out, matrix, metric, step);
    fputs("\">\n", out);
    draw(out, matrix, metric, true);
    fputs("</svg>\n", out);
}

char *ht_heat_map_key(const ht_matrix *matrix)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    const size_t each = endpoints_per_square(matrix);
    if (each > 1)
        fprintf(out, "In the whole map, a square shows the worst of up to %zu × %zu pairs. ", each, each);
    fputs("Blank: not measured.", out);
    if (matrix->fault_count > 0)
        fputs(" Ring: a pair at fault. Arrowhead: a slow sender's row, or a slow receiver's column.", out);
    return ht_text_close(&text);
}

char *ht_heat_map_document(const ht_matrix *matrix, ht_map_metric metric, const char *title)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    draw(out, matrix, metric, false);
    char *key = ht_heat_map_key(matrix);
    const int end = ht_svg_paragraph(out, key, 24, HEIGHT + 4, true);
    char *body = ht_text_close(&text), *document = ht_svg_document(title, body, end - 6);
    free(key);
    free(body);
    return document;
}
