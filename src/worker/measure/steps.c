#include "worker/measure/steps.h"

#include <math.h>

#include "common/base/alloc.h"
#include "worker/system/watchdog.h"

void ht_steps_begin(const ht_driver *driver, const char *phase, uint64_t iterations, double iteration_ns)
{
    const double each_ns = iteration_ns > 0 ? iteration_ns : ht_expected_iteration_ns(&driver->estimate, &driver->job);
    const double memory_ns = iteration_ns > 0 ? 0 : ht_expected_memory_ns(driver->layout.total_bytes);
    ht_watchdog_phase(phase, (double)iterations * each_ns + memory_ns);
}

void ht_steps_synchronise(ht_driver *driver, bool lead_in)
{
    ht_watchdog_transferring(false);
    ht_driver_next_call(driver);
    ht_watchdog_transferring(driver->loop != NULL);
    if (lead_in)
        ht_driver_run(driver, 1);
}

/* OSU's one-sided programs do this for their percentiles, asked for or not, and their figures include it. */
static void run_reading_clock(ht_driver *driver, uint64_t iterations)
{
    uint64_t (*const now_ns)(void) = driver->job.team->clock.now_ns;
    while (iterations--) {
        now_ns();
        ht_driver_run(driver, 1);
        now_ns();
    }
}

/* Where several ranks are timed, every batch starts from a barrier: a sample is then of ranks that ran together. */
static void run_step(ht_driver *driver, const ht_step *step, bool together, double *batch_ns)
{
    uint64_t (*const now_ns)(void) = driver->job.team->clock.now_ns;
    const bool lead_in = step->kind == HT_STEP_TIMED && step->iterations >= HT_MIN_WITH_LEAD_IN;
    void (*run)(ht_driver *, uint64_t) = step->kind == HT_STEP_WARM ? ht_driver_warm : ht_driver_run;
    if (step->kind == HT_STEP_TIMED && driver->timed && driver->job.plan->reads_clock)
        run = run_reading_clock;
    uint64_t start = 0;
    for (uint64_t batch = 0; batch < step->batches; batch++) {
        if (batch == 0 || together) {
            ht_steps_synchronise(driver, lead_in);
            start = now_ns();
        }
        run(driver, step->iterations);
        const uint64_t end = now_ns();
        batch_ns[batch] = driver->timed ? (double)(end - start) : 0;
        start = end;
    }
}

static ht_spread_record spread_over_ranks(const ht_driver *driver, int timed_ranks, double own_ns)
{
    const ht_team *team = driver->job.team;
    ht_spread_record spread;
    spread.min_ns = ht_team_reduce(team, driver->timed ? own_ns : INFINITY, HT_MIN);
    spread.mean_ns = ht_team_reduce(team, own_ns, HT_SUM) / timed_ranks;
    spread.max_ns = ht_team_reduce(team, own_ns, HT_MAX);
    return spread;
}

ht_status ht_steps_sample(ht_driver *driver, ht_timing *timing, ht_step *step, ht_error *error)
{
    const ht_team *team = driver->job.team;
    double batch_ns[HT_MAX_BATCHES], own_ns = 0, own_iterations = 0;
    for (;;) {
        const uint64_t start = team->clock.now_ns();
        *step = timing->sampler.step;
        team->broadcast(team, step, sizeof *step, 0);
        if (step->kind == HT_STEP_DONE)
            break;

        ht_steps_begin(driver, step->kind == HT_STEP_WARM ? "warm-up" : "timing", step->batches * step->iterations,
                       step->iteration_ns);
        run_step(driver, step, timing->timed_ranks > 1, batch_ns);
        ht_watchdog_transferring(false);
        if (step->first)
            own_ns = own_iterations = 0;
        for (uint64_t batch = 0; batch < step->batches; batch++) {
            own_ns += batch_ns[batch];
            own_iterations += (double)step->iterations;
        }
        team->allreduce(team, batch_ns, step->batches, HT_MAX);

        if (driver->job.plan->verify == HT_VERIFY_ALL && ht_driver_agree(driver, error))
            return HT_CORRUPT;
        if (team->rank == 0)
            ht_sampler_record(&timing->sampler, batch_ns, (double)(team->clock.now_ns() - start));
    }
    timing->over_ranks = spread_over_ranks(driver, timing->timed_ranks, own_ns / own_iterations);
    if (driver->job.plan->by_rank) {
        const double own_mean_ns = driver->timed ? own_ns / own_iterations : NAN;
        timing->by_rank_ns = team->rank == 0 ? ht_new((size_t)team->size, sizeof(double)) : NULL;
        team->gather(team, 0, team->size, &own_mean_ns, sizeof own_mean_ns, timing->by_rank_ns);
    }
    return HT_OK;
}
