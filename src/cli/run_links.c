#include "cli/run_links.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/links/join.h"
#include "common/base/quote.h"
#include "common/fabric/findings.h"
#include "common/fabric/scan_options.h"
#include "common/files/host_list.h"

enum { MAX_ACTIONS_SHOWN = 64 };

typedef struct {
    ht_scan_job job;
    ht_rails rails;
    ht_rail_scan scans[HT_MAX_RAILS];
    ht_rail_verdict verdicts[HT_MAX_RAILS];
    size_t count;
    ht_rail_findings findings;
    char *printed_path; /* or NULL */
    bool is_repeat;
} scanning;

static const ht_launch_options *options_of(const scanning *self)
{
    return &self->job.list->launch;
}

/* Beside the result file, so that a run which is killed outright leaves what it had measured. */
static FILE *open_printed(scanning *self)
{
    const char *output = options_of(self)->output;
    struct stat info;
    if (output && stat(output, &info) == 0 && S_ISREG(info.st_mode)) {
        self->printed_path = ht_format("%s.running-XXXXXX", output);
        const int file = mkostemp(self->printed_path, O_APPEND | O_CLOEXEC);
        if (file >= 0)
            return ht_must(fdopen(file, "a+"));
        free(self->printed_path);
        self->printed_path = NULL;
    }
    FILE *file = ht_must(tmpfile());
    fcntl(fileno(file), F_SETFL, O_APPEND);
    return file;
}

static bool prints_table(const ht_launch_options *options)
{
    return options->format == HT_FORMAT_TABLE && !options->quiet && !ht_text_is(options->output, "-");
}

static ht_status open_sinks(const scanning *self, bool is_first, ht_reporter *reporter, ht_error *error)
{
    const ht_launch_options *options = options_of(self);
    ht_sink *file = NULL;
    if (options->output &&
        ht_result_file_open(options->output, is_first ? ht_file_mode_of(options) : HT_FILE_APPEND, &file, error))
        return HT_FAILED;
    if (file)
        ht_reporter_add(reporter, file);
    if (!options->quiet && !ht_text_is(options->output, "-"))
        ht_reporter_add(reporter, ht_stdout_sink(options->format, is_first && !options->no_header));
    reporter->quiet = options->quiet || options->no_warnings;
    if (!is_first && prints_table(options))
        fputc('\n', stdout);
    return HT_OK;
}

/* Otherwise some hosts have never met, or one has met nobody. */
static bool has_rail_of_all(const scanning *self)
{
    bool found = false;
    for (size_t i = 0; i < self->count; i++)
        found |= self->scans[i].rail->is_usual || self->scans[i].rail->up == self->job.inventory.count;
    return found;
}

/* A port that is down on every host is taken for a spare. */
static bool has_untested_adapter(const scanning *self, size_t host)
{
    for (const ht_rail *rail = self->rails.items; rail < self->rails.items + self->rails.count; rail++)
        if (rail->up > 0 && rail->adapters[host] && (rail->unused || !rail->adapters[host]->is_up))
            return true;
    return false;
}

static bool lists_untested_host(const scanning *self, const char *path, const ht_words *blamed)
{
    ht_words listed = {0};
    ht_host_list_read(path, &listed, &(ht_error){""}); /* the update reports a failure */
    bool found = false;
    for (size_t i = 0; !found && i < listed.count; i++) {
        const int host = ht_inventory_find(&self->job.inventory, listed.items[i]);
        found = host >= 0 && !ht_words_have(blamed, listed.items[i]) && has_untested_adapter(self, (size_t)host);
    }
    ht_words_free(&listed);
    return found;
}

static const char *doubt_of(const scanning *self, const char *path, const ht_words *blamed)
{
    for (size_t i = 0; i < self->count; i++)
        if (*self->verdicts[i].doubt.message)
            return self->verdicts[i].doubt.message;
    for (size_t i = 0; i < self->rails.count; i++)
        if (self->rails.items[i].unused && self->rails.items[i].up > 1)
            return "not all of their adapters were tested\n  scan without --adapters";
    if (!has_rail_of_all(self) || lists_untested_host(self, path, blamed))
        return "not all of their adapters were tested\n  see the lines `Not tested`, and scan hosts of one make";
    return NULL;
}

