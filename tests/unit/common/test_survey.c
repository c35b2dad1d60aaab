/* What a survey concludes from launches whose times are given. */
#include "common/survey/answers.h"
#include "support/unit.h"

#define NEAR_NS 55.0
#define FAR_NS 230.0

/* One engine in one launch. A message takes `latency_ns`, and a nanosecond for each `bytes_per_ns`. */
typedef struct {
    const char *engine;
    double latency_ns, bytes_per_ns;
    double floor_ns; /* 0: not timed */
    double slowdown; /* of the cores, at ping-pong's smallest size */
    int64_t step;
    int64_t max_stream, lucky_size; /* the lucky size streams twice as fast */
    double rate_floor_ns;           /* not 0: four ranks, whose slowest pair is this far apart */
} launch;

static void add_test(ht_survey_summary *summary, ht_record *test, const char *name, const launch *made)
{
    static const ht_run_record RUNS[] = {{.library = "a library", .ranks = 2}, {.library = "a library", .ranks = 4}};
    *test = ht_record_blank(HT_RECORD_TEST);
    test->as.test.run = &RUNS[made->rate_floor_ns > 0];
    test->as.test.test = name;
    test->as.test.engine = made->engine;
    test->as.test.op = "put";
    test->as.test.buffers = strcmp(name, "pingpong") == 0 ? "touch" : "reuse";
    test->as.test.part_of = "survey";
    ht_survey_summary_add(summary, test);
}

static ht_record point_of(const ht_record *test, int64_t bytes, double time_ns, double floor_ns)
{
    ht_record record = ht_record_blank(HT_RECORD_POINT);
    ht_point_record *point = &record.as.point;
    point->of = &test->as.test;
    point->bytes = bytes;
    point->time_ns = time_ns;
    point->low_ns = time_ns * 0.99;
    point->high_ns = time_ns * 1.01;
    point->mb_per_s = (double)bytes * 1e3 / time_ns;
    point->msgs_per_s = 1e9 / time_ns;
    point->handoff_ns = floor_ns > 0 ? floor_ns : NAN;
    point->verified = "passed";
    return record;
}

static void add_point(ht_survey_summary *summary, const ht_record *test, int64_t bytes, double time_ns, double floor_ns)
{
    const ht_record record = point_of(test, bytes, time_ns, floor_ns);
    ht_survey_summary_add(summary, &record);
}

static void add_launch(ht_survey_summary *summary, launch made)
{
    const double bytes_per_ns = made.bytes_per_ns > 0 ? made.bytes_per_ns : 10;
    ht_record test, finding = ht_record_blank(HT_RECORD_FINDING);
    add_test(summary, &test, "pingpong", &made);
    ht_record small = point_of(&test, 8, made.latency_ns, made.floor_ns);
    small.as.point.core_slowdown = made.slowdown > 0 ? made.slowdown : NAN;
    ht_survey_summary_add(summary, &small);
    add_point(summary, &test, 1 << 20, made.latency_ns + (1 << 20) / bytes_per_ns, made.floor_ns);
    finding.as.note = (ht_note_record){
        .code = "step", .bytes = made.step, .below_ns = made.latency_ns, .above_ns = 2 * made.latency_ns};
    if (made.step)
        ht_survey_summary_add(summary, &finding);
    add_test(summary, &test, "bandwidth", &made);
    for (int64_t bytes = 8; bytes <= (made.max_stream ? made.max_stream : 1 << 20); bytes *= 2)
        add_point(summary, &test, bytes,
                  (made.latency_ns + (double)bytes / bytes_per_ns) / (bytes == made.lucky_size ? 2 : 1), made.floor_ns);
    add_test(summary, &test, "rate", &made);
    add_point(summary, &test, 8, made.latency_ns, made.rate_floor_ns > 0 ? made.rate_floor_ns : made.floor_ns);
}

static void add_launches(ht_survey_summary *summary, int count, launch made)
{
    while (count--)
        add_launch(summary, made);
}

static ht_survey_row row_of(const ht_survey_summary *summary, ht_engine_id engine)
{
    const ht_survey_basis basis = ht_survey_summary_basis(summary);
    ht_survey_row row;
    assert_true(ht_survey_summary_row(summary, &basis, engine, &row));
    return row;
}

