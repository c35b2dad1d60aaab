/* The test `overlap`: how much of a non-blocking operation hides behind computation. Each size is three points. */
#include "worker/benchmarks/overlap.h"

#include <math.h>

#include "worker/api/work.h"
#include "worker/measure/benchmark.h"
#include "worker/measure/sweep.h"

enum { MAX_PHASE_SAMPLES = 100, CLOCK_TRIALS = 16 };

static double percent_hidden(double communication_ns, double computation_ns, double both_ns, double reading_ns)
{
    const double shorter_ns = fmin(communication_ns, computation_ns) - reading_ns;
    const double share = (communication_ns + computation_ns - both_ns - reading_ns) / shorter_ns;
    return shorter_ns > 0 && isfinite(share) ? 100 * fmin(fmax(share, 0), 1) : NAN;
}

ht_overlap_record ht_overlap_of(const ht_estimate *communication, const ht_estimate *computation,
                                const ht_estimate *both, double reading_ns)
{
    return (ht_overlap_record){
        .communication_ns = communication->median > 0 ? communication->median : NAN,
        .computation_ns = computation->median > 0 ? computation->median : NAN,
        .percent = percent_hidden(communication->median, computation->median, both->median, reading_ns),
        .low_percent = percent_hidden(communication->low, computation->low, both->high, reading_ns),
        .high_percent = percent_hidden(communication->high, computation->high, both->low, reading_ns),
    };
}

static void do_nothing(ht_job *job, uint64_t iterations)
{
    (void)job, (void)iterations;
}

/* In a batch a reading is a thousandth at most; a call that is timed by itself holds a whole one. */
static double reading_in_sample_ns(ht_driver *driver, const ht_point *point)
{
    double times_ns[CLOCK_TRIALS], quickest_ns = INFINITY;
    ht_batches_time(driver, &(ht_batches){"timing", 1, CLOCK_TRIALS, 1, HT_BARRIER_NEVER, .loop = do_nothing},
                    times_ns);
    for (size_t i = 0; i < CLOCK_TRIALS; i++)
        quickest_ns = fmin(quickest_ns, times_ns[i]);
    return point->sampling.single_calls ? quickest_ns : 0;
}

static void start_and_compute(ht_job *job, uint64_t iterations)
{
    job->kernel->start(job, iterations);
    ht_compute(job->work);
}

static void compute_and_finish(ht_job *job, uint64_t iterations)
{
    ht_compute(job->work);
    job->kernel->finish(job, iterations);
}

/* The mean time of the operation's start, or of its finish, over the timed ranks. */
static double phase_ns(ht_driver *driver, const ht_point *point, const ht_timing *whole, bool is_start)
{
    const uint64_t count = ht_clamp(ht_to_count(HT_LONGEST_BATCH_NS / 2 / whole->iteration_ns), 1,
                                    ht_min(point->sampling.iterations, MAX_PHASE_SAMPLES));
    ht_batches batches = {"timing", whole->iteration_ns, count, 1, HT_BARRIER_EACH, .loop = driver->run};
    if (driver->timed) {
        batches.lead_in = is_start ? NULL : start_and_compute;
        batches.loop = is_start ? point->kernel->start : point->kernel->finish;
        batches.lead_out = is_start ? compute_and_finish : NULL;
    }
    double times_ns[MAX_PHASE_SAMPLES], sum_ns = 0;
    ht_batches_time(driver, &batches, times_ns);
    for (uint64_t i = 0; i < count; i++)
        sum_ns += times_ns[i];
    return ht_team_reduce(driver->job.team, sum_ns, HT_SUM) / (double)count / whole->timed_ranks;
}

/* Rank 0's; zeros on the others. */
static ht_estimate estimate_of(const ht_timing *timing)
{
    const ht_sampler *sampler = &timing->sampler;
    return sampler->count > 0 ? ht_stats_estimate_in_time(sampler->samples, sampler->count) : (ht_estimate){0, 0, 0};
}