static ht_status update_host_list(const scanning *self, ht_reporter *reporter, ht_error *error)
{
    const char *path = ht_links_options_of(self->job.list->plans)->exclude_file;
    ht_words scanned = {0}, blamed = {0};
    for (size_t i = 0; !self->job.status && i < self->job.inventory.count; i++)
        ht_words_add(&scanned, "%s", self->job.inventory.hosts[i].name);
    for (size_t i = 0; i < self->findings.count; i++)
        ht_finding_blame(&self->findings.items[i].note, &blamed);
    const bool has_news = scanned.count + blamed.count > 0;
    const ht_status status =
        path && has_news ? ht_host_list_update(path, &scanned, &blamed, doubt_of(self, path, &blamed), reporter, error)
                         : HT_OK;
    ht_words_free(&scanned);
    ht_words_free(&blamed);
    return status;
}

static ht_status report_rail(scanning *self, size_t index, ht_error *error)
{
    ht_reporter reporter = {0};
    ht_status status = open_sinks(self, index == 0 && !self->is_repeat, &reporter, error);
    if (status)
        return status;
    const ht_joining joining = {&self->job, &self->scans[index], index, &self->findings, &self->rails};
    status = ht_join_rail(&joining, &reporter, &self->verdicts[index], error);
    if (!status && index + 1 == self->count)
        status = update_host_list(self, &reporter, error);
    const char *why = *self->job.error.message ? self->job.error.message : "the scan ended early";
    ht_report_end(&reporter, status ? error->message : self->scans[index].cover.was_stopped ? why : NULL);
    free((void *)reporter.scan.message);
    free((void *)reporter.scan.covered);
    free((void *)reporter.scan.adapters.items);
    ht_error closing;
    const ht_status closed = ht_reporter_close(&reporter, status ? &closing : error);
    return status ? status : closed;
}

static void print_summary(const scanning *self)
{
    printf("\nAll adapters:");
    for (size_t i = 0; i < self->count; i++) {
        const ht_status status = self->verdicts[i].status;
        fputs(i ? "; " : " ", stdout);
        ht_quote_terminal(stdout, self->scans[i].rail->name);
        fputs(status == HT_VERDICT ? " has a fault" : status ? " has no verdict" : " passed", stdout);
        if (!status && self->scans[i].rail->up < self->job.inventory.count)
            printf(" on %zu of the %zu hosts", self->scans[i].rail->up, self->job.inventory.count);
    }
    fputc('\n', stdout);
    size_t faults = 0;
    for (size_t i = 0; i < self->findings.count; i++) {
        const ht_note_record *note = &self->findings.items[i].note;
        if (ht_finding_is_fault(note->code) && note->action && faults++ < MAX_ACTIONS_SHOWN) {
            fputs("  ", stdout);
            ht_quote_terminal(stdout, note->action);
            fputc('\n', stdout);
        }
    }
    if (faults > MAX_ACTIONS_SHOWN)
        printf("  and %zu more, which -o FILE lists\n", faults - MAX_ACTIONS_SHOWN);
}

static ht_status conclude(const scanning *self, ht_error *error)
{
    if (self->job.status) {
        *error = self->job.error;
        return self->job.status;
    }
    size_t faults = 0;
    const char *first = NULL;
    for (size_t i = 0; i < self->findings.count; i++)
        if (ht_finding_is_fault(self->findings.items[i].note.code) && faults++ == 0)
            first = self->findings.items[i].note.message;
    if (faults)
        return ht_fail(error, HT_VERDICT, "%zu %s %s", faults, faults == 1 ? "fault:" : "faults; the first:", first);
    for (size_t i = 0; i < self->count; i++) {
        const char *rail = self->scans[i].rail->name;
        if (self->verdicts[i].status)
            return ht_fail(error, HT_NO_VERDICT, "no verdict%s%s: %s", rail ? " on " : "", rail ? rail : "",
                           self->verdicts[i].missing.message);
    }
    if (!has_rail_of_all(self))
        return ht_fail(error, HT_NO_VERDICT,
                       "no verdict: no adapter is up on all hosts, so some have not met\n"
                       "  see the lines `Not tested`; if one rail has two names, give --adapters a+b");
    return HT_OK;
}