/* The answer whose topic starts so; with NULL, that there is none. */
static void assert_answer(const ht_survey_summary *summary, const char *topic, const char *expected)
{
    ht_answers answers = ht_answers_of(summary);
    size_t i = 0;
    while (i < answers.topics.count && strncmp(answers.topics.items[i], topic, strlen(topic)) != 0)
        i++;
    assert_int_equal(i < answers.topics.count, expected != NULL);
    if (expected)
        assert_string_equal(answers.answers.items[i], expected);
    ht_answers_free(&answers);
}

TEST(half_the_peak_is_reached_where_the_copy_takes_as_long_as_the_latency)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, (launch){"mpi", .latency_ns = 400});

    const ht_survey_figures figures = row_of(summary, HT_ENGINE_MPI).at_floor;
    assert_int_equal(figures.half_bytes, 4096);
    assert_int_equal(figures.peak_bytes, 1 << 20);
    assert_real_equal(figures.peak_mb_per_s.median, 1048576e3 / (400 + 104857.6));
    assert_real_equal(figures.pingpong_us[HT_SURVEY_SMALL].median, 0.4);
    assert_real_equal(figures.millions_per_s.median, 2.5);
    assert_answer(summary, "Floor", NULL);
    ht_survey_summary_free(summary);
}

TEST(the_rate_of_two_launches_is_that_of_their_mean_time)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, (launch){"mpi", 0.5, .bytes_per_ns = 1});
    add_launch(summary, (launch){"mpi", 0.5, .bytes_per_ns = 0.25});

    assert_real_equal(row_of(summary, HT_ENGINE_MPI).at_floor.peak_mb_per_s.median, 1048576e3 / (0.5 + 2.5 * 1048576));
    ht_survey_summary_free(summary);
}

/* The lists end with 0. For large messages, mpi is twice as fast. */
static ht_survey_summary *two_engines(const double *mpi_ns, const double *rma_ns)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    for (; *mpi_ns > 0; mpi_ns++, rma_ns++) {
        add_launch(summary, (launch){"mpi", *mpi_ns, .bytes_per_ns = 20});
        add_launch(summary, (launch){"rma", .latency_ns = *rma_ns});
    }
    return summary;
}

static void assert_small(const double *mpi_ns, const double *rma_ns, const char *expected)
{
    ht_survey_summary *summary = two_engines(mpi_ns, rma_ns);
    assert_answer(summary, "Small", expected);
    ht_survey_summary_free(summary);
}

TEST(an_engine_whose_every_launch_is_clearly_faster_is_named)
{
    ht_survey_summary *summary =
        two_engines((double[]){390, 400, 420, 380, 410, 0}, (double[]){210, 200, 190, 180, 220});
    assert_answer(summary, "Small", "rma is fastest, at 0.200 us: 2.0 times as fast as mpi");
    assert_answer(summary, "Large (1 MiB)", "mpi is fastest, at 52.8 us: 2.0 times as fast as rma");
    ht_survey_summary_free(summary);
}

TEST(one_disturbed_launch_of_eight_does_not_cost_the_lead)
{
    assert_small((double[]){400, 400, 400, 400, 400, 400, 400, 400, 0},
                 (double[]){200, 200, 900, 200, 200, 200, 200, 200},
                 "rma is fastest, at 0.200 us: 2.0 times as fast as mpi");
}

TEST(three_launches_rank_nothing_however_far_apart_they_are)
{
    ht_survey_summary *summary = two_engines((double[]){900, 900, 900, 0}, (double[]){100, 100, 100});
    assert_answer(summary, "Small", NULL);
    assert_answer(summary, "Ranking", "none: it takes 4 launches of each engine");
    ht_survey_summary_free(summary);
}

TEST(engines_whose_launches_mingle_have_no_leader_however_far_apart_their_medians_are)
{
    assert_small((double[]){200, 600, 610, 210, 620, 0}, (double[]){300, 290, 310, 280, 320},
                 "mpi and rma have no clear leader, at 0.300 to 0.600 us");
}

TEST(engines_within_a_tenth_are_alike_only_if_they_are_steady)
{
    assert_small((double[]){400, 400, 400, 400, 400, 0}, (double[]){420, 420, 420, 420, 420},
                 "mpi and rma are alike, at 0.400 to 0.420 us");
    assert_small((double[]){400, 200, 400, 800, 400, 0}, (double[]){420, 420, 420, 420, 420},
                 "mpi and rma have no clear leader, at 0.400 to 0.420 us");
}

