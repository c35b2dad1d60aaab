/* What `tune` decides on seeded launches, and the rules that it writes for Open MPI. */
#include <unistd.h>

#include "analysis/tune/tuner.h"
#include "support/unit.h"

enum { ALGORITHMS = 9, SIZES = 6, RANKS = 4, MAX_LAUNCHES = 20, FIRST_BYTES = 1024 };

static const char *const NAMES[ALGORITHMS] = {"auto", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8"};

typedef struct {
    double noise;
    double (*time_of)(int algorithm, uint64_t bytes); /* as a share of the library's own choice; NULL is 1 */
    ht_status fails[ALGORITHMS];
    const char *needs[ALGORITHMS];
    uint64_t assumptions;
    bool ignores_rules, crashes_with_rules;
    int forced;

    ht_rules installed;
    size_t measured; /* pairs of an algorithm and a size */
} world;

static bool is_asked(const char *list, int algorithm, uint64_t bytes)
{
    char pattern[16];
    snprintf(pattern, sizeof pattern, "^%s", NAMES[algorithm]);
    if (algorithm == 0 || strstr(list, "all"))
        return !strstr(list, pattern);
    const char *item = strstr(list, NAMES[algorithm]);
    if (!item || item[2] != '@')
        return item != NULL;
    char *colon = NULL;
    return strtoull(item + 3, &colon, 10) <= bytes && bytes <= strtoull(colon + 1, NULL, 10);
}

static int ruled(const ht_rules *rules, uint64_t bytes)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].min_bytes <= bytes && bytes <= rules->items[i].max_bytes)
            return rules->items[i].algorithm->number;
    return 0;
}

/* Returns whether it has a size. */
static bool add_table(world *in, const ht_trial *trial, int algorithm, double luck, ht_results *results)
{
    ht_record test = ht_record_blank(HT_RECORD_TEST), point = ht_record_blank(HT_RECORD_POINT);
    test.as.test.id = point.as.point.test = test.as.test.algorithm_number = algorithm;
    test.as.test.test = test.as.test.collective = "bcast";
    test.as.test.algorithm = NAMES[algorithm];
    bool has_size = false;
    for (char *next = (char *)trial->sizes; *next; next += *next == ',') {
        const uint64_t bytes = strtoull(next, &next, 10);
        if (!is_asked(trial->algorithms, algorithm, bytes))
            continue;
        if (!has_size)
            ht_results_add(results, &test, "");
        has_size = true;
        const int runs = trial->kind == HT_TRIAL_WITH && !in->ignores_rules ? ruled(&in->installed, bytes) : algorithm;
        point.as.point.bytes = (int64_t)bytes;
        point.as.point.time_ns =
            (double)bytes * luck * exp(in->noise * random_normal()) * (in->time_of ? in->time_of(runs, bytes) : 1);
        point.as.point.ran = NAMES[runs];
        point.as.point.needs = in->needs[algorithm];
        ht_results_add(results, &point, "");
        in->measured++;
    }
    return has_size;
}

static ht_status launch(void *context, const ht_trial *trial, ht_results *results, ht_error *error)
{
    world *in = context;
    ht_record run = ht_record_blank(HT_RECORD_RUN), end = ht_record_blank(HT_RECORD_END);
    run.as.run.ranks = RANKS;
    ht_results_add(results, &run, "");
    const double luck = exp(in->noise * random_normal());
    ht_status status = trial->kind == HT_TRIAL_WITH && in->crashes_with_rules ? HT_FAILED : HT_OK;
    for (int algorithm = 0; !status && algorithm < ALGORITHMS; algorithm++)
        if (add_table(in, trial, algorithm, luck, results))
            status = in->fails[algorithm];
    end.as.end.complete = !status;
    ht_results_add(results, &end, "");
    return ht_fail(error, status, "the cause");
}

static ht_status install(void *context, const ht_rules *rules, bool is_proof, ht_error *error)
{
    (void)is_proof, (void)error;
    ((world *)context)->installed = *rules;
    return HT_OK;
}

