/* Each link scan by itself, since a median over scans would hide a link that is bad in only one. */
#include <math.h>
#include <stdlib.h>

#include "analysis/report/heat_map.h"
#include "analysis/report/lines.h"
#include "analysis/report/markup.h"

enum { SLOWEST_LISTED = 10, MAX_LISTED_WHOLE = 8 * 7 };

static void write_lead(FILE *out, const ht_saved_launch *launch, const ht_test_record *test, const ht_matrix *matrix)
{
    const size_t endpoints = ht_max(matrix->endpoint_count, test->endpoints > 0 ? (uint64_t)test->endpoints : 0);
    const bool by_rank = ht_text_is(test->pairs, "ranks");
    const double possible = (double)endpoints * ((double)endpoints - 1);
    fputs("<p class=\"lead\">", out);
    if ((double)matrix->count == possible)
        fputs("All ", out);
    else
        ht_markup(out, "%s of the ", ht_spell_number((double)matrix->count, 1).text);
    ht_markup(out, "%s directed pairs among %s", ht_spell_number(fabs(possible), 1).text,
              ht_spell_count(endpoints, by_rank ? "rank" : "host", by_rank ? "ranks" : "hosts").text);
    if (matrix->count > 0 && test->window > 0)
        ht_markup(out, ", streaming %lld × %s", (long long)test->window,
                  ht_spell_size(matrix->pairs[0].point->bytes).text);
    fputs(".", out);
    if (isfinite(matrix->medians[HT_METRIC_BANDWIDTH]))
        ht_markup(out, " Median bandwidth: <b>%s MB/s</b>.",
                  ht_spell_number(matrix->medians[HT_METRIC_BANDWIDTH], 4).text);
    if (isfinite(matrix->medians[HT_METRIC_LATENCY]))
        ht_markup(out, " Median latency: <b>%s µs</b>.", ht_spell_number(matrix->medians[HT_METRIC_LATENCY], 3).text);
    if (!launch->end.complete)
        fputs(" <b>The launch did not finish, so faults may have gone unnamed.</b>", out);
    else if ((double)matrix->count < possible)
        fputs(" A scan of some pairs finds bad hosts, but may miss a bad link.", out);
    fputs(" The maps show the scan; a fault is named only after a retest.</p>\n", out);

    const ht_scan_record *scan = &launch->end.scan;
    if (!scan->verdict)
        return;
    const bool has_faults = ht_text_is(scan->verdict, "fault");
    ht_markup(out, "<p class=\"lead\"><b>%s</b>%s%s. Covered: %s.</p>\n",
              has_faults                              ? "Faults were found"
              : ht_text_is(scan->verdict, "no-fault") ? "No fault"
                                                      : "No verdict",
              !scan->message ? ""
              : has_faults   ? "; also, "
                             : ": ",
              scan->message, scan->covered);
}

static void write_retest(FILE *out, const ht_list *list, const ht_saved_point *point)
{
    const ht_retest_record *retests = list->items;
    for (size_t i = 0; i < list->count; i++)
        if (retests[i].from_rank == point->from_rank && retests[i].to_rank == point->to_rank)
            ht_markup(out, " <small>retested alone: %s</small>", ht_spell_number(retests[i].mb_per_s, 4).text);
}

