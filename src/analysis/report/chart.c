#include "analysis/report/chart.h"

#include <stdlib.h>

#include "analysis/compare/comparison.h"
#include "analysis/report/drawing.h"
#include "analysis/report/markup.h"
#include "common/base/alloc.h"
#include "common/records/records.h"

ht_label ht_chart_spell(const ht_chart *chart, double value)
{
    return chart->parity > 0 ? ht_label_ratio(value) : ht_spell_number(value, 4);
}

static int ascending(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t *ht_chart_sizes(const ht_chart *chart, size_t *count)
{
    size_t all = 0;
    int64_t *sizes = ht_grow(NULL, 0, sizeof *sizes);
    for (const ht_line *line = chart->lines; line < chart->lines + chart->count; line++) {
        sizes = ht_resize(sizes, all + line->count + 1, sizeof *sizes);
        for (size_t i = 0; i < line->count; i++)
            sizes[all++] = line->dots[i].bytes;
    }
    qsort(sizes, all, sizeof *sizes, ascending);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (*count == 0 || sizes[*count - 1] != sizes[i])
            sizes[(*count)++] = sizes[i];
    return sizes;
}

static const char *shared_detail(const ht_chart *chart)
{
    const char *detail = chart->lines[0].detail;
    for (size_t i = 1; detail && i < chart->count; i++)
        if (!ht_text_is(chart->lines[i].detail, detail))
            return NULL;
    return detail;
}

const char *ht_chart_detail(const ht_chart *chart, const ht_line *line)
{
    return shared_detail(chart) ? NULL : line->detail;
}

enum { HOLLOW, RINGED, FAILED, SKIPPED, EAGER_LIMIT, STEP, SIGNS };

static void find_signs(const ht_chart *chart, const ht_line *line, const char *meanings[SIGNS])
{
    for (const ht_dot *dot = line->dots; dot < line->dots + line->count; dot++) {
        if (dot->hollow)
            meanings[HOLLOW] = chart->hollow_means;
        if (dot->ringed)
            meanings[RINGED] = chart->ring_means;
        if (dot->failed)
            meanings[FAILED] = "data arrived wrong";
        if (dot->skipped)
            meanings[SKIPPED] = chart->parity > 0 ? "not on both sides" : "skipped";
    }
    for (size_t i = 0; i < line->landmark_count; i++) {
        if (line->landmarks[i].eager_limit)
            meanings[EAGER_LIMIT] = "the largest eager message";
        else
            meanings[STEP] = "a step in the curve";
    }
}

char *ht_chart_key(const ht_chart *charts, size_t count)
{
    static const char *const NAMES[SIGNS] = {"Hollow marker",  "Ring",          "Cross on the axis",
                                             "Slashed circle", "Vertical line", "Short stroke"};
    const char *meanings[SIGNS] = {0};
    for (const ht_chart *chart = charts; chart < charts + count; chart++)
        for (size_t i = 0; i < chart->count; i++)
            find_signs(chart, &chart->lines[i], meanings);

    ht_text text;
    FILE *out = ht_text_open(&text);
    if (shared_detail(charts))
        fprintf(out, "Shown: %s.", shared_detail(charts));
    for (int sign = 0; sign < SIGNS; sign++)
        if (meanings[sign])
            fprintf(out, "%s%s: %s.", ftell(out) ? " " : "", NAMES[sign], meanings[sign]);
    if (charts->parity > 0)
        fprintf(out, "%sGrey band: within the threshold.", ftell(out) ? " " : "");
    return ht_text_close(&text);
}

void ht_chart_draw(FILE *out, const ht_chart *chart)
{
    ht_drawing drawing = ht_drawing_of(chart);
    ht_svg_open_inline(out, chart->title, drawing.height);
    if (drawing.columns)
        ht_markup(out, " data-columns=\"%s\"", drawing.columns);
    fprintf(out, ">\n%s</svg>\n", drawing.body);
    ht_drawing_free(&drawing);
}

char *ht_chart_document(const ht_chart *chart)
{
    enum { LEFT = 24, TEXT_LEFT = LEFT + 38 };
    ht_drawing drawing = ht_drawing_of(chart);
    ht_text text;
    FILE *out = ht_text_open(&text);
    fputs(drawing.body, out);

    int y = drawing.height + HT_SVG_LINE_HEIGHT;
    for (const ht_line *line = chart->lines; line < chart->lines + chart->count; line++) {
        const char *detail = ht_chart_detail(chart, line);
        if (!drawing.columns && !detail)
            continue; /* a bar has its label beside it */
        char *entry = detail ? ht_format("%s (%s)", line->label, detail) : ht_format("%s", line->label);
        ht_svg_sample(out, line->style, LEFT, y - 4);
        y = ht_svg_paragraph(out, entry, TEXT_LEFT, y, false);
        free(entry);
    }
    char *key = ht_chart_key(chart, 1);
    y = ht_svg_paragraph(out, key, LEFT, y + 4, true);
    char *body = ht_text_close(&text), *document = ht_svg_document(chart->title, body, y - 6);
    free(key);
    free(body);
    ht_drawing_free(&drawing);
    return document;
}

void ht_chart_free(ht_chart *chart)
{
    for (ht_line *line = chart->lines; line < chart->lines + chart->count; line++) {
        for (size_t i = 0; i < line->count; i++)
            free(line->dots[i].note);
        free(line->dots);
        free(line->label);
        free(line->detail);
    }
    free(chart->title);
}