TEST(a_lead_that_other_work_on_the_cores_could_explain_is_none)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 8, (launch){"mpi", 260, .floor_ns = NEAR_NS, .slowdown = 1.25});
    add_launches(summary, 8, (launch){"rma", 200, .floor_ns = NEAR_NS, .slowdown = 1});
    assert_answer(summary, "Small", "mpi and rma have no clear leader, at 0.200 to 0.260 us");
    ht_survey_summary_free(summary);
}

TEST(four_launches_give_a_leader_only_with_a_wide_gap)
{
    assert_small((double[]){310, 400, 400, 500, 0}, (double[]){200, 250, 250, 300},
                 "mpi and rma have no clear leader, at 0.250 to 0.400 us");
    assert_small((double[]){400, 500, 500, 600, 0}, (double[]){200, 250, 250, 300},
                 "rma is fastest, at 0.250 us: 2.0 times as fast as mpi");
}

TEST(engines_that_lead_together_are_named_together_and_in_the_tables_order)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 4, (launch){"mpi", .latency_ns = 420});
    add_launches(summary, 4, (launch){"rma", .latency_ns = 210});
    add_launches(summary, 4, (launch){"shmem", .latency_ns = 200});
    assert_answer(summary, "Small", "rma and shmem are fastest, at 0.200 to 0.210 us: 2.0 times as fast as mpi");
    ht_survey_summary_free(summary);
}

TEST(no_engine_is_the_fastest_while_another_has_too_few_launches)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 5, (launch){"mpi", .latency_ns = 400});
    add_launches(summary, 5, (launch){"rma", .latency_ns = 200});
    add_launches(summary, 3, (launch){"shmem", .latency_ns = 100});
    assert_answer(summary, "Small", "rma takes 0.200 us: 2.0 times as fast as mpi; too few launches of shmem");
    ht_survey_summary_free(summary);
}

TEST(an_engine_that_met_near_cores_more_often_is_not_the_faster_for_it)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 5, (launch){"mpi", 400, .floor_ns = FAR_NS});
    add_launches(summary, 1, (launch){"mpi", 150, .floor_ns = NEAR_NS});
    add_launches(summary, 5, (launch){"rma", 600, .floor_ns = FAR_NS});
    add_launches(summary, 12, (launch){"rma", 200, .floor_ns = NEAR_NS});

    assert_answer(summary, "Small", "mpi is fastest, at 0.400 us: 1.5 times as fast as rma");
    ht_answers answers = ht_answers_of(summary);
    assert_string_equal(answers.floor.text, "0.23");
    assert_string_equal(answers.other_floor.text, "0.055");
    const ht_survey_cell *rma = answers.columns[1].cells;
    assert_string_equal(rma[HT_SURVEY_SMALL].range.text, "0.600-0.600");
    assert_string_equal(rma[HT_SURVEY_SMALL].other.text, "0.200");
    assert_string_equal(rma[HT_SURVEY_RATE].value.text, "1.67");
    assert_string_equal(rma[HT_SURVEY_RATE].other.text, "5.00");
    assert_int_equal(answers.fewest_launches, 5);
    ht_answers_free(&answers);
    ht_survey_summary_free(summary);
}

TEST(engines_that_never_met_the_same_distance_are_not_ranked)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 9, (launch){"mpi", 400, .floor_ns = FAR_NS});
    add_launches(summary, 8, (launch){"shmem", 150, .floor_ns = NEAR_NS});

    assert_answer(summary, "Small", NULL);
    assert_answer(summary, "Ranking", "none: it takes 4 launches of each engine at one floor");
    ht_survey_summary_free(summary);
}

TEST(a_launch_in_which_the_cores_moved_counts_at_both_distances)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 2, (launch){"mpi", 400, .floor_ns = FAR_NS});
    ht_record test;
    add_test(summary, &test, "pingpong", &(launch){.engine = "mpi"});
    ht_record moved = point_of(&test, 8, 150, NEAR_NS);
    moved.as.point.other_distance = (ht_distance_record){FAR_NS, 500, NAN, NAN, NAN, 1};
    ht_survey_summary_add(summary, &moved);

    const ht_survey_row row = row_of(summary, HT_ENGINE_MPI);
    assert_int_equal(row.at_floor.launches[HT_SURVEY_SMALL], 3);
    assert_real_equal(row.at_floor.pingpong_us[HT_SURVEY_SMALL].high, 0.5);
    assert_real_equal(row.elsewhere.pingpong_us[HT_SURVEY_SMALL].median, 0.15);
    ht_survey_summary_free(summary);
}

