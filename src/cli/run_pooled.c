#include "cli/run_pooled.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/pool/pooled.h"
#include "cli/launch/output.h"
#include "common/base/clock.h"

/* Without --budget: the launches that an interval needs may take long, and further ones only a moment. */
#define NEEDED_BUDGET_NS UINT64_C(20000000000)
#define FURTHER_BUDGET_NS UINT64_C(2500000000)

/* Where the cores move, a row has only some of the launches. The range of four holds the median 7 times in 8. */
enum { MIN_AT_ONE_DISTANCE = 4, MAX_LAUNCHES = 10000 };

typedef struct {
    const ht_job_layout *layout;
    const ht_plan_list *list;
    ht_words arguments;
    FILE *stream; /* where -o names standard output or a pipe: that, which this process fills; or NULL */
    ht_results results;
    size_t launches; /* that were started */
    ht_progress progress;
    uint64_t start_ns, spent_ns;

    /* Of the main table's rows so far. */
    size_t main_launches, timed_rows, fewest_launches;
    double widest, typical; /* half-widths */
} pooled_run;

static ht_status cannot_write(const pooled_run *self, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write the result file %s: %s", self->list->launch.output, strerror(errno));
}

/* A job's own standard output is taken for pooling, and a pipe's reader would stop at the end of the first launch. */
static ht_status open_stream(pooled_run *self, ht_error *error)
{
    const char *path = self->list->launch.output;
    struct stat file, out;
    const bool exists = path && stat(path, &file) == 0;
    if (ht_text_is(path, "-") ||
        (exists && fstat(STDOUT_FILENO, &out) == 0 && file.st_dev == out.st_dev && file.st_ino == out.st_ino))
        self->stream = stdout;
    else if (exists && S_ISFIFO(file.st_mode) && !(self->stream = fopen(path, "ae")))
        return cannot_write(self, error);
    if (self->stream && !ht_text_is(path, "-"))
        ht_words_extend(&self->arguments, (char *[]){"-o", "-", NULL});
    return HT_OK;
}

static bool prints_only_records(const ht_launch_options *options)
{
    return ht_text_is(options->output, "-") || (options->format == HT_FORMAT_JSONL && !options->quiet);
}

/* What a library has printed is passed on. */
static ht_status take_output(pooled_run *self, FILE *out, ht_error *error)
{
    FILE *records = ht_scratch_file();
    ht_status status = HT_OK;
    if (ht_sort_output(out, records, stdout)) {
        if (self->stream)
            ht_sort_output(records, self->stream, NULL);
        if (self->stream != stdout && prints_only_records(&self->list->launch))
            ht_sort_output(records, stdout, NULL);
        rewind(records);
        status = ht_read_stream(records, "the job's output", ht_results_keep, &self->results, error);
    } else {
        status = ht_fail(error, HT_FAILED, "the launcher did not pass the job's output on");
    }
    fclose(records);
    if (status)
        ht_error_append(error, "\n  launches are pooled from that output; to start one without, give --launches 1");
    else if (self->stream && self->stream != stdout && fflush(self->stream) != 0)
        status = cannot_write(self, error);
    return status ? status : ht_flush_stdout(error);
}

static ht_status launch(pooled_run *self, ht_error *error)
{
    const bool is_first = self->launches++ == 0;
    ht_launch_options options = self->list->launch;
    options.format = HT_FORMAT_JSONL;
    ht_words arguments = {0};
    ht_job_add_arguments(&arguments, &self->arguments, &options, is_first);
    ht_process process = {.out = ht_scratch_file()};
    ht_status status = ht_job_command(self->layout, &arguments, self->list, &process, error);
    if (!status && is_first)
        ht_job_announce(&process);
    if (!status)
        status = ht_process_run(&process, error);
    ht_progress_clear(&self->progress);
    setenv(HT_PROGRESS_VARIABLE, "0", 1); /* from here on, the terminal shows the pooled times */

    ht_error unread;
    const ht_status taken = take_output(self, process.out, status ? &unread : error);
    fclose(process.out);
    ht_process_free(&process);
    ht_words_free(&arguments);
    self->spent_ns = HT_MONOTONIC_CLOCK.now_ns() - self->start_ns;
    return status ? status : taken;
}

/* A launch whose ranks fall back from the clock to a barrier makes another measurement. */
static const ht_series *main_series(const ht_series_list *list)
{
    static const ht_series NONE;
    const ht_series *most = &NONE;
    for (size_t i = 0; i < list->count; i++)
        most = list->items[i].launches > most->launches ? &list->items[i] : most;
    return most;
}

/* A test may make several measurements in each launch, and all of those count. */
static void look(pooled_run *self)
{
    ht_series_list list = ht_series_gather(&self->results, NULL);
    const ht_series *commonest = main_series(&list);
    ht_interim *interim = ht_new(commonest->count, sizeof *interim);
    double *half_widths = NULL;
    size_t rows = 0;
    self->fewest_launches = self->main_launches = commonest->launches;
    self->widest = 0;
    self->timed_rows = 0;
    for (const ht_series *series = list.items; series < list.items + list.count; series++) {
        for (size_t i = 0; series->launches == commonest->launches && i < series->count; i++) {
            const ht_pooled pooled = ht_cell_pooled(&series->cells[i]);
            if (series == commonest)
                interim[i] = (ht_interim){(uint64_t)series->cells[i].first->bytes, pooled.time};
            half_widths = ht_grow(half_widths, rows, sizeof *half_widths);
            half_widths[rows] = ht_stats_half_width(&pooled.time);
            self->widest = fmax(self->widest, half_widths[rows++]);
            self->timed_rows += pooled.launches > 0;
            if (pooled.launches > 0)
                self->fewest_launches = ht_min(self->fewest_launches, pooled.launches);
        }
    }
    self->typical = ht_stats_median(half_widths, rows);
    ht_progress_show_results(&self->progress, interim, commonest->count, "launch %zu; times so far, in us",
                             self->results.count + 1);
    free(interim);
    free(half_widths);
    ht_series_free(&list);
}

