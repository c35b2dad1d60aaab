#include "worker/benchmarks/overlap.h"

#include <math.h>

#include "worker/api/work.h"
#include "worker/measure/steps.h"

enum { MAX_PHASED = 100, READINGS = 16 };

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

/* Samples the driver's loop as a part of `overlap`. The estimate is on rank 0. */
static ht_status sample_part(ht_driver *driver, int timed_ranks, ht_estimate *estimate, ht_spread_record *spread,
                             ht_error *error)
{
    ht_timing part = {.timed_ranks = timed_ranks};
    ht_step last;
    ht_sampler_start(&part.sampler, driver->job.plan, driver->clock_ns);
    const ht_status status = ht_steps_sample(driver, &part, &last, error);
    if (!status && driver->job.team->rank == 0)
        *estimate = ht_stats_estimate_in_time(part.sampler.samples, part.sampler.count);
    *spread = part.over_ranks;
    ht_timing_free(&part);
    return status;
}

static void time_phases(ht_driver *driver, ht_timing *timing, double iteration_ns)
{
    ht_job *job = &driver->job;
    uint64_t (*const now_ns)(void) = job->team->clock.now_ns;
    const uint64_t count =
        ht_clamp(ht_to_count(HT_LONGEST_BATCH_NS / iteration_ns), 1, ht_min(job->plan->iterations, MAX_PHASED));
    double sums[2] = {0, 0};
    ht_steps_begin(driver, "timing", count, iteration_ns);
    for (uint64_t i = 0; i < count; i++) {
        ht_steps_synchronise(driver, false);
        if (!driver->timed) {
            ht_driver_run(driver, 1);
            continue;
        }
        const uint64_t start = now_ns();
        job->kernel->start(job, 1);
        sums[0] += (double)(now_ns() - start);
        ht_compute(job->work);
        const uint64_t computed = now_ns();
        job->kernel->finish(job, 1);
        sums[1] += (double)(now_ns() - computed);
    }
    job->team->allreduce(job->team, sums, HT_COUNT(sums), HT_SUM);
    timing->overlap_means.start_ns = sums[0] / (double)count / timing->timed_ranks;
    timing->overlap_means.finish_ns = sums[1] / (double)count / timing->timed_ranks;
}

/* In a batch a reading is a thousandth at most; a call that is timed by itself holds a whole one. */
static double reading_in_sample_ns(const ht_job *job)
{
    if (!ht_plan_pattern(job->plan)->collective)
        return 0;
    uint64_t quickest_ns = UINT64_MAX;
    for (int trial = 0; trial < READINGS; trial++) {
        const uint64_t start = job->team->clock.now_ns();
        quickest_ns = ht_min(quickest_ns, job->team->clock.now_ns() - start);
    }
    return (double)quickest_ns;
}

ht_status ht_overlap_sample(ht_driver *driver, ht_timing *timing, ht_step *last, ht_error *error)
{
    const ht_team *team = driver->job.team;
    ht_estimate communication = {0, 0, 0}, computation = {0, 0, 0};
    ht_status status =
        sample_part(driver, timing->timed_ranks, &communication, &timing->overlap_means.communication, error);
    if (status)
        return status;
    driver->job.work = ht_work_for(team, ht_team_reduce(team, communication.median, HT_MAX));

    ht_loop *const whole = driver->loop;
    ht_spread_record spread;
    driver->loop = driver->timed ? ht_run_computation : NULL;
    status = sample_part(driver, timing->timed_ranks, &computation, &spread, error);
    driver->loop = whole;
    timing->overlap_means.computation_ns = spread.mean_ns;

    if (!status)
        status = ht_steps_sample(driver, timing, last, error);
    if (!status && driver->job.plan->phases)
        time_phases(driver, timing, last->iteration_ns);
    if (!status && team->rank == 0) {
        const ht_estimate both = ht_stats_estimate_in_time(timing->sampler.samples, timing->sampler.count);
        timing->overlap = ht_overlap_of(&communication, &computation, &both, reading_in_sample_ns(&driver->job));
    }
    return status;
}
