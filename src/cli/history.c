/* halftrip history */
#include "analysis/history/history.h"

#include <math.h>

#include "cli/command.h"
#include "common/base/arith.h"
#include "common/output/sink.h"

typedef enum { AS_NONE, AS_TABLE, AS_JSON } history_format;

static const struct {
    const char *name;
    void (*print)(FILE *out, const ht_history *history);
} FORMATS[] = {
    [AS_TABLE] = {"table", ht_history_print_table},
    [AS_JSON] = {"json", ht_history_print_json},
};
static const ht_names FORMAT_NAMES = HT_NAMES(FORMATS);

typedef struct {
    uint64_t threshold_ppm, rule_out_ppm, gap_ns;
    const char *since;
    history_format format;
} history_request;

#define FIELD(member) offsetof(history_request, member)

static const ht_flag ROWS[] = {
    {"--threshold", "PERCENT", "The smallest change in time that counts as slower or faster", ht_flag_number,
     FIELD(threshold_ppm), .fallback = "5%", .heading = "Options", .unit = HT_UNIT_PER_MILLION, .max = 100000000},
    {"--rule-out", "PERCENT",
     "Exit 6 if a figure took this much longer in the last night, and that may be chance (default 25%, or the "
     "threshold if higher)",
     ht_flag_number, FIELD(rule_out_ppm), .unit = HT_UNIT_PER_MILLION, .min = 1, .max = 100000000},
    {"--since", "DATE", "Leave out launches before this date in UTC, as in 2026-03-01, to accept an earlier change",
     ht_flag_text, .field = FIELD(since)},
    {"--gap", "DURATION", "Runs that start within this time of a night's first count as part of that night",
     ht_flag_number, FIELD(gap_ns), .fallback = "1800s", .unit = HT_UNIT_NS, .max = INT64_MAX},
    {"--format", "NAME", "What to print", ht_flag_choice, FIELD(format), .fallback = "table", .choices = &FORMAT_NAMES},
};

static ht_status load(const history_request *request, const ht_words *paths, ht_runs *runs, ht_error *error)
{
    const double since_s = request->since ? ht_seconds_of(request->since) : -INFINITY;
    if (paths->count == 0)
        return ht_fail(error, HT_USAGE, "history needs result files, or a folder of them: halftrip history FOLDER");
    if (isnan(since_s))
        return ht_fail(error, HT_USAGE, "--since: '%.60s' is no date; write it as 2026-03-01 or 2026-03-01T02:00:00Z",
                       request->since);
    const ht_status status =
        ht_runs_load(runs, paths, (ht_runs_request){HT_BY_NIGHT, (double)request->gap_ns / 1e9, since_s}, error);
    if (!status && runs->count == 0)
        return ht_fail(error, HT_NO_VERDICT, "no verdict: no launch started on or after %s", request->since);
    return status;
}

static ht_status history(char *const *arguments, ht_error *error)
{
    enum { USUAL_RULE_OUT_PPM = 250000 };
    history_request request = {0};
    ht_words paths = {0};
    ht_runs runs = {0};
    ht_status status = ht_command_read(&HT_COMMAND_HISTORY, arguments, &request, &paths, error);
    if (!status)
        status = load(&request, &paths, &runs, error);
    if (!status) {
        const uint64_t rule_out_ppm =
            request.rule_out_ppm ? request.rule_out_ppm : ht_max(USUAL_RULE_OUT_PPM, request.threshold_ppm);
        ht_history found = ht_history_of(
            &runs, (ht_history_criteria){(double)request.threshold_ppm / 1e6, (double)rule_out_ppm / 1e6});
        FORMATS[request.format].print(stdout, &found);
        error->message[0] = '\0';
        status = ht_flush_stdout(error);
        status = status ? status : found.status;
        ht_history_free(&found);
    }
    ht_runs_free(&runs);
    ht_words_free(&paths);
    return status;
}

const ht_command HT_COMMAND_HISTORY = {
    .name = "history",
    .usage = "FILE_OR_FOLDER... [--threshold 5%] [--since DATE] [--format table|json]",
    .summary = "say when a figure or a host changed, given a run each night",
    .description =
        "Puts the launches in time order, and reports changes of level, findings that came or went, and what\n"
        "changed in the set-up with them. Exits 5 if a slowdown or a fault holds in the last night, 0 if\n"
        "none does, and 6 if the nights cannot tell.",
    .flags = {ROWS, HT_COUNT(ROWS)},
    .takes_files = true,
    .run = history,
};
