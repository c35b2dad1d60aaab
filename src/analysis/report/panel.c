#include "analysis/report/panel.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/markup.h"

static void write_legend(FILE *out, const ht_chart *chart)
{
    fputs("<ul class=\"legend\">\n", out);
    for (const ht_line *line = chart->lines; line < chart->lines + chart->count; line++) {
        ht_markup(out, "<li data-style=\"s%d\"><svg viewBox=\"0 0 30 14\" aria-hidden=\"true\">", line->style);
        ht_svg_sample(out, line->style, 0, 7);
        ht_markup(out, "</svg><span><b>%s</b> <small>%s</small></span></li>\n", line->label,
                  ht_chart_detail(chart, line));
    }
    fputs("</ul>\n", out);
}

static void write_cell(FILE *out, const ht_chart *chart, const ht_dot *dot)
{
    fputs(dot->failed || dot->ringed ? "<td class=\"bad\">" : "<td>", out);
    if (isfinite(dot->value))
        ht_markup(out, "<b>%s</b>", ht_chart_spell(chart, dot->value).text);
    if (isfinite(dot->low) && isfinite(dot->high))
        ht_markup(out, " <small>%s to %s</small>", ht_chart_spell(chart, dot->low).text,
                  ht_chart_spell(chart, dot->high).text);
    if (dot->note)
        ht_markup(out, " <em>%s</em>", dot->note);
    fputs("</td>", out);
}

/* The page's script reads what it shows on hover from here: a row for each of the chart's columns. */
static void write_table(FILE *out, const ht_chart *chart)
{
    ht_markup(out,
              "<div class=\"scroll\"><table class=\"figures\"><caption>%s%s%s%s</caption>\n<thead><tr><th>Size</th>",
              chart->quantity, *chart->unit ? " (" : "", chart->unit, *chart->unit ? ")" : "");
    for (size_t i = 0; i < chart->count; i++)
        ht_markup(out, "<th>%s</th>", chart->lines[i].label);
    fputs("</tr></thead>\n<tbody>\n", out);

    size_t count, next[HT_STYLES] = {0};
    int64_t *sizes = ht_chart_sizes(chart, &count);
    for (size_t row = 0; row < count; row++) {
        ht_markup(out, "<tr><th>%s</th>", ht_spell_size(sizes[row]).text);
        for (size_t i = 0; i < chart->count; i++) {
            const ht_line *line = &chart->lines[i];
            if (next[i] < line->count && line->dots[next[i]].bytes == sizes[row])
                write_cell(out, chart, &line->dots[next[i]++]);
            else
                fputs("<td></td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
    free(sizes);
}

void ht_panel_write(ht_page *page, ht_chart *charts, size_t count)
{
    FILE *out = page->out;
    fputs("<div class=\"panel\">\n<div class=\"plots\">\n", out);
    write_legend(out, charts);
    fputs("<div class=\"pair\">\n", out);
    for (const ht_chart *chart = charts; chart < charts + count; chart++) {
        ht_markup(out, "<figure><figcaption>%s</figcaption>\n", chart->title);
        ht_chart_draw(out, chart);
        fputs("</figure>\n", out);
        if (page->keeps_pictures)
            ht_page_keep_picture(page, chart->title, ht_chart_document(chart));
    }
    char *key = ht_chart_key(charts, count);
    ht_markup(out, "</div>\n<p class=\"key\">%s</p>\n</div>\n<details><summary>The figures</summary>\n", key);
    free(key);
    for (ht_chart *chart = charts; chart < charts + count; chart++) {
        write_table(out, chart);
        ht_chart_free(chart);
    }
    fputs("</details>\n</div>\n", out);
}