/* The caller frees it. */
static ht_status tune(world *in, ht_tuner *tuner)
{
    static const ht_collective BCAST = HT_COLLECTIVE_BCAST;
    static ht_selection_rules selection = {.format = &HT_OPEN_MPI_RULES};
    static ht_sizes sizes;
    ht_error error;
    selection.forced[BCAST] = in->forced;
    assert_int_equal(ht_sizes_ladder(&sizes, FIRST_BYTES, FIRST_BYTES << (SIZES - 1), 0, &error), HT_OK);
    *tuner = (ht_tuner){&selection,      &BCAST,       1,     &sizes, "all",   0.05,
                        in->assumptions, MAX_LAUNCHES, RANKS, launch, install, .context = in};
    return ht_tune(tuner, &error);
}

TEST(with_equal_algorithms_19_of_20_trials_write_no_rule)
{
    enum { TRIALS = 100 };
    int with_rules = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        ht_tuner tuner;
        assert_int_equal(tune(&(world){.noise = trial % 2 ? 0.05 : 0.25}, &tuner), HT_OK);
        with_rules += tuner.rules.count > 0;
        ht_tuner_free(&tuner);
    }
    assert_in_range(with_rules, 0, TRIALS / 20);
}

/* a3 is twice as fast from 4 KiB to 12 KiB, and then slow; a5 gains a third from 16 KiB. */
static double two_winners(int algorithm, uint64_t bytes)
{
    if (algorithm == 3)
        return bytes >= 4096 && bytes <= 12288 ? 0.5 : 1.5;
    return algorithm == 0 ? 1 : algorithm == 5 && bytes >= 16384 ? 0.75 : 1.2;
}

TEST(a_rule_reaches_only_between_sizes_with_a_proved_gain_and_costs_under_a_third_of_the_budget)
{
    world in = {.noise = 0.02, two_winners};
    ht_tuner tuner;
    assert_int_equal(tune(&in, &tuner), HT_OK);
    const uint64_t bytes[] = {4095, 4096, 8192, 8193, 16383, 16384, 32768, 32769};
    const int expected[] = {0, 3, 3, 0, 0, 5, 5, 0};
    for (size_t i = 0; i < HT_COUNT(bytes); i++)
        assert_int_equal(ruled(&tuner.rules, bytes[i]), expected[i]);
    assert_in_range(in.measured, 1, ALGORITHMS * SIZES * MAX_LAUNCHES / 3);
    ht_tuner_free(&tuner);
}

TEST(a_gain_that_is_lost_in_the_noise_is_not_ruled_out)
{
    for (int trial = 0; trial < 20; trial++) {
        ht_tuner tuner;
        assert_int_equal(tune(&(world){.noise = 0.8, two_winners}, &tuner), HT_OK);
        assert_true(tuner.rules.count > 0 || ht_tuner_status(&tuner) == HT_NO_VERDICT);
        ht_tuner_free(&tuner);
    }
}

static double later_is_faster(int algorithm, uint64_t bytes)
{
    (void)bytes;
    return pow(0.7, algorithm);
}

TEST(algorithms_that_fail_or_need_an_assumption_get_no_rule_and_the_best_other_does)
{
    world in = {
        0.02, later_is_faster, {[8] = HT_CORRUPT, [7] = HT_STALLED, [2] = HT_FAILED}, .needs = {[6] = "commutative"}};
    for (int expected = 5; expected <= 6; expected++, in.assumptions = HT_BIT(HT_ASSUMES_COMMUTATIVE)) {
        ht_tuner tuner;
        assert_int_equal(tune(&in, &tuner), HT_OK);
        assert_int_equal(tuner.rules.count, 1);
        assert_int_equal(tuner.rules.items->algorithm->number, expected);
        assert_int_equal(tuner.tuned->left_out.count, 3);
        assert_string_equal(tuner.tuned->left_out.items[0], "a2 crashed: the cause");
        assert_string_equal(tuner.tuned->left_out.items[1], "a7 hung: the cause");
        assert_string_equal(tuner.tuned->left_out.items[2], "a8 delivered wrong data: the cause");
        ht_tuner_free(&tuner);
    }
}

TEST(a_failure_of_the_librarys_own_choice_ends_the_run_with_its_status)
{
    ht_tuner tuner;
    assert_int_equal(tune(&(world){.fails = {HT_CORRUPT}}, &tuner), HT_CORRUPT);
    ht_tuner_free(&tuner);
}

