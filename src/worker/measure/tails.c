#include "worker/measure/tails.h"

#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/stats/histogram.h"
#include "worker/measure/steps.h"
#include "worker/system/watchdog.h"

enum { MIN_TAILS = 100, MAX_TAILS = 100000, TAILS_BUDGETS = 4 };

static void summarise_tails(const ht_histogram *histogram, ht_timing *timing)
{
    timing->tails = (ht_tails_record){(int64_t)ht_histogram_count(histogram), ht_histogram_percentile(histogram, 50),
                                      ht_histogram_percentile(histogram, 99), ht_histogram_percentile(histogram, 99.9),
                                      histogram->max_ns};
    for (size_t percent = 0; percent < HT_COUNT(timing->percentiles_ns); percent++)
        timing->percentiles_ns[percent] = ht_histogram_nearest(histogram, (double)percent);
}

/* A collective's samples are single calls already. */
static void take_tails_from_samples(ht_timing *timing)
{
    ht_histogram *histogram = ht_new(1, sizeof *histogram);
    for (size_t i = 0; i < timing->sampler.count; i++)
        ht_histogram_add(histogram, ht_to_count(timing->sampler.samples[i]));
    summarise_tails(histogram, timing);
    free(histogram);
}

static void time_singly(ht_driver *driver, double iteration_ns, ht_timing *timing)
{
    const ht_team *team = driver->job.team;
    const ht_plan *plan = driver->job.plan;
    const uint64_t affordable = ht_to_count(TAILS_BUDGETS * (double)plan->time_ns / iteration_ns);
    const uint64_t between_barriers = ht_max(ht_to_count(HT_LONGEST_BATCH_NS / iteration_ns), 1);
    uint64_t left = plan->iterations != HT_AUTO ? plan->iterations : ht_clamp(affordable, MIN_TAILS, MAX_TAILS);

    ht_histogram *histogram = ht_new(1, sizeof *histogram);
    while (left > 0) {
        uint64_t count = ht_min(left, between_barriers);
        left -= count;
        ht_steps_begin(driver, "tails", count, iteration_ns);
        ht_steps_synchronise(driver, count >= HT_MIN_WITH_LEAD_IN);
        while (count--) {
            const uint64_t start = team->clock.now_ns();
            ht_driver_run(driver, 1);
            const uint64_t end = team->clock.now_ns();
            if (driver->timed)
                ht_histogram_add(histogram, end - start);
        }
    }
    ht_watchdog_transferring(false);
    team->allreduce(team, histogram->counts, HT_HISTOGRAM_BUCKETS, HT_SUM);
    histogram->max_ns = ht_team_reduce(team, histogram->max_ns, HT_MAX);

    if (team->rank == 0)
        summarise_tails(histogram, timing);
    free(histogram);
}

void ht_tails_take(ht_driver *driver, double iteration_ns, ht_timing *timing)
{
    if (!ht_plan_pattern(driver->job.plan)->collective)
        time_singly(driver, iteration_ns, timing);
    else if (driver->job.team->rank == 0)
        take_tails_from_samples(timing);
}
