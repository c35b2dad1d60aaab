/* What a survey concludes from launches whose times are given. */
#include "common/survey/answers.h"
#include "support/unit.h"

static void add_test(ht_survey_summary *summary, ht_record *test, const char *name, const char *engine)
{
    static const ht_run_record RUN = {.library = "a library"};
    *test = ht_record_blank(HT_RECORD_TEST);
    test->as.test.run = &RUN;
    test->as.test.test = name;
    test->as.test.engine = engine;
    test->as.test.op = "put";
    test->as.test.buffers = strcmp(name, "pingpong") == 0 ? "touch" : "reuse";
    test->as.test.part_of = "survey";
    ht_survey_summary_add(summary, test);
}

static void add_point(ht_survey_summary *summary, const ht_record *test, int64_t bytes, double time_ns)
{
    ht_record record = ht_record_blank(HT_RECORD_POINT);
    ht_point_record *point = &record.as.point;
    point->of = &test->as.test;
    point->bytes = bytes;
    point->time_ns = time_ns;
    point->low_ns = time_ns * 0.99;
    point->high_ns = time_ns * 1.01;
    point->mb_per_s = (double)bytes * 1e3 / time_ns;
    point->verified = "passed";
    ht_survey_summary_add(summary, &record);
}

/* A message of a stream takes `latency_ns`, and a nanosecond for each `bytes_per_ns`. */
static void add_launch(ht_survey_summary *summary, const char *engine, double latency_ns, double bytes_per_ns,
                       int64_t step)
{
    ht_record test, finding = ht_record_blank(HT_RECORD_FINDING);
    add_test(summary, &test, "pingpong", engine);
    add_point(summary, &test, 8, latency_ns);
    add_point(summary, &test, 1 << 20, latency_ns + (1 << 20) / bytes_per_ns);
    finding.as.note = (ht_note_record){.code = "step", .bytes = step, .below_ns = 1000, .above_ns = 2000};
    if (step)
        ht_survey_summary_add(summary, &finding);
    add_test(summary, &test, "bandwidth", engine);
    for (int64_t bytes = 8; bytes <= 1 << 20; bytes *= 2)
        add_point(summary, &test, bytes, latency_ns + (double)bytes / bytes_per_ns);
    add_test(summary, &test, "rate", engine);
}

/* The answer whose topic starts so. It frees the summary. */
static void assert_answer(ht_survey_summary *summary, const char *topic, const char *expected)
{
    ht_answers answers = ht_answers_of(summary, "+-");
    size_t i = 0;
    while (i < answers.topics.count && strncmp(answers.topics.items[i], topic, strlen(topic)) != 0)
        i++;
    assert_true(i < answers.topics.count);
    assert_string_equal(answers.answers.items[i], expected);
    ht_answers_free(&answers);
    ht_survey_summary_free(summary);
}

TEST(half_the_peak_is_reached_where_the_copy_takes_as_long_as_the_latency)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, "mpi", 400, 10, 0);
    ht_survey_row row;

    assert_true(ht_survey_summary_row(summary, HT_ENGINE_MPI, &row));
    assert_int_equal(row.half_bytes, 4096);
    assert_int_equal(row.peak_bytes, 1 << 20);
    assert_real_equal(row.peak_mb_per_s.median, 1048576e3 / (400 + 104857.6));
    assert_real_equal(row.pingpong_us[HT_SURVEY_SMALL].median, 0.4);
    assert_false(ht_survey_summary_row(summary, HT_ENGINE_RMA, &row));
    ht_survey_summary_free(summary);
}

TEST(the_rate_of_two_launches_is_that_of_their_mean_time)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, "mpi", 0.5, 1, 0);
    add_launch(summary, "mpi", 0.5, 0.25, 0);
    ht_survey_row row;

    assert_true(ht_survey_summary_row(summary, HT_ENGINE_MPI, &row));
    assert_real_equal(row.peak_mb_per_s.median, 1048576e3 / (0.5 + 2.5 * 1048576));
    ht_survey_summary_free(summary);
}

static ht_survey_summary *two_engines(const double mpi_ns[3], const double rma_ns[3])
{
    ht_survey_summary *summary = ht_survey_summary_new();
    for (int i = 0; i < 3; i++) {
        add_launch(summary, "mpi", mpi_ns[i], 20, 0);
        add_launch(summary, "rma", rma_ns[i], 10, 0);
    }
    return summary;
}

