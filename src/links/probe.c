#include "links/probe.h"

#include <math.h>
#include <stdio.h>

#include "links/summary.h"
#include "measure/watchdog.h"
#include "model/stats.h"

enum { LATENCY_BYTES = 8, LEAST_SAMPLES = 3, MOST_IN_A_SAMPLE = 64 };

#define SAMPLE_NS 2e5

void ht_probe_start(ht_probe *probe, const ht_team *team, const ht_roster *roster, const ht_plan *plan,
                    const ht_geometry *geometry, const ht_selection *selection)
{
    *probe = (ht_probe){
        .roster = roster,
        .kernels = {selection->kernel, ht_next_kernel(selection->engine, NULL, HT_TEST_PINGPONG, plan->op)},
        .bytes = {plan->sizes.bytes[0], ht_min(plan->sizes.bytes[0], LATENCY_BYTES)},
    };
    probe->layouts[HT_BANDWIDTH] = probe->layouts[HT_LATENCY] =
        ht_layout_of(plan, geometry, probe->bytes[HT_BANDWIDTH]);
    probe->layouts[HT_LATENCY].window = probe->layouts[HT_LATENCY].slots = 1;
    probe->driver = (ht_driver){.engine = selection->engine,
                                .job = {.plan = plan, .team = team, .kernel = probe->kernels[HT_LATENCY]}};
}

static void aim(ht_probe *probe, ht_metric metric, int partner, bool sends)
{
    const ht_endpoint *peer = partner < 0 ? NULL : &probe->roster->endpoints[partner];
    const ht_seat seat = {!peer ? HT_ROLE_IDLE : sends ? HT_ROLE_ORIGIN : HT_ROLE_TARGET, peer ? peer->rank : -1};
    char subject[96];
    snprintf(subject, sizeof subject, "links at %s%s", ht_label_bytes(probe->bytes[metric]).text,
             !peer || metric == HT_LATENCY ? ""
             : sends                       ? ", sending"
                                           : ", receiving");
    ht_watchdog_subject(subject, seat.peer, peer ? peer->host.name : NULL);
    ht_watchdog_phase("set-up", 0);
    probe->driver.job.kernel = probe->kernels[metric];
    ht_driver_aim(&probe->driver, seat, probe->bytes[metric], &probe->layouts[metric]);
}

/* The checked pass also opens the connection, and shows how long the slowest pair takes. */
static ht_status first_pass(ht_probe *probe, int partner, double *slowest_ns, ht_error *error)
{
    ht_driver *driver = &probe->driver;
    const ht_team *team = driver->job.team;
    ht_watchdog_phase("checking", ht_pace_iteration_ns(&driver->pace, &driver->job) +
                                      ht_pace_memory_ns(driver->layout.total_bytes));
    const uint64_t start = team->clock.now_ns();
    ht_watchdog_transferring(driver->loop != NULL);
    if (driver->job.plan->verify == HT_VERIFY_OFF) {
        ht_driver_prime(driver);
        ht_driver_run(driver, 1);
    } else {
        ht_driver_check(driver);
    }
    ht_watchdog_transferring(false);

    if (driver->status)
        ht_error_prefix(&driver->error,
                        "the link from %s to %s corrupts data: ", probe->roster->endpoints[partner].host.name,
                        team->host);
    double worst[] = {(double)(team->clock.now_ns() - start), driver->status};
    team->allreduce(team, worst, HT_COUNT(worst), HT_MAX);
    *slowest_ns = fmax(worst[0], 1);
    return worst[1] > 0 ? ht_driver_agree(driver, error) : HT_OK;
}

static ht_pair_figure figure_of(double *samples_ns, size_t count, uint64_t iterations)
{
    const ht_estimate estimate = ht_stats_estimate_in_time(samples_ns, count);
    for (size_t i = 0; i < count; i++)
        samples_ns[i] = log(samples_ns[i]);
    return (ht_pair_figure){estimate.median, estimate.low,
                            estimate.high,   ht_deviation(samples_ns, count),
                            (double)count,   (double)(count * iterations)};
}

ht_status ht_probe_pairs(ht_probe *probe, ht_metric metric, int partner, bool sends, ht_pair_figure *figure,
                         ht_error *error)
{
    ht_driver *driver = &probe->driver;
    const ht_job *job = &driver->job;
    double slowest_ns = 0, samples_ns[HT_MOST_LINK_SAMPLES];
    *figure = (ht_pair_figure){0};
    aim(probe, metric, partner, sends);
    const ht_status status = first_pass(probe, partner, &slowest_ns, error);
    if (status)
        return status;

    /* All pairs do the same work, and a slow one cuts it down for all, so that it does not hold the scan up. */
    const uint64_t affordable = ht_to_count((double)job->plan->time_ns / fmax(slowest_ns, SAMPLE_NS));
    const bool counted = job->plan->iterations != HT_AUTO;
    const size_t count = counted ? job->plan->iterations : ht_clamp(affordable, LEAST_SAMPLES, HT_LEAST_FOR_INTERVAL);
    const uint64_t iterations = counted ? 1 : ht_clamp(ht_to_count(SAMPLE_NS / slowest_ns), 1, MOST_IN_A_SAMPLE);
    const double parts = (double)iterations * HT_PATTERNS[job->kernel->pattern].legs * job->window;

    ht_watchdog_phase("timing", slowest_ns * (double)(count * iterations));
    ht_watchdog_transferring(driver->loop != NULL);
    if (affordable > HT_LEAST_FOR_INTERVAL)
        ht_driver_run(driver, 1);
    uint64_t start = job->team->clock.now_ns();
    for (size_t i = 0; i < count; i++) {
        ht_driver_run(driver, iterations);
        const uint64_t end = job->team->clock.now_ns();
        samples_ns[i] = (double)ht_max(end - start, 1) / parts;
        start = end;
    }
    ht_watchdog_transferring(false);
    ht_driver_settle(driver);

    if (job->role == HT_ROLE_ORIGIN)
        *figure = figure_of(samples_ns, count, iterations);
    driver->job.kernel = probe->kernels[HT_LATENCY];
    return HT_OK;
}
