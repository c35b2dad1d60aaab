#include "worker/options.h"

#include <string.h>

#define MIN_TIMEOUT_NS 100000000
#define LINKS_TIME_NS 30000000
#define SURVEY_TIME_NS 4000000
#define SURVEY_PRECISION_PPM 50000

static const struct {
    const char *one, *other, *why;
} CONFLICTS[] = {
    {"--iterations", "--precision", "a fixed count does not stop early"},
    {"--iterations", "--time", "a fixed count does not stop early"},
    {"--shuffle", "--iterations", "its visits share out --time"},
    {"--shuffle", "--tails", "tails are a pass of their own at each size"},
    {"--force", "--append", "one replaces the result file and the other keeps it"},
};

void ht_options_defaults(ht_plan *plan)
{
    memset(plan, 0, sizeof *plan);
    plan->root = HT_ROOT_UNSET;
    plan->window = plan->iterations = plan->warmup = HT_AUTO;
    ht_flags_defaults(&HT_OPTIONS, plan);
}

static ht_status take_test(const char *word, ht_plan *plan, ht_error *error)
{
    if (plan->test)
        return ht_fail(error, HT_USAGE, "unexpected argument '%.60s' after the test '%s'\n  one launch runs one test",
                       word, HT_TESTS[plan->test].name);
    int row = 0;
    const ht_status status = ht_names_choose(&HT_TEST_NAMES, "test", word, &row, error);
    if (!status)
        plan->test = (ht_test)row;
    return status;
}

ht_status ht_options_finish(ht_plan *plan, uint64_t given, ht_error *error)
{
    if (plan->test == HT_TEST_LINKS && !ht_flags_given(&HT_OPTIONS, given, "--time"))
        plan->time_ns = LINKS_TIME_NS;
    if (plan->test == HT_TEST_SURVEY && !ht_flags_given(&HT_OPTIONS, given, "--time"))
        plan->time_ns = SURVEY_TIME_NS;
    if (plan->test == HT_TEST_SURVEY && !ht_flags_given(&HT_OPTIONS, given, "--precision"))
        plan->precision_ppm = SURVEY_PRECISION_PPM;
    /* A rank that is held in a debugger is not stalled. */
    if (plan->attach_ns && !ht_flags_given(&HT_OPTIONS, given, "--timeout"))
        plan->timeout_ns = 0;
    if (plan->timeout_ns > 0 && plan->timeout_ns < MIN_TIMEOUT_NS)
        return ht_fail(error, HT_USAGE, "--timeout: the least is 100ms, or 0 for none");
    return HT_OK;
}

static ht_status check_conflicts(uint64_t given, ht_error *error)
{
    for (size_t i = 0; i < HT_COUNT(CONFLICTS); i++)
        if (ht_flags_given(&HT_OPTIONS, given, CONFLICTS[i].one) &&
            ht_flags_given(&HT_OPTIONS, given, CONFLICTS[i].other))
            return ht_fail(error, HT_USAGE, "%s and %s do not go together: %s", CONFLICTS[i].one, CONFLICTS[i].other,
                           CONFLICTS[i].why);
    if ((ht_flags_given(&HT_OPTIONS, given, "--force") || ht_flags_given(&HT_OPTIONS, given, "--append")) &&
        !ht_flags_given(&HT_OPTIONS, given, "--output"))
        return ht_fail(error, HT_USAGE, "--force and --append are about the result file, and no -o FILE names one");
    if (ht_flags_given(&HT_OPTIONS, given, "--quiet") && !ht_flags_given(&HT_OPTIONS, given, "--output"))
        return ht_fail(error, HT_USAGE, "--quiet prints no results, and no -o FILE would keep them");
    return HT_OK;
}

static const char *first_given(uint64_t given, const char *const *names)
{
    while (*names && !ht_flags_given(&HT_OPTIONS, given, *names))
        names++;
    return *names;
}

static ht_status check_links(const ht_plan *plan, uint64_t given, ht_error *error)
{
    static const char *const ONLY_LINKS[] = {"--quick",       "--all-ranks",    "--tolerance", "--min-bandwidth",
                                             "--max-latency", "--exclude-file", NULL};
    static const char *const NOT_LINKS[] = {"--pairs",     "--memory",  "--stage",    "--buffers",   "--type",
                                            "--reduction", "--root",    "--in-place", "--precision", "--warmup",
                                            "--tails",     "--shuffle", NULL};
    if (plan->test == HT_TEST_SURVEY)
        return HT_OK;
    if (plan->no_links)
        return ht_fail(error, HT_USAGE, "--no-links applies only to the test survey");
    const char *misplaced = first_given(given, plan->test == HT_TEST_LINKS ? NOT_LINKS : ONLY_LINKS);
    if (!misplaced)
        return HT_OK;
    return ht_fail(error, HT_USAGE,
                   plan->test == HT_TEST_LINKS ? "%s does not apply to links"
                                               : "%s applies only to the test links, and to survey",
                   misplaced);
}

static ht_status check_pairing(const ht_plan *plan, uint64_t given, ht_error *error)
{
    if (!plan->test)
        return HT_OK;
    if (plan->shuffle && plan->test == HT_TEST_OVERLAP)
        return ht_fail(error, HT_USAGE, "--shuffle does not apply to overlap, whose three timings belong together");
    if (plan->collective && plan->test != HT_TEST_OVERLAP)
        return ht_fail(error, HT_USAGE,
                       "--collective applies to overlap; to measure one by itself, name it as the test");
    if (ht_plan_pattern(plan)->all_ranks && ht_flags_given(&HT_OPTIONS, given, "--pairs"))
        return ht_fail(error, HT_USAGE, "%s is among all ranks, so --pairs does not apply", HT_TESTS[plan->test].name);
    if (!ht_plan_pattern(plan)->all_ranks &&
        (ht_flags_given(&HT_OPTIONS, given, "--order") || ht_flags_given(&HT_OPTIONS, given, "--streams")))
        return ht_fail(error, HT_USAGE,
                       "in %s a rank has one peer, so --order and --streams do not apply\n  they apply to alltoall",
                       HT_TESTS[plan->test].name);
    return HT_OK;
}

ht_status ht_options_parse(char *const *arguments, ht_plan *plan, ht_error *error)
{
    ht_options_defaults(plan);
    uint64_t given = 0;
    ht_status status = HT_OK;
    while (!status && *arguments) {
        if (ht_is_option(*arguments))
            status = ht_flags_take(&HT_OPTIONS, &arguments, plan, &given, error);
        else
            status = take_test(*arguments++, plan, error);
    }
    if (!status)
        status = check_conflicts(given, error);
    if (!status)
        status = check_links(plan, given, error);
    if (!status)
        status = ht_options_finish(plan, given, error);
    if (plan->test == HT_TEST_SURVEY && !ht_flags_given(&HT_OPTIONS, given, "--buffers"))
        plan->buffers = HT_BUFFERS_NONE; /* each of its tests has its own default */
    return status ? status : check_pairing(plan, given, error);
}

void ht_options_help(FILE *out)
{
    fputs("\nTests:\n", out);
    for (size_t test = 1; test < HT_TEST_NAMES.count; test++)
        fprintf(out, "  %-22s%s\n", HT_TESTS[test].name, HT_TESTS[test].summary);
    ht_flags_help(&HT_OPTIONS, out);
    fputs("\nExit status: 0 measured, 1 could not run or finish, 2 usage, 3 data arrived wrong, 4 stalled,\n5 links "
          "found a fault.\n",
          out);
}

bool ht_options_want_help(char *const *arguments)
{
    for (; *arguments; arguments++)
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return true;
    return false;
}