static ht_status scan_and_report(scanning *self, ht_error *error)
{
    for (const ht_rail *rail = self->rails.items; rail < self->rails.items + self->rails.count; rail++)
        if (!rail->unused || rail->is_usual)
            self->scans[self->count++] = ht_scan_rail(&self->job, rail);
    if (self->count == 0)
        return ht_fail(error, HT_NO_VERDICT,
                       "no verdict: no two hosts have an adapter of one name, or on one network, up\n"
                       "  to let the library choose, give --adapters auto");
    self->findings = ht_rail_findings_of(&self->job.inventory, self->scans, self->count);
    /* A command that could never have worked leaves an earlier result file as it was. */
    bool has_nothing = self->job.status && self->findings.count == 0;
    for (size_t i = 0; i < self->count; i++)
        has_nothing &= self->scans[i].part_count == 0;
    ht_status status = HT_OK;
    for (size_t i = 0; !status && !has_nothing && i < self->count; i++)
        status = report_rail(self, i, error);
    if (!status && !has_nothing && self->count > 1 && prints_table(options_of(self)))
        print_summary(self);
    if (!status)
        status = ht_flush_stdout(error);
    if (self->printed_path && !status)
        unlink(self->printed_path);
    return status ? status : conclude(self, error);
}

static ht_status scan_all(scanning *self, ht_error *error)
{
    const ht_links_options *options = ht_links_options_of(self->job.list->plans);
    ht_status status = ht_rails_find(&self->job.inventory, options->adapters, &self->rails, error);
    if (!status && options->exclude_file)
        status = ht_host_list_check(options->exclude_file, options_of(self)->output, error);
    if (status)
        return status;
    ht_date_now(self->job.started);
    self->job.printed = open_printed(self);
    status = scan_and_report(self, error);
    if (self->printed_path && self->count == 0)
        unlink(self->printed_path);
    fclose(self->job.printed);
    return status;
}

static ht_status run_once(const ht_scan_job *job, bool is_repeat, ht_error *error)
{
    scanning *self = ht_new(1, sizeof *self);
    self->job = *job;
    self->is_repeat = is_repeat;
    const ht_status status = scan_all(self, error);
    for (size_t i = 0; i < self->count; i++)
        ht_rail_scan_free(&self->scans[i]);
    ht_rail_findings_free(&self->findings);
    ht_rails_free(&self->rails);
    free(self->printed_path);
    free(self);
    return status;
}

ht_status ht_run_links(const ht_launch_request *request, uint64_t repeats, const ht_words *passed,
                       const ht_plan_list *list, bool *has_run, ht_error *error)
{
    ht_launch_request uncounted = *request;
    uncounted.is_counted_later = true;
    ht_job_layout layout;
    ht_status status = ht_job_lay_out(&uncounted, list, list->plans->engine, &layout, error);
    *has_run = status != HT_OK;
    /* GASNet's launchers start only programs that start the runtime. */
    if (status || ht_launcher_needs_count(&layout.worker) || (!request->launcher && layout.request.hosts < 2))
        return status;

    ht_scan_job job = {&layout, list, passed, .inventory = ht_inventory_take(&layout, list)};
    layout.ranks = 0;
    for (size_t i = 0; i < job.inventory.count; i++)
        layout.ranks += job.inventory.hosts[i].ranks;
    *has_run = job.inventory.count > 1;
    for (uint64_t done = 0; *has_run && ht_status_is_measured(status) && done < repeats; done++) {
        ht_error own = {""};
        const ht_status next = run_once(&job, done > 0, &own);
        status = ht_job_combine(status, next);
        if (status == next)
            *error = own;
    }
    ht_inventory_free(&job.inventory);
    return status;
}