static ht_status measure_part(ht_test *test, ht_point part, ht_estimate *estimate, ht_spread_record *spread,
                              ht_error *error)
{
    ht_timing timing;
    part.checks_after = part.tails = false;
    ht_test_configure(test, &part);
    const ht_status status = ht_visit(&test->driver, &part, &timing, error);
    *estimate = estimate_of(&timing);
    *spread = timing.over_ranks;
    ht_timing_free(&timing);
    return status;
}

static ht_status measure_point(ht_test *test, const ht_point *size, ht_point_metrics *metrics, ht_error *error)
{
    const ht_team *team = test->launch->team;
    ht_estimate communication, computation;
    ht_overlap_means means = {0};
    ht_spread_record computing;

    ht_point both = *size;
    both.origin = ht_run_overlapped;
    if (measure_part(test, both, &communication, &means.communication, error))
        return HT_CORRUPT;
    both.work = ht_work_for(team, ht_team_reduce(team, communication.median, HT_MAX));
    both.checks_before = false;

    ht_point alone = both;
    alone.origin = ht_run_computation;
    alone.is_local = true;
    if (measure_part(test, alone, &computation, &computing, error) || ht_measure_point(test, &both, metrics, error))
        return HT_CORRUPT;
    means.computation_ns = computing.mean_ns;
    if (test->plan->classic.phases) {
        means.start_ns = phase_ns(&test->driver, &both, &metrics->timing, true);
        means.finish_ns = phase_ns(&test->driver, &both, &metrics->timing, false);
        ht_driver_quiesce(&test->driver);
    }

    /* The time holds computation, so a rate would not be one of communication. */
    ht_point_record *point = &metrics->record.as.point;
    point->mb_per_s = point->bus_mb_per_s = point->msgs_per_s = NAN;
    const ht_estimate whole = estimate_of(&metrics->timing);
    if (whole.median > 0) {
        point->overlap =
            ht_overlap_of(&communication, &computation, &whole, reading_in_sample_ns(&test->driver, &both));
        point->overlap_means = means;
    }
    return HT_OK;
}

typedef struct {
    ht_collective collective;
} options;

static ht_status read_collective(const ht_flag *flag, const char *text, void *field, ht_error *error)
{
    return ht_names_choose(flag->hints, "collective", text, field, error);
}

static const ht_flag OPTIONS[] = {
    {"--collective", "NAME", "The collective that overlap runs, in its non-blocking form", read_collective,
     offsetof(options, collective), .hints = &HT_COLLECTIVE_NAMES, .heading = "Overlap"},
};

static ht_status resolve(ht_plan *plan, ht_error *error)
{
    plan->collective = ((const options *)plan->options)->collective;
    if (plan->collective && !plan->op)
        plan->op = HT_OP_NONBLOCKING;
    if (plan->shuffle)
        return ht_fail(error, HT_USAGE, "--shuffle does not apply to overlap, whose three timings belong together");
    if (plan->verify == HT_VERIFY_ALL || plan->buffers == HT_BUFFERS_TOUCH)
        return ht_fail(error, HT_USAGE,
                       "overlap must time communication and computation alone, so it cannot check or touch the data in "
                       "between\n  use --verify pass, and --buffers reuse or rotate");
    return HT_OK;
}

static bool has_halves(const ht_kernel *kernel)
{
    return kernel->start != NULL;
}

const ht_benchmark HT_BENCHMARK_OVERLAP = {
    .name = "overlap",
    .summary = "a non-blocking operation, or --collective, with computation in it",
    .two_sided = HT_PATTERN_OVERLAP,
    .one_sided = HT_PATTERN_OVERLAP,
    .accepts = has_halves,
    .time_includes = ", with computation between its start and its finish",
    .options = {OPTIONS, HT_COUNT(OPTIONS)},
    .options_bytes = sizeof(options),
    .resolve = resolve,
    .measure_point = measure_point,
};
