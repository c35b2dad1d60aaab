/* halftrip run */
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "classic/classic.h"
#include "model/layout.h"
#include "model/options.h"
#include "output/progress.h"
#include "tool/command.h"
#include "tool/launcher.h"

static const ht_flag ROWS[] = {
    {"--ranks", "N", "How many ranks to start (default 2)", ht_flag_number, offsetof(ht_launch_request, ranks),
     .alias = "-n", .heading = "Launching", .unit = HT_UNIT_COUNT, .least = 2, .most = 100000000},
    {"--launcher", "COMMAND",
     "Start the ranks with this, as in \"srun -N2\", in place of the launcher of the worker's library. Binding is then "
     "up to it",
     ht_flag_text, .field = offsetof(ht_launch_request, launcher)},
};
static const ht_flags FLAGS = {ROWS, HT_COUNT(ROWS)};

static const ht_test SHORT_SWEEP[] = {HT_TEST_PINGPONG, HT_TEST_BANDWIDTH};
#define SHORT_SIZES "8:2M:x8"

/* Takes this command's own options out, and leaves the test's in `passed`. */
static ht_status split_arguments(char *const *arguments, ht_launch_request *request, ht_words *passed, ht_error *error)
{
    const ht_names own_names = HT_NAMES(ROWS);
    uint64_t given = 0;
    ht_status status = HT_OK;
    while (!status && *arguments) {
        if (passed->count == 0 && strcmp(*arguments, "as") == 0) {
            ht_words_extend(passed, arguments);
            break;
        }
        const int row = ht_flags_find(&HT_OPTIONS, *arguments);
        const bool own = row < 0 && ht_is_option(*arguments) &&
                         (ht_flags_find(&FLAGS, *arguments) >= 0 || ht_names_nearest(&own_names, *arguments));
        if (own) {
            status = ht_flags_take(&FLAGS, &arguments, request, &given, error);
            continue;
        }
        const bool value_follows = row >= 0 && HT_OPTIONS.rows[row].value && !strchr(*arguments, '=') && arguments[1];
        ht_words_add(passed, "%s", *arguments++);
        if (value_follows)
            ht_words_add(passed, "%s", *arguments++);
    }
    return status;
}

static ht_status parse(const ht_words *arguments, ht_plan *plan, ht_error *error)
{
    return ht_options_parse(arguments->items ? arguments->items : (char *[]){NULL}, plan, error);
}

static uint64_t heap_bytes(ht_plan *plan)
{
    const ht_geometry geometry = {ht_machine_page_bytes(), ht_machine_cache_bytes()};
    ht_error left_to_the_worker;
    if (plan->alloc == HT_ALLOC_GLOBAL || ht_plan_complete(plan, &left_to_the_worker) != HT_OK)
        return 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < plan->sizes.count; i++)
        largest = ht_max(largest, ht_layout_of(plan, &geometry, plan->sizes.bytes[i]).total_bytes);
    /* A large RPC passes through a buffer on the heap at each end. */
    return ht_mul(largest, plan->op == HT_OP_RPC ? 2 : 1);
}

/* `plan` is what `arguments` mean. */
static ht_status launch(ht_launch_request request, const ht_words *arguments, ht_plan plan, ht_error *error)
{
    ht_worker worker;
    ht_status status = ht_worker_find(plan.engine, &worker, error);
    if (status)
        return status;

    ht_process process = {0};
    plan.ranks = request.ranks ? (int)request.ranks : HT_DEFAULT_RANKS;
    request.heap_bytes = heap_bytes(&plan);
    status = ht_launcher_command(&worker, &request, &process, error);
    if (!status) {
        ht_words_extend(&process.words, arguments->items);
        if (!request.launcher && !plan.bind && !ht_launcher_binds(&worker))
            ht_words_add(&process.words, "--bind");
        fputs("+ ", stderr);
        ht_process_print(&process, stderr);
        status = ht_process_run(&process, error);
    }
    ht_process_free(&process);
    return status;
}

