#include "worker/measure/visit.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/stats/histogram.h"
#include "worker/system/watchdog.h"

/* Tails take this many single iterations, within that many times the point's time budget. */
enum { MIN_TAILS = 100, MAX_TAILS = 100000, TAILS_BUDGETS = 4 };

static ht_status check(ht_driver *driver, ht_error *error)
{
    ht_driver_begin_phase(driver, "checking", 1, 0);
    ht_watchdog_transferring(driver->loop != NULL);
    ht_run_checked(&driver->job, 1);
    ht_watchdog_transferring(false);
    return ht_driver_agree(driver, error);
}

/* Where several ranks are timed, every batch starts from a barrier: a sample is then of ranks that ran together. */
static ht_batches batches_of(const ht_driver *driver, const ht_step *step, int timed_ranks)
{
    const ht_barriers barriers = timed_ranks > 1 ? HT_BARRIER_EACH : HT_BARRIER_FIRST;
    if (step->kind == HT_STEP_WARM)
        return (ht_batches){"warm-up",        step->iteration_ns, step->batches,
                            step->iterations, barriers,           .loop = ht_run_warm_up};
    const bool reads_clock = driver->timed && driver->job.plan->classic.reads_clock;
    return (ht_batches){"timing",
                        step->iteration_ns,
                        step->batches,
                        step->iterations,
                        barriers,
                        .loop = reads_clock ? ht_run_reading_clock : driver->run,
                        .lead_in = ht_lead_in_for(driver, step->iterations)};
}

static void gather_means(const ht_driver *driver, double own_ns, ht_timing *timing)
{
    const ht_team *team = driver->job.team;
    timing->over_ranks.min_ns = ht_team_reduce(team, driver->timed ? own_ns : INFINITY, HT_MIN);
    timing->over_ranks.mean_ns = ht_team_reduce(team, own_ns, HT_SUM) / timing->timed_ranks;
    timing->over_ranks.max_ns = ht_team_reduce(team, own_ns, HT_MAX);
    if (driver->job.plan->classic.by_rank) {
        const double own_mean_ns = driver->timed ? own_ns : NAN;
        timing->by_rank_ns = team->rank == 0 ? ht_new((size_t)team->size, sizeof(double)) : NULL;
        team->gather(team, 0, team->size, &own_mean_ns, sizeof own_mean_ns, timing->by_rank_ns);
    }
}

/* Rank 0's sampler decides each step, and all ranks run it. A sample is the slowest rank's time. */
static ht_status sample(ht_driver *driver, ht_timing *timing, ht_error *error)
{
    const ht_team *team = driver->job.team;
    double batch_ns[HT_MAX_BATCHES], own_ns = 0, own_iterations = 0;
    for (;;) {
        const uint64_t start_ns = team->clock.now_ns();
        ht_step step = timing->sampler.step;
        team->broadcast(team, &step, sizeof step, 0);
        timing->iteration_ns = step.iteration_ns;
        if (step.kind == HT_STEP_DONE)
            break;

        const ht_batches batches = batches_of(driver, &step, timing->timed_ranks);
        ht_batches_time(driver, &batches, batch_ns);
        if (step.first)
            own_ns = own_iterations = 0;
        for (uint64_t batch = 0; batch < step.batches; batch++)
            own_ns += batch_ns[batch];
        own_iterations += (double)(step.batches * step.iterations);
        team->allreduce(team, batch_ns, step.batches, HT_MAX);

        if (driver->job.plan->verify == HT_VERIFY_ALL && ht_driver_agree(driver, error))
            return HT_CORRUPT;
        if (team->rank == 0)
            ht_sampler_record(&timing->sampler, batch_ns, (double)(team->clock.now_ns() - start_ns));
    }
    gather_means(driver, own_ns / own_iterations, timing);
    return HT_OK;
}

static void time_single_iterations(ht_driver *driver, const ht_sampling *sampling, double iteration_ns,
                                   ht_histogram *histogram)
{
    const ht_team *team = driver->job.team;
    const uint64_t affordable = ht_to_count(TAILS_BUDGETS * (double)sampling->time_ns / iteration_ns);
    const uint64_t between_barriers = ht_clamp(ht_to_count(HT_LONGEST_BATCH_NS / iteration_ns), 1, MAX_TAILS);
    double *times_ns = ht_new(between_barriers, sizeof *times_ns);
    uint64_t left = sampling->iterations != HT_AUTO ? sampling->iterations : ht_clamp(affordable, MIN_TAILS, MAX_TAILS);
    for (uint64_t count = 0; left > 0; left -= count) {
        count = ht_min(left, between_barriers);
        const ht_batches batches = {
            "tails", iteration_ns, count, 1, HT_BARRIER_FIRST, driver->run, .lead_in = ht_lead_in_for(driver, count)};
        ht_batches_time(driver, &batches, times_ns);
        for (uint64_t i = 0; driver->timed && i < count; i++)
            ht_histogram_add(histogram, ht_to_count(times_ns[i]));
    }
    free(times_ns);
    team->allreduce(team, histogram->counts, HT_HISTOGRAM_BUCKETS, HT_SUM);
    histogram->max_ns = ht_team_reduce(team, histogram->max_ns, HT_MAX);
}

static void take_tails(ht_driver *driver, const ht_sampling *sampling, ht_timing *timing)
{
    ht_histogram *histogram = ht_new(1, sizeof *histogram);
    if (!sampling->single_calls)
        time_single_iterations(driver, sampling, timing->iteration_ns, histogram);
    for (size_t i = 0; sampling->single_calls && i < timing->sampler.count; i++)
        ht_histogram_add(histogram, ht_to_count(timing->sampler.samples[i]));

    if (driver->job.team->rank == 0) {
        timing->tails = (ht_tails_record){
            (int64_t)ht_histogram_count(histogram), ht_histogram_percentile(histogram, 50),
            ht_histogram_percentile(histogram, 99), ht_histogram_percentile(histogram, 99.9), histogram->max_ns};
        for (size_t percent = 0; percent < HT_COUNT(timing->percentiles_ns); percent++)
            timing->percentiles_ns[percent] = ht_histogram_nearest(histogram, (double)percent);
    }
    free(histogram);
}

ht_status ht_visit(ht_driver *driver, const ht_point *point, ht_timing *timing, ht_error *error)
{
    *timing = (ht_timing){.tails = {HT_ABSENT, NAN, NAN, NAN, NAN}};
    ht_sampler_start(&timing->sampler, &point->sampling, driver->clock_ns);
    timing->timed_ranks = (int)ht_team_reduce(driver->job.team, driver->timed, HT_SUM);

    if (point->checks_before && check(driver, error))
        return HT_CORRUPT;
    ht_driver_prefill(driver, point->checks_before);
    if (sample(driver, timing, error))
        return HT_CORRUPT;
    ht_time_estimate_update(&driver->estimate, &driver->job, timing->iteration_ns);
    if (point->tails)
        take_tails(driver, &point->sampling, timing);
    ht_driver_quiesce(driver);
    return point->checks_after ? check(driver, error) : HT_OK;
}

void ht_timing_free(ht_timing *timing)
{
    ht_sampler_free(&timing->sampler);
    free(timing->by_rank_ns);
}
