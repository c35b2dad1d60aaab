/* NetPIPE 3: np.out, and what it prints while it runs. Neither says what carried the messages, which may be TCP. */
#include <math.h>
#include <string.h>

#include "import/formats.h"

#define MBPS_IN_MB (1048576.0 / 8 / 1e6)

enum { PERTURBATION = 3, FIRST_PERTURBED = 16, FILE_DECIMALS = 8 };

typedef struct {
    bool streams, on_screen;
} netpipe;

static bool read_figures(ht_log_row *row, const char *size, const char *rate, const char *time, double time_scale)
{
    *row = ht_log_row_blank();
    row->bytes = ht_log_count(size);
    return ht_log_is_count(size) && ht_log_cell_read(rate, 1, &row->cells[HT_CELL_RATE]) &&
           ht_log_cell_read(time, time_scale, &row->cells[HT_CELL_TIME]);
}

static bool is_screen_line(const ht_log_line *line)
{
    return ht_log_after(line->text, "9: 9 bytes 9 times -->");
}

static bool read_screen_row(const ht_log_line *line, ht_log_row *row)
{
    return line->count == 11 && is_screen_line(line) && ht_text_is(line->words[7], "Mbps") &&
           ht_text_is(line->words[10], "usec") &&
           read_figures(row, line->words[1], line->words[6], line->words[9], 1e3) && ht_log_is_count(line->words[3]) &&
           ht_log_cell_read(line->words[3], 1, &row->cells[HT_CELL_ITERATIONS]);
}

/* np.out has no heading. It is known by three numbers of which the second follows from the others. */
static bool read_file_row(const ht_log_line *line, ht_log_row *row)
{
    if (line->count != 3 || line->comment || !ht_log_after(line->words[2], "9.9") ||
        !read_figures(row, line->words[0], line->words[1], line->words[2], 1e9))
        return false;
    const ht_log_cell time = row->cells[HT_CELL_TIME], rate = row->cells[HT_CELL_RATE];
    const double share = rate.value * MBPS_IN_MB * time.value / 1e3 / (double)row->bytes;
    return time.slack <= 500 && fabs(share - 1) <= time.slack / time.value + rate.slack / rate.value + 1e-6;
}

static bool says_streaming(const ht_log_line *line)
{
    return ht_log_after(line->text, "Streaming in one direction only");
}

static bool opens(const ht_log_launch *present, const ht_log_line *line)
{
    ht_log_row row;
    const bool has_rows = present && present->row_count > 0;
    if (says_streaming(line))
        return !present || has_rows;
    if (is_screen_line(line))
        return !present ||
               (has_rows && (ht_log_count(line->text) == 0 || !((const netpipe *)present->state)->on_screen));
    if (!read_file_row(line, &row))
        return false;
    return !present || (has_rows && (((const netpipe *)present->state)->on_screen ||
                                     (present->tables->count > 0 && row.bytes <= present->tables->rows[0].bytes)));
}

static bool take(ht_log_launch *launch, const ht_log_line *line)
{
    netpipe *self = launch->state;
    if (says_streaming(line)) {
        self->streams = true;
        return true;
    }
    ht_log_row row;
    const bool on_screen = is_screen_line(line),
               fits = on_screen ? read_screen_row(line, &row) : read_file_row(line, &row);
    if (launch->table_count == 0 && (fits || on_screen)) {
        ht_log_table_add(launch, line->number, on_screen ? "NetPIPE" : "np.out")->unit = MBPS_IN_MB;
        launch->layout = (ht_log_layout){.count = on_screen ? 11 : 3, .decimals = on_screen ? 0 : FILE_DECIMALS};
        self->on_screen = on_screen;
    }
    ht_log_table *table = ht_log_table_open(launch);
    if (!table || (self->on_screen ? !on_screen && !ht_log_after(line->text, "9: 9 b") : !ht_log_starts_row(line)))
        return false;
    if (!fits)
        ht_log_row_refuse(launch, line);
    else if (!ht_log_row_is_torn(launch, line))
        ht_log_row_add_rising(launch, table, &row, line);
    return true;
}

/* From 16 bytes on, each size of the ladder comes between one that is 3 bytes less and one that is 3 more. */
static bool is_perturbed_size(int64_t bytes)
{
    const int64_t odd = bytes / (bytes & -bytes);
    return bytes >= FIRST_PERTURBED && (odd == 1 || odd == 3);
}

static bool counts_both_directions(const ht_log_row *row)
{
    return row->cells[HT_CELL_RATE].value * MBPS_IN_MB * row->cells[HT_CELL_TIME].value / 1e3 >
           1.6 * (double)row->bytes;
}

static void finish(ht_log_launch *launch)
{
    const netpipe *self = launch->state;
    ht_log_table *table = launch->tables;
    if (!table)
        return;
    ht_test test = self->streams ? HT_TEST_BANDWIDTH : HT_TEST_LATENCY;
    if (table->count > 0 && counts_both_directions(&table->rows[table->count - 1]))
        test = HT_TEST_EXCHANGE;
    table->test.pair_count = 1;
    ht_log_table_name(launch, table, test, HT_ENGINE_NONE, HT_OP_NONE);
    if (!self->on_screen)
        table->test.time_means = "half the round trip, unless NetPIPE had -s or -2, which np.out does not show";

    const int64_t last = ht_log_last_size(table);
    if (table->count > 1 && (is_perturbed_size(last + PERTURBATION) ||
                             (is_perturbed_size(last) && table->rows[table->count - 2].bytes == last - PERTURBATION)))
        ht_log_cut(launch, launch->last_line,
                   "the log is cut short: it stops within one of NetPIPE's groups of three sizes");
    else if (launch->died)
        ht_log_cut(launch, launch->last_line, "the log is cut short: the job died after this row");
}

const ht_log_format HT_LOG_NETPIPE = {"NetPIPE", sizeof(netpipe), false, opens, take, finish};