TEST(the_rate_of_several_pairs_is_shown_although_their_cores_are_farther_apart)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, (launch){"mpi", 400, .floor_ns = NEAR_NS, .rate_floor_ns = FAR_NS});

    assert_real_equal(row_of(summary, HT_ENGINE_MPI).at_floor.millions_per_s.median, 2.5);
    ht_survey_summary_free(summary);
}

/*
 * How many of 400 surveys name a leader at any of three sizes; where the first engine is the slow one, a single leader.
 * Each size of each launch has noise of its own, of up to `noise` times. The first engine is `lead` times as fast.
 * Cores that move stay for some launches, and triple the time.
 */
static int surveys_with_a_leader(size_t engines, int rounds, double noise, bool cores_move, double lead)
{
    static const char *const NAMES[] = {"mpi", "rma", "shmem", "upcxx", "upc"};
    int named = 0;
    for (int trial = 0; trial < 400; trial++) {
        ht_survey_summary *summary = ht_survey_summary_new();
        bool is_far = false;
        for (size_t turn = 0; turn < (size_t)rounds * engines; turn++) {
            is_far ^= cores_move && random_below(3) == 0;
            ht_record test;
            add_test(summary, &test, "pingpong", &(launch){.engine = NAMES[turn % engines]});
            for (int64_t bytes = 8; bytes <= 8 << 20; bytes <<= 10) {
                const double time_ns = (is_far ? 600 : 200) * pow(noise, (double)random_below(1000) / 1000);
                add_point(summary, &test, bytes, turn % engines ? time_ns : time_ns / lead, is_far ? FAR_NS : NEAR_NS);
            }
        }
        ht_answers answers = ht_answers_of(summary);
        bool has_leader = false;
        for (size_t i = 0; i < answers.answers.count; i++)
            has_leader |= strstr(answers.answers.items[i], lead < 1 ? "is fastest" : "as fast as") != NULL;
        named += has_leader;
        ht_answers_free(&answers);
        ht_survey_summary_free(summary);
    }
    return named;
}

TEST(equal_engines_have_a_leader_in_at_most_one_survey_of_twenty_also_while_the_cores_move)
{
    static const int ROUNDS[] = {4, 5, 8, 12};
    for (size_t engines = 2; engines <= 4; engines++) {
        for (int cores_move = 0; cores_move <= 1; cores_move++) {
            int named = 0;
            for (size_t i = 0; i < HT_COUNT(ROUNDS); i++)
                named += surveys_with_a_leader(engines, ROUNDS[i], 3, cores_move, 1);
            assert_in_range(named, 0, HT_COUNT(ROUNDS) * 400 / 20);
        }
    }
}

TEST(of_two_equal_engines_that_are_far_ahead_of_a_third_one_is_the_fastest_in_at_most_one_survey_of_twenty)
{
    int named = 0;
    for (int rounds = 4; rounds < 12; rounds += 2)
        named += surveys_with_a_leader(3, rounds, 3, false, 0.1);
    assert_in_range(named, 0, 4 * 400 / 20);
}

TEST(a_lead_of_half_is_found_in_nine_surveys_of_ten_while_the_cores_move)
{
    assert_in_range(surveys_with_a_leader(3, 10, 1.5, true, 1.5), 360, 400);
}

TEST(the_legend_says_when_the_interval_no_longer_covers_every_launch)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    for (int count = 1; count <= 9; count++) {
        add_launch(summary, (launch){"mpi", .latency_ns = 100 * count});
        ht_answers answers = ht_answers_of(summary);
        assert_contains(answers.legend.items[0], count == 1 ? "of one launch" : count < 9 ? "their range" : "95%");
        ht_answers_free(&answers);
    }
    assert_real_equal(row_of(summary, HT_ENGINE_MPI).at_floor.pingpong_us[HT_SURVEY_SMALL].high, 0.8);
    ht_survey_summary_free(summary);
}

TEST(a_size_that_was_lucky_in_most_launches_but_slow_in_others_is_not_the_peak)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 3, (launch){"mpi", 400, .lucky_size = 65536});
    add_launches(summary, 2, (launch){"mpi", .latency_ns = 400});
    assert_int_equal(row_of(summary, HT_ENGINE_MPI).at_floor.peak_bytes, 1 << 20);

    add_launches(summary, 15, (launch){"mpi", 400, .lucky_size = 65536});
    assert_int_equal(row_of(summary, HT_ENGINE_MPI).at_floor.peak_bytes, 65536);
    ht_survey_summary_free(summary);
}

