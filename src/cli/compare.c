/* halftrip compare */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/comparison.h"
#include "cli/command.h"
#include "cli/compare_run.h"
#include "common/output/sink.h"

#define SECOND_NS UINT64_C(1000000000)

typedef enum { AS_NONE, AS_TABLE, AS_MARKDOWN, AS_JSON } compare_format;

static const struct {
    const char *name;
    void (*print)(FILE *out, const ht_comparison *comparison);
} FORMATS[] = {
    [AS_TABLE] = {"table", ht_comparison_print_table},
    [AS_MARKDOWN] = {"markdown", ht_comparison_print_markdown},
    [AS_JSON] = {"json", ht_comparison_print_json},
};
static const ht_names FORMAT_NAMES = HT_NAMES(FORMATS);

typedef struct {
    uint64_t threshold_ppm, rule_out_ppm;
    compare_format format;
    bool across_distances, paired, run;
    ht_run_budget budget;
} compare_request;

#define FIELD(member) offsetof(compare_request, member)

static const ht_flag ROWS[] = {
    {"--threshold", "PERCENT", "The smallest change in time that counts as slower or faster", ht_flag_number,
     FIELD(threshold_ppm), .fallback = "5%", .heading = "Options", .unit = HT_UNIT_PER_MILLION, .max = 100000000},
    {"--rule-out", "PERCENT",
     "Exit 0 only if a slowdown of this much is ruled out at every point (default 25%, or the threshold if higher)",
     ht_flag_number, FIELD(rule_out_ppm), .unit = HT_UNIT_PER_MILLION, .min = 1, .max = 100000000},
    {"--format", "NAME", "What to print", ht_flag_choice, FIELD(format), .fallback = "table", .choices = &FORMAT_NAMES},
    {"--across-distances", NULL,
     "Judge even where the sides found the cores at different distances, as when you compare two bindings",
     ht_flag_switch, .field = FIELD(across_distances)},
    {"--paired", NULL, "The sides took turns, launch by launch, as those that --keep saves did", ht_flag_switch,
     .field = FIELD(paired)},
    {"--run", NULL, "OLD and NEW are shell commands: launch them in turn, in random order, until there is a verdict",
     ht_flag_switch, FIELD(run), .heading = "Running two commands"},
    {"--launches", "K", "Stop after this many launches of each (default 200)", ht_flag_number, FIELD(budget.launches),
     .unit = HT_UNIT_COUNT, .min = 1, .max = 10000},
    {"--time", "DURATION",
     "Start no launches that would end later than this (default 600s). With neither limit, a "
     "comparison that has found no regression stops after about 100s",
     ht_flag_number, FIELD(budget.time_ns), .unit = HT_UNIT_NS, .min = SECOND_NS, .max = 1000000 * SECOND_NS},
    {"--seed", "N", "The seed of the random order", ht_flag_number, FIELD(budget.seed), .fallback = "1",
     .unit = HT_UNIT_COUNT, .max = INT64_MAX},
    {"--keep", "FOLDER", "Save the launches in FOLDER/old and FOLDER/new", ht_flag_text, .field = FIELD(budget.keep)},
};

static ht_status check_request(char *const *arguments, const compare_request *request, const ht_words *sides,
                               ht_error *error)
{
    if (sides->count != HT_SIDES)
        return ht_fail(error, HT_USAGE, "compare takes two sides, OLD and NEW, and was given %zu\n  %s", sides->count,
                       request->run ? "put each command in quotes: halftrip compare --run 'COMMAND A' 'COMMAND B'"
                                    : "each is one result file, log or folder; put several files in a folder");
    for (; !request->run && *arguments; arguments++) {
        const int row = ht_is_option(*arguments) ? ht_flags_find(&HT_COMMAND_COMPARE.flags, *arguments) : -1;
        if (row >= 0 && ROWS[row].field >= FIELD(budget))
            return ht_fail(error, HT_USAGE, "%s applies only with --run", ROWS[row].name);
    }
    if (!request->run && strcmp(sides->items[HT_OLD], "-") == 0 && strcmp(sides->items[HT_NEW], "-") == 0)
        return ht_fail(error, HT_USAGE, "only one side can be standard input");
    return HT_OK;
}

static ht_status compare_files(char *const *paths, ht_criteria criteria, ht_results *results, ht_comparison *comparison,
                               ht_error *error)
{
    ht_status status = HT_OK;
    for (int side = 0; !status && side < HT_SIDES; side++)
        status = ht_results_load(&results[side], paths[side], error);
    if (!status && criteria.rounds && results[HT_OLD].count != results[HT_NEW].count)
        return ht_fail(error, HT_USAGE, "--paired needs as many launches on each side, but OLD has %zu and NEW has %zu",
                       results[HT_OLD].count, results[HT_NEW].count);
    return status ? status : ht_compare(&results[HT_OLD], &results[HT_NEW], criteria, comparison, error);
}

static ht_status compare(char *const *arguments, ht_error *error)
{
    compare_request request = {0};
    ht_words sides = {0};
    ht_results results[HT_SIDES] = {0};
    ht_comparison comparison = {0};
    ht_status status = ht_command_read(&HT_COMMAND_COMPARE, arguments, &request, &sides, error);
    if (!status)
        status = check_request(arguments, &request, &sides, error);
    const ht_criteria criteria = {(double)request.threshold_ppm / 1e6, (double)request.rule_out_ppm / 1e6,
                                  .false_alarm_rate = HT_FALSE_ALARM_RATE,
                                  .rounds = request.paired ? HT_EVERY_LAUNCH : 0,
                                  .across_distances = request.across_distances};
    if (!status && request.run)
        status = ht_compare_commands(sides.items, &request.budget, criteria, results, &comparison, error);
    else if (!status)
        status = compare_files(sides.items, criteria, results, &comparison, error);

    if (comparison.summary) {
        FORMATS[request.format].print(stdout, &comparison);
        const ht_status written = ht_flush_stdout(error);
        status = status ? status : written;
    }
    if (!status) {
        status = comparison.status;
        error->message[0] = '\0';
    }
    ht_comparison_free(&comparison);
    for (int side = 0; side < HT_SIDES; side++) {
        if (request.run)
            free((char *)results[side].name);
        ht_results_free(&results[side]);
    }
    ht_words_free(&sides);
    return status;
}

const ht_command HT_COMMAND_COMPARE = {
    .name = "compare",
    .usage = "OLD NEW [--threshold 5%] [--rule-out 25%] [--format table|markdown|json]\n"
             "--run 'COMMAND A' 'COMMAND B' [options]",
    .summary = "say whether NEW is slower than OLD",
    .description = "Each side is a result file, another program's log, or a folder of them. A verdict needs several\n"
                   "launches a side: `halftrip run --launches 6` collects them. Exits 5 if NEW is slower or failed,\n"
                   "0 if a slowdown is ruled out, and 6 if the launches cannot tell.",
    .flags = {ROWS, HT_COUNT(ROWS)},
    .takes_files = true,
    .run = compare,
};
