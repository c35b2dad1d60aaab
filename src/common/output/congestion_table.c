#include "common/output/congestion_table.h"

#include <math.h>

#include "common/base/quote.h"

enum { DIGITS = 4, IMPACT_DIGITS = 3, NAME_WIDTH = 10 };

const char *const HT_CONGESTION_FIGURE_NAMES[] = {"Median", "Mean", "p99"};

static ht_label cell(double value, int digits)
{
    return isfinite(value) ? ht_label_real(value, digits) : (ht_label){"-"};
}

ht_congestion_row ht_congestion_row_of(const ht_point_record *point)
{
    const bool is_rate = ht_text_is(point->of->probe, "bandwidth");
    const double quiet_ns[] = {point->quiet.time_ns, point->quiet.mean_ns, point->quiet.p99_ns},
                 loaded_ns[] = {point->time_ns, point->over_ranks.mean_ns, point->tails.p99_ns},
                 impacts[] = {point->impact, point->impact_mean, point->impact_p99};
    const double bytes = (double)point->bytes;
    ht_congestion_row row = {is_rate ? "MB/s" : "us", .range = {"-"}, .load_rate = cell(point->load_mb_per_s, DIGITS)};
    for (size_t i = 0; i < HT_CONGESTION_FIGURES; i++) {
        row.figures[i].quiet = cell(is_rate ? 1e3 * bytes / quiet_ns[i] : quiet_ns[i] / 1e3, DIGITS);
        row.figures[i].loaded = cell(is_rate ? 1e3 * bytes / loaded_ns[i] : loaded_ns[i] / 1e3, DIGITS);
        row.figures[i].impact = cell(impacts[i], IMPACT_DIGITS);
    }
    if (isfinite(point->impact_low) && isfinite(point->impact_high))
        snprintf(row.range.text, sizeof row.range.text, "%.20s to %.20s", cell(point->impact_low, IMPACT_DIGITS).text,
                 cell(point->impact_high, IMPACT_DIGITS).text);
    return row;
}

void ht_print_congestion_heads(FILE *out, const ht_test_record *test)
{
    const char *const *names = HT_CONGESTION_FIGURE_NAMES;
    fprintf(out, "\n%24s %-39s  %-24s  %-24s %8s\n", "", names[0], names[1], names[2], "Load");
    fprintf(out, "%-*s%-*sUnit", NAME_WIDTH, "Probe", NAME_WIDTH - 1, "Load");
    for (size_t i = 0; i < HT_CONGESTION_FIGURES; i++)
        fprintf(out, "  %-8s %-8s %-6s%s", "quiet", "loaded", "impact", i == 0 ? " its range     " : "");
    fprintf(out, " %8s Samples  Data%s\n", "MB/s", test->pooled_launches ? "  Launches" : "");
}

/* It may come from a file. */
static void print_name(FILE *out, const char *name, int width)
{
    ht_quote_terminal(out, name);
    int length = 0;
    while (length < width - 1 && name[length])
        length++;
    fprintf(out, "%*s", width - length, "");
}

void ht_print_congestion_case(FILE *out, const ht_test_record *test)
{
    print_name(out, test->probe ? test->probe : "-", NAME_WIDTH);
    print_name(out, test->load, NAME_WIDTH - 1);
}

void ht_print_congestion_figures(FILE *out, const ht_point_record *point)
{
    const ht_congestion_row row = ht_congestion_row_of(point);
    fprintf(out, "%-4s", row.unit);
    for (size_t i = 0; i < HT_CONGESTION_FIGURES; i++) {
        fprintf(out, "  %-8s %-8s %-6s", row.figures[i].quiet.text, row.figures[i].loaded.text,
                row.figures[i].impact.text);
        if (i == 0)
            fprintf(out, " %-14s", row.range.text);
    }
    fprintf(out, " %8s", row.load_rate.text);
}
