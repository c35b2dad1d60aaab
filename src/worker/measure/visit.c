#include "worker/measure/visit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "worker/system/watchdog.h"

enum { MAX_TAILS_AT_ONCE = 100000 };

ht_status ht_visit_check(ht_driver *driver, ht_error *error)
{
    ht_driver_begin_phase(driver, "checking", 1, 0);
    ht_watchdog_transferring(driver->loop != NULL);
    ht_run_checked(&driver->job, 1);
    ht_watchdog_transferring(false);
    return ht_driver_agree(driver, error);
}

/* Where several ranks are timed, they start every batch together: a sample is then of ranks that ran together. */
static ht_batches batches_of(const ht_driver *driver, const ht_step *step, int timed_ranks)
{
    const bool meet_each = timed_ranks > 1 || driver->job.plan->classic.barrier_each;
    const ht_barriers barriers = meet_each ? HT_BARRIER_EACH : HT_BARRIER_FIRST;
    if (step->kind == HT_STEP_WARM)
        return (ht_batches){"warm-up",        step->iteration_ns, step->batches,
                            step->iterations, barriers,           .loop = ht_run_warm_up};
    const bool reads_clock = driver->timed && driver->job.plan->classic.reads_clock;
    return (ht_batches){"timing",
                        step->iteration_ns,
                        step->batches,
                        step->iterations,
                        driver->start == HT_START_CLOCK ? HT_CLOCK_EACH : barriers,
                        .loop = reads_clock ? ht_run_reading_clock : driver->run,
                        .lead_in = ht_lead_in_for(driver, step->iterations)};
}

/* Leaves each batch's time on its slowest rank in `batch_ns`. */
static void run_step(ht_driver *driver, int timed_ranks, ht_visit *visit, double *batch_ns)
{
    const ht_step *step = &visit->sampler.step;
    const ht_batches batches = batches_of(driver, step, timed_ranks);
    double own_ns[HT_MAX_BATCHES];
    const int root = driver->job.root;
    ht_batches_time(driver, &batches, own_ns);
    if (step->kind == HT_STEP_WARM) /* so that a rotating root leaves no rank out of the timed calls */
        driver->job.root = root;
    memcpy(batch_ns, own_ns, step->batches * sizeof *own_ns);
    ht_driver_team(driver)->allreduce(ht_driver_team(driver), batch_ns, step->batches, HT_MAX);

    if (step->first)
        visit->own_ns = visit->own_iterations = 0;
    for (uint64_t batch = 0; batch < step->batches; batch++) {
        if (isfinite(batch_ns[batch])) {
            visit->own_ns += own_ns[batch];
            visit->own_iterations += (double)step->iterations;
        }
    }
}

/* Rank 0's sampler decides each step, and all ranks run it. */
ht_status ht_visit_run(ht_driver *driver, const ht_sampling *sampling, bool checked, ht_visit *visit, ht_error *error)
{
    const ht_team *team = ht_driver_team(driver);
    ht_sampler *sampler = &visit->sampler;
    *visit = (ht_visit){0};
    ht_sampler_start(sampler, sampling, driver->clock_ns);
    const int timed_ranks = (int)ht_team_reduce(team, driver->timed, HT_SUM);
    ht_driver_prefill(driver, checked);
    for (double batch_ns[HT_MAX_BATCHES];;) {
        const uint64_t start_ns = team->clock.now_ns();
        team->broadcast(team, &sampler->step, sizeof sampler->step, 0);
        if (sampler->step.kind == HT_STEP_DONE)
            break;
        run_step(driver, timed_ranks, visit, batch_ns);
        if (driver->job.plan->verify == HT_VERIFY_ALL && ht_driver_agree(driver, error))
            return HT_CORRUPT;
        if (team->rank == 0)
            ht_sampler_record(sampler, batch_ns, (double)(team->clock.now_ns() - start_ns));
    }
    ht_time_estimate_update(&driver->estimate, &driver->job, sampler->step.iteration_ns);
    return HT_OK;
}

void ht_visit_take_tails(ht_driver *driver, uint64_t iterations, ht_visit *visit)
{
    const ht_sampler *sampler = &visit->sampler;
    visit->tails = ht_new(1, sizeof *visit->tails);
    if (sampler->wanted.single_calls) {
        for (size_t i = 0; i < sampler->count; i++)
            ht_histogram_add(visit->tails, ht_to_count(sampler->samples[i]));
        return;
    }

    const double iteration_ns = sampler->step.iteration_ns;
    const uint64_t at_once =
        ht_clamp(ht_to_count(HT_LONGEST_BATCH_NS / iteration_ns), 1, ht_min(iterations, MAX_TAILS_AT_ONCE));
    double *times_ns = ht_new(at_once, sizeof *times_ns);
    for (uint64_t left = iterations, count = 0; left > 0; left -= count) {
        count = ht_min(left, at_once);
        const ht_batches batches = {
            "tails", iteration_ns, count, 1, HT_BARRIER_FIRST, driver->run, .lead_in = ht_lead_in_for(driver, count)};
        ht_batches_time(driver, &batches, times_ns);
        for (uint64_t i = 0; driver->timed && i < count; i++)
            ht_histogram_add(visit->tails, ht_to_count(times_ns[i]));
    }
    free(times_ns);
}

void ht_visit_free(ht_visit *visit)
{
    ht_sampler_free(&visit->sampler);
    free(visit->tails);
}
