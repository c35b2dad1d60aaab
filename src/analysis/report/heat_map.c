#include "analysis/report/heat_map.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/markup.h"
#include "analysis/report/svg.h"
#include "common/base/alloc.h"

enum { LEFT = 104, TOP = 88, SIDE = 400, SCALE_TOP = TOP + SIDE + 24, HEIGHT = SCALE_TOP + 66 };
/* Past MAX_SQUARES a side, a square stands for several pairs and shows the worst, so that one bad link stays seen. */
enum { MAX_SQUARES = 128, MAX_LABELS = 32, MAX_WITH_VALUES = 8, MAX_WITH_ALL_DIGITS = 128 * 128 };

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

/* -1 for a pair that was not measured. */
static int shade_of(double slowness)
{
    int shade = 0;
    while (slowness > SHADES[shade].up_to)
        shade++;
    return isnan(slowness) ? -1 : shade;
}

static size_t ends_per_square(const ht_matrix *matrix)
{
    return ht_max(ht_divide_up(matrix->end_count, MAX_SQUARES), 1);
}

static double place_of(const ht_matrix *matrix, double end)
{
    const size_t each = ends_per_square(matrix);
    return end * SIDE / (ceil((double)matrix->end_count / (double)each) * (double)each);
}

static void draw_squares(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    const size_t each = ends_per_square(matrix), side = ht_divide_up(matrix->end_count, each);
    int *squares = ht_new(side * side, sizeof *squares); /* the worst shade, plus 1 */
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        int *square = &squares[pair->from / each * side + pair->to / each];
        const int shade = shade_of(ht_pair_slowness(matrix, pair, metric)) + 1;
        *square = shade > *square ? shade : *square;
    }
    ht_markup(out, "<g class=\"squares\" shape-rendering=\"crispEdges\" transform=\"translate(%d %d) scale(%.5f)\">\n",
              LEFT, TOP, (double)SIDE / (double)side);
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        ht_markup(out, "<path class=\"h%d\" fill=\"%s\" d=\"", shade, SHADES[shade].colour);
        for (size_t first = 0, end = 0; first < side * side; first = end) {
            do
                end++;
            while (end % side != 0 && squares[end] == squares[first]);
            if (squares[first] == shade + 1)
                ht_markup(out, "M%zu %zuh%zuv1h-%zuz", first % side, first / side, end - first, end - first);
        }
        fputs("\"/>\n", out);
    }
    fputs("</g>\n", out);
    free(squares);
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

static void draw_labels(FILE *out, const ht_matrix *matrix)
{
    const size_t every = matrix->end_count <= MAX_LABELS ? 1 : ht_divide_up(matrix->end_count, MAX_LABELS / 2);
    fputs("<g " HT_SVG_MUTED " font-size=\"11\" data-part=\"labels\">\n", out);
    for (size_t i = 0; i < matrix->end_count; i += every) {
        const double place = place_of(matrix, (double)i + 0.5) + 4;
        ht_markup(out,
                  "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>"
                  "<text transform=\"translate(%.1f %d) rotate(-90)\">%s</text>\n",
                  LEFT - 5, TOP + place, matrix->ends[i].label, LEFT + place, TOP - 5, matrix->ends[i].label);
    }
    fputs("</g>\n", out);
}

static void draw_faults(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    const double radius = fmax(8, place_of(matrix, 0.71) + 2);
    fputs("<g class=\"faults\" fill=\"#b3261e\" stroke=\"#b3261e\" stroke-width=\"1.5\">", out);
    for (const ht_map_fault *fault = matrix->faults; fault < matrix->faults + matrix->fault_count; fault++) {
        if (fault->metric != metric)
            continue;
        const double y = TOP + place_of(matrix, (double)(fault->senders.first + fault->senders.end) / 2);
        const double x = LEFT + place_of(matrix, (double)(fault->receivers.first + fault->receivers.end) / 2);
        if (fault->receivers.end == 0)
            ht_markup(out, "<path d=\"M%d %.1fl9-5v10z\"/>", LEFT + SIDE + 3, y);
        else if (fault->senders.end == 0)
            ht_markup(out, "<path d=\"M%.1f %dl-5 9h10z\"/>", x, TOP + SIDE + 3);
        else
            ht_markup(out, "<circle fill=\"none\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>", x, y, radius);
    }
    fputs("</g>\n", out);
}