static bool has_enough(const pooled_run *self)
{
    return self->main_launches >= HT_MIN_FOR_INTERVAL && self->fewest_launches >= MIN_AT_ONE_DISTANCE;
}

static bool is_precise(const pooled_run *self)
{
    return self->fewest_launches >= HT_MIN_FOR_INTERVAL &&
           self->widest <= (double)self->list->plans->precision_ppm / 1e6;
}

static uint64_t budget_of(const pooled_run *self, uint64_t given_ns)
{
    return given_ns ? given_ns : has_enough(self) ? FURTHER_BUDGET_NS : NEEDED_BUDGET_NS;
}

/* An interval is looked at when the launches have grown by half, since each look is a chance to stop too soon. */
static bool is_look(size_t launches)
{
    size_t look = HT_MIN_FOR_INTERVAL;
    while (look < launches)
        look += look / 2;
    return look == launches;
}

static void say_why(const pooled_run *self, uint64_t budget_ns, FILE *out)
{
    const size_t launches = self->results.count;
    const double spent_s = (double)self->spent_ns / 1e9;
    const ht_label precision = ht_label_value(self->list->plans->precision_ppm, HT_UNIT_PER_MILLION);
    fprintf(out, "Stopped after %zu launch%s in %.1f s", launches, launches == 1 ? "" : "es", spent_s);
    if (self->timed_rows == 0)
        fputs(": no size has a time.\n", out);
    else if (is_precise(self))
        fprintf(out, ": every interval is within %s.\n", precision.text);
    else if (launches < HT_MIN_FOR_INTERVAL)
        fprintf(out,
                ": launches are too slow for more within the budget of %s.\n"
                "  A 95%% interval over launches needs %d, and so --budget %.0fs.\n",
                ht_label_value(budget_ns, HT_UNIT_NS).text, HT_MIN_FOR_INTERVAL,
                ceil(1.2 * HT_MIN_FOR_INTERVAL * spent_s / (double)launches));
    else
        fprintf(out,
                ", at the time budget (--budget). Half of the intervals are within %.0f%%, and all within %.0f%%.\n",
                ceil(100 * self->typical), ceil(100 * self->widest));
    if (self->timed_rows > 0 && self->main_launches < launches)
        fprintf(out,
                "  That is of %zu launches. The others had another --start, and a table of their own; give --start for "
                "one table.\n",
                self->main_launches);
}

static ht_status show(const pooled_run *self, bool is_whole, uint64_t budget_ns, ht_error *error)
{
    const ht_launch_options *options = &self->list->launch;
    if (options->quiet)
        return HT_OK;
    ht_reporter reporter = {.quiet = options->no_warnings};
    const bool is_table = options->format == HT_FORMAT_TABLE && !prints_only_records(options);
    ht_reporter_add(&reporter, prints_only_records(options) ? ht_null_sink()
                                                            : ht_stdout_sink(options->format, !options->no_header));
    ht_report_pooled(&reporter, &self->results);
    FILE *out = is_table ? stdout : stderr;
    if (is_whole || self->launches > 1)
        fputs(is_table ? "\n  " : "halftrip: ", out);
    if (is_whole)
        say_why(self, budget_ns, out);
    else if (self->launches > 1)
        fprintf(out, "Stopped in launch %zu, which did not succeed.\n", self->launches);
    const ht_status status = ht_reporter_close(&reporter, error);
    return status ? status : ht_flush_stdout(error);
}

ht_status ht_run_pooled(const ht_job_layout *layout, uint64_t budget_ns, const ht_words *passed,
                        const ht_plan_list *list, ht_error *error)
{
    pooled_run self = {layout, list, .progress = {.wanted = ht_progress_is_wanted()},
                       .start_ns = HT_MONOTONIC_CLOCK.now_ns()};
    for (size_t i = 0; i < passed->count; i++)
        if (!ht_text_is(passed->items[i], "--quiet"))
            ht_words_add(&self.arguments, "%s", passed->items[i]);
    ht_job_add_pool(&self.arguments, list);
    ht_words_extend(&self.arguments, (char *[]){"--format", "jsonl", "--no-warnings", NULL});

    ht_status status = open_stream(&self, error);
    while (!status && !(status = launch(&self, error))) {
        const size_t launches = self.results.count;
        look(&self);
        const bool fits = self.spent_ns / launches * (launches + 1) <= budget_of(&self, budget_ns);
        if (!fits || self.timed_rows == 0 || launches >= MAX_LAUNCHES ||
            (is_look(self.main_launches) && is_precise(&self)))
            break;
    }
    ht_progress_clear(&self.progress);
    ht_error unshown;
    const ht_status shown = show(&self, !status, budget_of(&self, budget_ns), status ? &unshown : error);
    if (self.stream && self.stream != stdout)
        fclose(self.stream);
    ht_results_free(&self.results);
    ht_words_free(&self.arguments);
    return status ? status : shown;
}