TEST(a_size_that_one_launch_streamed_is_the_peak_only_with_a_clear_lead)
{
    for (int latency_ns = 400; latency_ns <= 4000; latency_ns *= 10) {
        ht_survey_summary *summary = ht_survey_summary_new();
        add_launch(summary, (launch){"mpi", .latency_ns = latency_ns});
        add_launches(summary, 4, (launch){"mpi", latency_ns, .max_stream = 65536});
        assert_int_equal(row_of(summary, HT_ENGINE_MPI).at_floor.peak_bytes, latency_ns == 400 ? 65536 : 1 << 20);
        ht_survey_summary_free(summary);
    }
}

TEST(a_peak_is_a_bound_where_the_sizes_that_hold_it_were_streamed_only_at_another_distance)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launches(summary, 3, (launch){"mpi", 4000, .floor_ns = NEAR_NS});
    add_launches(summary, 5, (launch){"mpi", 6553.6, .floor_ns = FAR_NS, .max_stream = 65536});

    ht_answers answers = ht_answers_of(summary);
    assert_string_equal(answers.columns->cells[HT_SURVEY_PEAK].value.text, ">=5.00");
    assert_string_equal(answers.columns->cells[HT_SURVEY_PEAK].other.text, "9.63");
    ht_answers_free(&answers);
    ht_survey_summary_free(summary);
}

TEST(a_step_is_shown_once_two_launches_found_it_and_its_height_does_not_mix_distances)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, (launch){"rma", 200, .floor_ns = NEAR_NS, .step = 256});
    add_launch(summary, (launch){"rma", 200, .floor_ns = NEAR_NS, .step = 100});
    assert_answer(summary, "Other steps", "none was found");

    add_launch(summary, (launch){"rma", 600, .floor_ns = FAR_NS, .step = 256});
    assert_answer(summary, "Other steps", "rma: after 256 B (2.0 times as long)");

    add_launches(summary, 6, (launch){"rma", 600, .floor_ns = FAR_NS});
    assert_answer(summary, "Other steps", "none was found");
    ht_survey_summary_free(summary);
}

TEST(an_engine_whose_data_arrived_wrong_is_named_and_wins_nothing)
{
    ht_survey_summary *summary =
        two_engines((double[]){400, 400, 400, 400, 400, 0}, (double[]){800, 800, 800, 800, 800});
    add_launches(summary, 5, (launch){"shmem", .latency_ns = 100});
    ht_survey_summary_add(summary, &(ht_record){.type = HT_RECORD_FINDING, .as.note.code = "corrupt-data"});

    ht_answers answers = ht_answers_of(summary);
    assert_contains(answers.legend.items[0], "DATA ARRIVED WRONG on shmem.");
    ht_answers_free(&answers);
    assert_answer(summary, "Small", "mpi is fastest, at 0.400 us: 2.0 times as fast as rma");
    ht_survey_summary_free(summary);
}

TEST(a_launch_that_ended_in_its_first_sweep_does_not_deny_an_eager_limit)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    ht_record test;
    add_test(summary, &test, "pingpong", &(launch){.engine = "mpi"});
    add_point(summary, &test, 8, 400, 0);
    assert_answer(summary, "Largest eager", "mpi: not looked for");
    ht_survey_summary_free(summary);
}

TEST(half_the_peak_at_the_first_size_is_only_a_bound)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, (launch){"mpi", 1, .bytes_per_ns = 1});
    add_launch(summary, (launch){"rma", .latency_ns = 400});

    ht_answers answers = ht_answers_of(summary);
    assert_string_equal(answers.columns[0].cells[HT_SURVEY_HALF].value.text, "<= 8 B");
    assert_string_equal(answers.columns[1].cells[HT_SURVEY_HALF].value.text, "4 KiB");
    assert_string_equal(answers.columns[1].cells[HT_SURVEY_HALF].range.text, "peak 1 MiB");
    ht_answers_free(&answers);
    ht_survey_summary_free(summary);
}

TEST(a_sweep_that_was_cut_short_gives_no_peak)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    ht_record test;
    add_test(summary, &test, "pingpong", &(launch){.engine = "mpi"});
    add_point(summary, &test, 8, 400, 0);
    add_test(summary, &test, "bandwidth", &(launch){.engine = "mpi"});
    add_point(summary, &test, 8, 100, 0);

    const ht_survey_figures figures = row_of(summary, HT_ENGINE_MPI).at_floor;
    assert_true(isnan(figures.peak_mb_per_s.median) && figures.peak_bytes == 0 && figures.half_bytes == 0);
    ht_survey_summary_free(summary);
}