static void draw_scale(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    const double width = (double)SIDE / SHADE_COUNT, reference = matrix->references[metric];
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        const double edge = SHADES[shade].up_to, x = LEFT + (shade + 1) * width;
        const double share = metric == HT_METRIC_BANDWIDTH ? 1 / edge : edge;
        ht_markup(out, "<rect class=\"h%d\" fill=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"12\"/>", shade,
                  SHADES[shade].colour, x - width, SCALE_TOP, width);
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

static void draw(FILE *out, const ht_matrix *matrix, ht_map_metric metric)
{
    draw_squares(out, matrix, metric);
    ht_markup(out,
              "<rect " HT_SVG_FRAME " x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n"
              "<text " HT_SVG_INK " x=\"%d\" y=\"%d\" text-anchor=\"end\">To →</text>"
              "<text " HT_SVG_INK " x=\"%d\" y=\"%d\" text-anchor=\"end\">From ↓</text>\n",
              LEFT, TOP, SIDE, SIDE, LEFT - 10, TOP - 34, LEFT - 10, TOP - 14);
    if (matrix->end_count <= MAX_WITH_VALUES)
        draw_values(out, matrix, metric);
    draw_labels(out, matrix);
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
static void write_figures(FILE *out, const ht_matrix *matrix, ht_map_metric metric, double step)
{
    uint64_t next = 0;
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const double steps = round(log(ht_pair_slowness(matrix, pair, metric)) / step);
        if (!isfinite(steps))
            continue;
        const uint64_t place = pair->from * matrix->end_count + pair->to;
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
    const double step = matrix->count <= MAX_WITH_ALL_DIGITS ? 1e-6 : 0.004;
    ht_svg_open_inline(out, title, HEIGHT);
    ht_markup(out, " data-unit=\"%s\" data-median=\"%.9g\" data-power=\"%d\" data-step=\"%g\"", UNITS[metric],
              matrix->references[metric], metric == HT_METRIC_BANDWIDTH ? -1 : 1, step);
    ht_markup(out, " data-reference=\"%s\"", matrix->reference_names[metric]);
    ht_markup(out, " data-layout=\"%d %d %d %d %d\" data-edges=\"", LEFT, TOP, SIDE, MAX_SQUARES, MAX_LABELS);
    for (int shade = 0; shade + 1 < SHADE_COUNT; shade++)
        ht_markup(out, "%s%g", shade ? " " : "", SHADES[shade].up_to);
    fputs("\" data-faults=\"", out);
    for (const ht_map_fault *fault = matrix->faults; fault < matrix->faults + matrix->fault_count; fault++)
        if (fault->metric == metric)
            ht_markup(out, "%zu %zu %zu %zu,", fault->senders.first, fault->senders.end, fault->receivers.first,
                      fault->receivers.end);
    fputs("\" data-figures=\"", out);
    write_figures(out, matrix, metric, step);
    fputs("\">\n", out);
    draw(out, matrix, metric);
    fputs("</svg>\n", out);
}

char *ht_heat_map_key(const ht_matrix *matrix)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    const size_t each = ends_per_square(matrix);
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
    draw(out, matrix, metric);
    char *key = ht_heat_map_key(matrix);
    const int end = ht_svg_paragraph(out, key, 24, HEIGHT + 4, true);
    char *body = ht_text_close(&text), *document = ht_svg_document(title, body, end - 6);
    free(key);
    free(body);
    return document;
}