TEST(an_engine_whose_every_launch_is_clearly_faster_is_named)
{
    const double mpi_ns[] = {390, 400, 420}, rma_ns[] = {210, 200, 190};
    assert_answer(two_engines(mpi_ns, rma_ns), "Small", "rma is fastest, at 0.200 us: 2.0 times as fast as mpi");
    assert_answer(two_engines(mpi_ns, rma_ns), "Large (1 MiB)", "mpi is fastest, at 52.8 us: 2.0 times as fast as rma");
}

TEST(the_legend_says_when_the_interval_no_longer_covers_every_launch)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    for (int launch = 1; launch <= 9; launch++) {
        add_launch(summary, "mpi", 100 * launch, 10, 0);
        ht_answers answers = ht_answers_of(summary, "+-");
        assert_int_equal(strstr(answers.legend, "covers all of them") != NULL, launch > 1 && launch < 9);
        ht_answers_free(&answers);
    }
    ht_survey_row row;
    assert_true(ht_survey_summary_row(summary, HT_ENGINE_MPI, &row));
    assert_real_equal(row.pingpong_us[HT_SURVEY_SMALL].high, 0.8);
    ht_survey_summary_free(summary);
}

TEST(engines_whose_launches_overlap_tie_however_far_apart_their_medians_are)
{
    assert_answer(two_engines((double[]){200, 600, 610}, (double[]){300, 290, 310}), "Small",
                  "rma and mpi tie within the noise, at 0.300 to 0.600 us");
}

TEST(engines_within_a_tenth_tie_however_steady_they_are)
{
    assert_answer(two_engines((double[]){400, 400, 400}, (double[]){420, 420, 420}), "Small",
                  "mpi and rma tie within 10%, at 0.400 to 0.420 us");
}

TEST(a_step_that_only_one_launch_of_three_found_is_not_shown)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, "rma", 400, 10, 256);
    add_launch(summary, "rma", 400, 10, 100);
    add_launch(summary, "rma", 400, 10, 256);
    assert_answer(summary, "Other steps", "rma: 256 B (1.0 to 2.0 us)");
}

TEST(a_noisy_engine_does_not_tie_with_the_fastest_over_the_head_of_a_faster_one)
{
    ht_survey_summary *summary = two_engines((double[]){400, 400, 400}, (double[]){200, 200, 200});
    for (int i = 0; i < 3; i++)
        add_launch(summary, "shmem", i ? 900 : 150, 10, 0);
    assert_answer(summary, "Small", "rma leads; shmem is too noisy to rank");
}

TEST(an_engine_whose_data_arrived_wrong_is_named_and_wins_nothing)
{
    ht_survey_summary *summary = two_engines((double[]){400, 400, 400}, (double[]){800, 800, 800});
    add_launch(summary, "shmem", 100, 10, 0);
    ht_survey_summary_add(summary, &(ht_record){.type = HT_RECORD_FINDING, .as.note.code = "corrupt-data"});

    ht_answers answers = ht_answers_of(summary, "+-");
    assert_non_null(strstr(answers.legend, "DATA ARRIVED WRONG on shmem."));
    ht_answers_free(&answers);
    assert_answer(summary, "Small", "mpi is fastest, at 0.400 us: 2.0 times as fast as rma");
}

TEST(a_launch_that_ended_in_its_first_sweep_does_not_deny_an_eager_limit)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    ht_record test;
    add_test(summary, &test, "pingpong", "mpi");
    add_point(summary, &test, 8, 400);
    assert_answer(summary, "Largest eager", "mpi: not looked for");
}

TEST(half_the_peak_at_the_first_size_is_only_a_bound)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    add_launch(summary, "mpi", 1, 1, 0);
    add_launch(summary, "rma", 400, 10, 0);

    ht_answers answers = ht_answers_of(summary, "+-");
    assert_string_equal(answers.cells[2][6].text, "<= 8 B");
    assert_string_equal(answers.cells[3][6].text, "4 KiB");
    ht_answers_free(&answers);
    ht_survey_summary_free(summary);
}

TEST(a_sweep_that_was_cut_short_gives_no_peak)
{
    ht_survey_summary *summary = ht_survey_summary_new();
    ht_record test;
    add_test(summary, &test, "pingpong", "mpi");
    add_point(summary, &test, 8, 400);
    add_test(summary, &test, "bandwidth", "mpi");
    add_point(summary, &test, 8, 100);
    ht_survey_row row;

    assert_true(ht_survey_summary_row(summary, HT_ENGINE_MPI, &row));
    assert_true(isnan(row.peak_mb_per_s.median) && row.peak_bytes == 0 && row.half_bytes == 0);
    ht_survey_summary_free(summary);
}