static void write_slowest_pairs(FILE *out, const ht_matrix *matrix, const ht_list *retests)
{
    const size_t listed = matrix->count <= MAX_LISTED_WHOLE ? MAX_LISTED_WHOLE : SLOWEST_LISTED;
    const ht_map_pair *slowest[MAX_LISTED_WHOLE + 1];
    size_t count = 0;
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const double value = ht_pair_value(pair, HT_METRIC_BANDWIDTH);
        if (isnan(value))
            continue;
        size_t place = count;
        for (; place > 0 && ht_pair_value(slowest[place - 1], HT_METRIC_BANDWIDTH) > value; place--)
            slowest[place] = slowest[place - 1];
        slowest[place] = pair;
        count += count < listed;
    }

    ht_markup(out,
              "<details%s><summary>%s</summary><div class=\"scroll\"><table "
              "class=\"pairs\">\n<thead><tr><th>From</th><th>To</th>"
              "<th>MB/s</th><th>95%% interval</th><th>Of %s</th><th>Latency (µs)</th></tr></thead>\n<tbody>\n",
              matrix->fault_count ? " open" : "",
              listed == SLOWEST_LISTED ? "The slowest pairs" : "The pairs, slowest first",
              matrix->reference_names[HT_METRIC_BANDWIDTH]);
    for (size_t i = 0; i < count; i++) {
        const ht_map_pair *pair = slowest[i];
        const ht_saved_point *point = pair->point;
        ht_markup(out, "<tr><th>%s</th><th>%s</th><td><b>%s</b>", matrix->endpoints[pair->from].name,
                  matrix->endpoints[pair->to].name, ht_spell_number(point->mb_per_s, 4).text);
        write_retest(out, retests, point);
        fputs("</td><td>", out);
        if (point->low_ns > 0 && point->high_ns > 0 && point->time_ns > 0)
            ht_markup(out, "%s to %s", ht_spell_number(point->mb_per_s * point->time_ns / point->high_ns, 4).text,
                      ht_spell_number(point->mb_per_s * point->time_ns / point->low_ns, 4).text);
        ht_markup(out, "</td><td>%s%%</td><td>%s</td></tr>\n",
                  ht_spell_number(100 / ht_pair_slowness(matrix, pair, HT_METRIC_BANDWIDTH), 2).text,
                  ht_spell_number(ht_pair_value(pair, HT_METRIC_LATENCY), 3).text);
    }
    fputs("</tbody></table></div></details>\n", out);
}

enum { SENDS, RECEIVES, DIRECTIONS };

/* The bandwidths of one endpoint's pairs, in MB/s. */
typedef struct {
    size_t endpoint;
    double *values[DIRECTIONS], medians[DIRECTIONS];
    size_t counts[DIRECTIONS];
} bandwidths;

/* One for each endpoint, with only its medians left. The caller frees them. */
static bandwidths *bandwidths_of(const ht_matrix *matrix)
{
    bandwidths *rows = ht_new(matrix->endpoint_count, sizeof *rows);
    for (const ht_map_pair *pair = matrix->pairs; pair < matrix->pairs + matrix->count; pair++) {
        const double value = ht_pair_value(pair, HT_METRIC_BANDWIDTH);
        for (int way = 0; value > 0 && way < DIRECTIONS; way++) {
            bandwidths *row = &rows[way == SENDS ? pair->from : pair->to];
            row->values[way] = ht_grow(row->values[way], row->counts[way], sizeof value);
            row->values[way][row->counts[way]++] = value;
        }
    }
    for (bandwidths *row = rows; row < rows + matrix->endpoint_count; row++) {
        row->endpoint = (size_t)(row - rows);
        for (int way = 0; way < DIRECTIONS; way++) {
            row->medians[way] = row->counts[way] ? ht_stats_estimate(row->values[way], row->counts[way]).median : NAN;
            free(row->values[way]);
        }
    }
    return rows;
}

static int slowest_first(const void *left, const void *right)
{
    const bandwidths *a = left, *b = right;
    const double x = fmin(fmin(a->medians[0], a->medians[1]), INFINITY);
    const double y = fmin(fmin(b->medians[0], b->medians[1]), INFINITY);
    return x != y ? (x > y) - (x < y) : (a->endpoint > b->endpoint) - (a->endpoint < b->endpoint);
}

