#include "worker/measure/timing.h"

#include <math.h>
#include <stdlib.h>

#include "worker/benchmarks/overlap.h"
#include "worker/measure/steps.h"
#include "worker/measure/tails.h"
#include "worker/system/watchdog.h"

static ht_status check(ht_driver *driver, ht_error *error)
{
    ht_steps_begin(driver, "checking", 1, 0);
    if (driver->job.plan->verify == HT_VERIFY_OFF)
        return HT_OK;
    ht_watchdog_transferring(driver->loop != NULL);
    ht_driver_check(driver);
    ht_watchdog_transferring(false);
    return ht_driver_agree(driver, error);
}

ht_status ht_time_size(ht_driver *driver, double clock_ns, ht_timing *timing, ht_error *error)
{
    *timing = (ht_timing){.overlap = {NAN, NAN, NAN, NAN, NAN}};
    driver->clock_ns = clock_ns;
    ht_sampler_start(&timing->sampler, driver->job.plan, clock_ns);
    timing->timed_ranks = (int)ht_team_reduce(driver->job.team, driver->timed, HT_SUM);
    timing->tails = (ht_tails_record){HT_ABSENT, NAN, NAN, NAN, NAN};

    ht_status status = check(driver, error);
    if (status)
        return status;
    ht_steps_begin(driver, "filling buffers", 0, 0);
    ht_driver_prefill(driver);

    ht_step last;
    status =
        (driver->job.plan->test == HT_TEST_OVERLAP ? ht_overlap_sample : ht_steps_sample)(driver, timing, &last, error);
    if (status)
        return status;
    ht_time_estimate_update(&driver->estimate, &driver->job, last.iteration_ns);
    if (driver->job.plan->tails)
        ht_tails_take(driver, last.iteration_ns, timing);
    ht_driver_quiesce(driver);
    return check(driver, error);
}

void ht_timing_free(ht_timing *timing)
{
    ht_sampler_free(&timing->sampler);
    free(timing->by_rank_ns);
}
