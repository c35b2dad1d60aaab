/* How often a ranking is wrong, on seeded launches. TRIALS in the environment sets how many of each are made. */
#include "analysis/rank/ranking.h"
#include "common/base/arith.h"
#include "support/unit.h"

enum { SIZES = 4, USUAL_TRIALS = 100 };

typedef struct {
    const char *name;
    size_t sides, launches;
    double size_noise, launch_noise; /* of log times */
    double first_spread;             /* multiplies both on the first side; 0 is 1 */
    double slow_launches;            /* the share that takes twice as long */
    double lead;                     /* all other sides take this much longer than the last, as a fraction */
    bool in_one_launch;              /* the sides are algorithms, which share their launch's luck */
} world;

static void add_table(ht_results *results, const world *in, size_t side, double level)
{
    char algorithm[24];
    snprintf(algorithm, sizeof algorithm, "number %zu", side);
    ht_record test = ht_record_blank(HT_RECORD_TEST), point = ht_record_blank(HT_RECORD_POINT);
    test.as.test.id = point.as.point.test = (int64_t)side;
    test.as.test.test = test.as.test.collective = "bcast";
    test.as.test.algorithm = algorithm;
    ht_results_add(results, &test, "");
    const double spread = side == 0 && in->first_spread > 0 ? in->first_spread : 1;
    for (int size = 0; size < SIZES; size++) {
        point.as.point.bytes = 8 << size;
        point.as.point.time_ns = 1000 * pow(level * exp(in->size_noise * random_normal()), spread) *
                                 (side + 1 < in->sides ? 1 + in->lead : 1);
        ht_results_add(results, &point, "");
    }
}

static void add_launch(ht_results *results, const world *in, size_t first, size_t sides)
{
    ht_record run = ht_record_blank(HT_RECORD_RUN), end = ht_record_blank(HT_RECORD_END);
    end.as.end.complete = true;
    const double luck = exp(in->launch_noise * random_normal());
    const double level = luck * (random_uniform() < in->slow_launches ? 2 : 1);
    ht_results_add(results, &run, "");
    for (size_t side = first; side < first + sides; side++)
        add_table(results, in, side, level);
    ht_results_add(results, &end, "");
}

/* Shares of the trials. */
typedef struct {
    double any_fastest, any_slower, last_wins_all;
} rates;

static void count_ranking(const world *in, const ht_ranking *ranking, double share, rates *found)
{
    assert_int_equal(ranking->side_count, in->sides);
    assert_int_equal(ranking->verdicts[HT_RANK_INDICATIVE], 0);
    bool any_slower = false;
    for (size_t size = 0; size < SIZES; size++)
        for (size_t row = 0; row < in->sides; row++)
            any_slower |= ranking->jobs->sizes[size].rows[row].verdict == HT_RANK_SLOWER;
    found->any_slower += any_slower ? share : 0;
    found->any_fastest += ranking->verdicts[HT_RANK_FASTEST] ? share : 0;
    found->last_wins_all += ranking->sides[in->sides - 1].wins == SIZES ? share : 0;
}

static rates rates_in(const world *in)
{
    const char *given = getenv("TRIALS");
    const long trials = given ? strtol(given, NULL, 10) : USUAL_TRIALS;
    const size_t at_once = in->in_one_launch ? in->sides : 1;
    rates found = {0};
    for (long trial = 0; trial < trials; trial++) {
        ht_results results = {.name = ""};
        for (size_t i = 0; i < in->launches * in->sides; i += at_once)
            add_launch(&results, in, i % in->sides, at_once);
        ht_ranking ranking;
        ht_error error;
        assert_int_equal(ht_rank(&(ht_rank_input){&results, ""}, 1, HT_DEFAULT_CRITERIA, &ranking, &error), HT_OK);
        count_ranking(in, &ranking, 1 / (double)trials, &found);
        ht_ranking_free(&ranking);
        ht_results_free(&results);
    }
    print_message("%s, %zu sides of %zu launches: a fastest %.1f%%, a slower %.1f%%, the last wins all %.1f%%\n",
                  in->name, in->sides, in->launches, 100 * found.any_fastest, 100 * found.any_slower,
                  100 * found.last_wins_all);
    return found;
}

/* The noise is far above the threshold, which would hide false alarms. */
TEST(among_equal_sides_none_is_called_fastest_or_slower_more_than_once_in_twenty)
{
    static const world WORLDS[] = {
        {"noise at each size", 3, 6, .size_noise = 0.2},
        {"noise at each size", 6, 6, .size_noise = 0.2},
        {"noise of whole launches", 4, 6, .size_noise = 0.02, .launch_noise = 0.2},
        {"launches twice as slow", 4, 6, .size_noise = 0.05, .slow_launches = 0.3},
        {"one side five times as noisy", 4, 6, .size_noise = 0.1, .first_spread = 5},
        {"algorithms in one launch", 4, 48, .size_noise = 0.3, .launch_noise = 0.3, .in_one_launch = true},
    };
    for (size_t i = 0; i < HT_COUNT(WORLDS); i++) {
        const rates found = rates_in(&WORLDS[i]);
        assert_true(found.any_fastest <= 0.05 + 1e-9 && found.any_slower <= 0.05 + 1e-9);
    }
}

TEST(a_lead_of_a_fifth_is_found_at_every_size)
{
    static const world WORLDS[] = {
        {"3% noise at each size", 3, 6, .size_noise = 0.03, .lead = 0.2},
        {"3% noise of whole launches", 5, 8, .size_noise = 0.01, .launch_noise = 0.03, .lead = 0.2},
        {"algorithms in launches with 30% noise", 4, 48, .size_noise = 0.05, .launch_noise = 0.3, .lead = 0.2,
         .in_one_launch = true},
    };
    for (size_t i = 0; i < HT_COUNT(WORLDS); i++)
        assert_true(rates_in(&WORLDS[i]).last_wins_all >= 0.9);
}