/* Launches after the first add to its result file, and to its CSV. */
static void add_users_arguments(ht_words *arguments, const ht_words *passed, const ht_plan *plan, bool first)
{
    for (size_t i = 0; i < passed->count; i++)
        if (first || strcmp(passed->items[i], "--force") != 0)
            ht_words_add(arguments, "%s", passed->items[i]);
    if (!first && plan->output && !plan->append)
        ht_words_add(arguments, "--append");
    if (!first && plan->format == HT_FORMAT_CSV)
        ht_words_add(arguments, "--no-header");
}

static ht_status launch_short(const ht_launch_request *request, const ht_words *passed, const ht_plan *plan,
                              ht_engine_id engine, ht_test test, bool first, ht_error *error)
{
    ht_words arguments = {0};
    ht_words_add(&arguments, "%s", HT_TESTS[test].name);
    if (!plan->engine)
        ht_words_extend(&arguments, (char *[]){"--engine", (char *)HT_ENGINES[engine].name, NULL});
    if (plan->sizes.count == 0)
        ht_words_extend(&arguments, (char *[]){"--sizes", SHORT_SIZES, NULL});
    add_users_arguments(&arguments, passed, plan, first);

    if (!first && plan->format == HT_FORMAT_TABLE) {
        putchar('\n');
        fflush(stdout);
    }
    ht_plan whole;
    ht_status status = parse(&arguments, &whole, error);
    if (!status)
        status = launch(*request, &arguments, whole, error);
    ht_words_free(&arguments);
    return status;
}

static ht_status sweep_engines(const ht_launch_request *request, const ht_words *passed, const ht_plan *plan,
                               ht_error *error)
{
    ht_worker any;
    ht_status status = ht_worker_find(plan->engine, &any, error);
    const uint64_t able = ht_plan_uses_device(plan) ? HT_BIT(HT_ENGINE_MPI) | HT_BIT(HT_ENGINE_RMA) : HT_EVERY_ROW;
    const uint64_t usable = ht_engines_built() & able;
    const uint64_t engines = plan->engine ? HT_BIT(plan->engine) : usable ? usable : ht_engines_built();
    bool first = true;
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++) {
        for (size_t i = 0; !status && (engines & HT_BIT(engine)) && i < HT_COUNT(SHORT_SWEEP); i++) {
            status = launch_short(request, passed, plan, (ht_engine_id)engine, SHORT_SWEEP[i], first, error);
            first = false;
        }
    }
    return status;
}

static ht_status run_classic(const ht_launch_request *request, const ht_words *passed, ht_error *error)
{
    ht_script script = {0};
    ht_status status = ht_classic_translate(passed->items[1], passed->items + 2, ht_engines_built(), &script, error);
    if (!status && script.answer)
        fputs(script.answer, stdout);
    else if (!status)
        status = launch(*request, passed, script.plans[script.count - 1], error);
    ht_script_free(&script);
    return status;
}

static ht_status run_test(const ht_launch_request *request, const ht_words *passed, ht_error *error)
{
    ht_plan plan;
    const ht_status status = parse(passed, &plan, error);
    if (status)
        return status;
    setenv(HT_PROGRESS_VARIABLE, ht_progress_is_wanted() ? "1" : "0", 1);
    return plan.test ? launch(*request, passed, plan, error) : sweep_engines(request, passed, &plan, error);
}

static ht_status run(char *const *arguments, ht_error *error)
{
    ht_launch_request request = {0};
    ht_words passed = {0};
    ht_status status = split_arguments(arguments, &request, &passed, error);
    if (!status && passed.count > 0 && strcmp(passed.items[0], "as") == 0)
        status = run_classic(&request, &passed, error);
    else if (!status)
        status = run_test(&request, &passed, error);
    ht_words_free(&passed);
    return status;
}

const ht_command HT_COMMAND_RUN = {
    .name = "run",
    .usage = "[-n N] [--launcher COMMAND] [TEST [options]]\n"
             "[-n N] [--launcher COMMAND] as NAME [that program's arguments]",
    .summary = "start a test; with none, a short sweep on each engine",
    .description =
        "Starts the test's worker with the launcher of its own library, bound to cores, and prints the command.\n"
        "With no test, it runs a short sweep of pingpong and bandwidth on each engine that was built.",
    .flags = {ROWS, HT_COUNT(ROWS)},
    .takes_test = true,
    .run = run,
};