/* One slow host fills the list of slow pairs, and would hide the next. */
static void write_slowest_endpoints(FILE *out, const ht_matrix *matrix)
{
    bandwidths *rows = bandwidths_of(matrix);
    qsort(rows, matrix->endpoint_count, sizeof *rows, slowest_first);

    ht_markup(out,
              "<details%s><summary>The slowest %s, by the median of their pairs</summary><div class=\"scroll\">"
              "<table class=\"endpoints\">\n<thead><tr><th>Name</th><th>Sends (MB/s)</th><th>Receives (MB/s)</th></tr>"
              "</thead>\n<tbody>\n",
              matrix->fault_count ? " open" : "", matrix->endpoints[0].rank < 0 ? "hosts" : "ranks");
    for (const bandwidths *row = rows; row < rows + ht_min(matrix->endpoint_count, SLOWEST_LISTED); row++) {
        ht_markup(out, "<tr><th>%s</th>", matrix->endpoints[row->endpoint].name);
        for (size_t way = 0; way < HT_COUNT(row->medians); way++) {
            if (row->medians[way] > 0)
                ht_markup(out, "<td><b>%s</b> <small>%.0f%%</small></td>", ht_spell_number(row->medians[way], 4).text,
                          100 * row->medians[way] / matrix->references[HT_METRIC_BANDWIDTH]);
            else
                fputs("<td></td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div></details>\n", out);
    free(rows);
}

static void write_maps(ht_page *page, const ht_matrix *matrix)
{
    static const char *const TITLES[] = {"links: bandwidth", "links: latency"};
    FILE *out = page->out;
    fputs("<div class=\"scan\">\n<datalist>", out);
    for (size_t i = 0; i < matrix->endpoint_count; i++)
        ht_markup(out, "<option value=\"%s\" data-label=\"%s\">", matrix->endpoints[i].name,
                  matrix->endpoints[i].label);
    fputs("</datalist>\n<div class=\"pair\">\n", out);
    for (ht_map_metric metric = 0; metric < HT_METRICS; metric++) {
        if (!isfinite(matrix->medians[metric]))
            continue;
        ht_markup(out, "<figure><figcaption>%s</figcaption>\n", TITLES[metric]);
        ht_heat_map_draw(out, matrix, metric, TITLES[metric]);
        fputs("</figure>\n", out);
        if (page->keeps_pictures)
            ht_page_keep_picture(page, TITLES[metric], ht_heat_map_document(matrix, metric, TITLES[metric]));
    }
    char *key = ht_heat_map_key(matrix);
    ht_markup(out, "</div>\n<p class=\"key\">%s</p>\n</div>\n", key);
    free(key);
}

static void write_scan(ht_page *page, const ht_input *input, const ht_saved_launch *launch, const ht_table *table)
{
    char *label = ht_series_label(table->test);
    ht_markup(page->out, "<h3>%s <small>%s%s%s</small></h3>\n", label, input->name, launch->run->started ? ", " : "",
              launch->run->started);
    free(label);
    ht_matrix matrix = ht_matrix_of(launch, table);
    write_lead(page->out, launch, table->test, &matrix);
    if (isfinite(matrix.medians[HT_METRIC_BANDWIDTH]) || isfinite(matrix.medians[HT_METRIC_LATENCY]))
        write_maps(page, &matrix);
    if (isfinite(matrix.medians[HT_METRIC_BANDWIDTH])) {
        fputs("<div class=\"lists\">\n", page->out);
        write_slowest_endpoints(page->out, &matrix);
        write_slowest_pairs(page->out, &matrix, &launch->end.scan.retests);
        fputs("</div>\n", page->out);
    }
    ht_matrix_free(&matrix);
}

void ht_section_links(ht_page *page)
{
    size_t scans = 0;
    for (const ht_input *input = page->inputs; input < page->inputs + page->count; input++) {
        for (size_t i = 0; i < input->results.count; i++) {
            const ht_saved_launch *launch = &input->results.launches[i];
            for (size_t j = 0; !launch->is_copy && j < launch->table_count; j++) {
                if (!ht_table_is_scan(&launch->tables[j]))
                    continue;
                if (scans++ == 0)
                    ht_page_section(page, "Link scan");
                write_scan(page, input, launch, &launch->tables[j]);
            }
        }
    }
    fputs(scans ? "</section>\n" : "", page->out);
}