TEST(rules_that_the_library_ignores_or_crashes_on_are_not_written_and_no_gain_is_ruled_out)
{
    for (int ignores = 0; ignores < 2; ignores++) {
        ht_tuner tuner;
        assert_int_equal(tune(&(world){0.02, later_is_faster, .ignores_rules = ignores, !ignores}, &tuner), HT_OK);
        assert_int_equal(tuner.rules.count, 0);
        assert_int_equal(ht_tuner_status(&tuner), HT_NO_VERDICT);
        ht_tuner_free(&tuner);
    }
}

static double forced_is_a1(int algorithm, uint64_t bytes)
{
    return algorithm == 1 ? 1 : two_winners(algorithm, bytes);
}

TEST(an_algorithm_that_a_variable_has_forced_stays_where_none_is_better)
{
    ht_tuner tuner;
    assert_int_equal(tune(&(world){0.02, forced_is_a1, .forced = 1}, &tuner), HT_OK);
    assert_int_equal(ruled(&tuner.rules, 0), 1);
    assert_int_equal(ruled(&tuner.rules, 4096), 3);
    assert_int_equal(ruled(&tuner.rules, 10000), 1);
    assert_int_equal(ruled(&tuner.rules, HT_TIB), 1);
    ht_tuner_free(&tuner);
}

/* Returns the numbers of the file that lays one rule over `present`, or NULL where that is refused. */
static char *numbers_written(const char *present, ht_collective collective)
{
    char path[] = "/tmp/halftrip-rules-XXXXXX", *texts[HT_MAX_RULE_FILES] = {NULL};
    const int descriptor = mkstemp(path);
    assert_true(dprintf(descriptor, "%s", present) >= 0 && close(descriptor) == 0);
    ht_selection_rules selection = {.format = &HT_OPEN_MPI_RULES};
    ht_contender algorithm = {"ring:8k", 4, .barred_by = -1};
    ht_words_extend(&algorithm.parameters, (char *[]){"fanout=2", "segment=8192", NULL});
    const ht_rules rules = {&(ht_rule){collective, 100, 199, &algorithm}, 1, .ranks = RANKS};
    ht_error error;
    if (!*present || selection.format->read(&selection, "rules", path, &error) == HT_OK)
        assert_int_equal(selection.format->write(&selection, &rules, texts, &error), HT_OK);
    unlink(path);
    ht_selection_rules_free(&selection);
    ht_words_free(&algorithm.parameters);
    if (!texts[0])
        return NULL;
    ht_text numbers;
    FILE *out = ht_text_open(&numbers);
    for (char *rest = texts[0], *line; (line = strsep(&rest, "\n"));)
        for (char *words = strsep(&line, "#"), *word; (word = strsep(&words, " "));)
            fprintf(out, "%s%s", *word && ftell(out) ? " " : "", word);
    free(texts[0]);
    return ht_text_close(&numbers);
}

static void assert_written(const char *present, ht_collective collective, const char *expected)
{
    char *numbers = numbers_written(present, collective);
    assert_string_equal(numbers ? numbers : "refused", expected);
    free(numbers);
}

TEST(open_mpis_file_keeps_what_was_in_force_at_all_other_sizes_and_ranks)
{
    assert_written("", HT_COLLECTIVE_ALLGATHER, "1 0 3 1 1 0 0 0 0 4 3 0 0 0 0 400 4 2 8192 800 0 0 0 5 1 0 0 0 0");
    /* The first communicator's rows also hold for smaller ones. */
    assert_written("2 # both\r\n7 1 16 2  0 1 0 0  0x96 2 0 0\r\n6 1 2 1 0 3 0 0", HT_COLLECTIVE_BCAST,
                   "2 6 1 2 1 0 3 0 0 7 4 1 2 0 1 0 0 150 2 0 0 4 3 0 1 0 0 100 4 2 8192 200 2 0 0 "
                   "5 2 0 1 0 0 150 2 0 0 16 2 0 1 0 0 150 2 0 0");
    assert_written("rule-file-version-2\n0", HT_COLLECTIVE_BCAST, "refused");
    assert_written("1 7 1 4 2 0 1 0 0", HT_COLLECTIVE_BCAST, "refused");
}
