#include "worker/benchmarks/links/probe.h"

#include <math.h>
#include <stdio.h>

#include "common/stats/stats.h"
#include "worker/benchmarks/links/pairs.h"
#include "worker/benchmarks/links/stall.h"
#include "worker/system/watchdog.h"

enum { LATENCY_BYTES = 8, MIN_SAMPLES = 3, MAX_IN_A_SAMPLE = 64 };

#define SAMPLE_NS 2e5

void ht_probe_start(ht_probe *probe, const ht_team *team, const ht_endpoints *roster, const ht_plan *plan,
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

static void configure(ht_probe *probe, ht_metric metric, int partner, bool sends)
{
    const ht_endpoint *peer = partner < 0 ? NULL : &probe->roster->endpoints[partner];
    const ht_assignment assignment = {!peer   ? HT_ROLE_IDLE
                                      : sends ? HT_ROLE_ORIGIN
                                              : HT_ROLE_TARGET,
                                      peer ? peer->rank : -1};
    char subject[96];
    snprintf(subject, sizeof subject, "links at %s%s", ht_label_bytes(probe->bytes[metric]).text,
             !peer || metric == HT_LATENCY ? ""
             : sends                       ? ", sending"
                                           : ", receiving");
    ht_watchdog_subject(subject, assignment.peer, peer ? peer->host.name : NULL);
    ht_watchdog_phase("set-up", 0);
    probe->driver.job.kernel = probe->kernels[metric];
    ht_driver_configure(&probe->driver, assignment, probe->bytes[metric], &probe->layouts[metric]);
}

/* Ends a step on all ranks. `time_ns` becomes the longest of theirs. */
static ht_status agree(ht_probe *probe, const ht_turn *turn, double *time_ns, ht_error *error)
{
    ht_driver *driver = &probe->driver;
    const ht_team *team = driver->job.team;
    double worst[] = {*time_ns, driver->status ? probe->roster->own : -1};
    team->allreduce(team, worst, HT_COUNT(worst), HT_MAX);
    *time_ns = worst[0];
    if (worst[1] < 0)
        return HT_OK;

    probe->corrupt_to = (int)worst[1];
    probe->corrupt_from = ht_turn_partner(turn, probe->corrupt_to);
    *error = driver->error;
    ht_team_agree(team, probe->roster->own == probe->corrupt_to ? HT_CORRUPT : HT_OK, error);
    ht_error_prefix(error,
                    "the link from %s to %s corrupts data: ", probe->roster->endpoints[probe->corrupt_from].host.name,
                    probe->roster->endpoints[probe->corrupt_to].host.name);
    return HT_CORRUPT;
}

/* The checked pass also opens the connection. It leaves fresh contents for the timed transfers, and returns its time.
 */
static double first_pass(ht_driver *driver)
{
    const ht_team *team = driver->job.team;
    const bool checks = driver->job.plan->verify != HT_VERIFY_OFF;
    ht_watchdog_phase("checking", ht_expected_iteration_ns(&driver->estimate, &driver->job) +
                                      ht_expected_memory_ns(driver->layout.total_bytes));
    const uint64_t start = team->clock.now_ns();
    ht_watchdog_transferring(driver->loop != NULL);
    if (checks) {
        ht_driver_check(driver);
    } else {
        ht_driver_prefill(driver);
        ht_driver_run(driver, 1);
    }
    ht_watchdog_transferring(false);
    const uint64_t end = team->clock.now_ns();
    if (checks)
        ht_driver_fill(driver);
    return (double)ht_max(end - start, 1);
}

static ht_pair_metrics figure_of(double *samples_ns, size_t count, uint64_t iterations)
{
    const ht_estimate estimate = ht_stats_estimate_in_time(samples_ns, count);
    for (size_t i = 0; i < count; i++)
        samples_ns[i] = log(samples_ns[i]);
    return (ht_pair_metrics){estimate.median, estimate.low,
                             estimate.high,   ht_deviation(samples_ns, count),
                             (double)count,   (double)(count * iterations)};
}

/* `slowest_ns` is how long the slowest pair took for one iteration. */
static ht_pair_metrics time_transfers(ht_driver *driver, double slowest_ns)
{
    const ht_job *job = &driver->job;
    double samples_ns[HT_MAX_LINK_SAMPLES];

    /* All pairs do the same work, and a slow one cuts it down for all, so that it does not hold the scan up. */
    const uint64_t affordable = ht_to_count((double)job->plan->time_ns / fmax(slowest_ns, SAMPLE_NS));
    const bool counted = job->plan->iterations != HT_AUTO;
    const size_t count = counted ? job->plan->iterations : ht_clamp(affordable, MIN_SAMPLES, HT_MIN_FOR_INTERVAL);
    const uint64_t iterations = counted ? 1 : ht_clamp(ht_to_count(SAMPLE_NS / slowest_ns), 1, MAX_IN_A_SAMPLE);
    const double parts = (double)iterations * HT_PATTERNS[job->kernel->pattern].legs * job->window;

    ht_watchdog_phase("timing", slowest_ns * (double)(count * iterations));
    ht_watchdog_transferring(driver->loop != NULL);
    if (affordable > HT_MIN_FOR_INTERVAL)
        ht_driver_run(driver, 1);
    uint64_t start = job->team->clock.now_ns();
    for (size_t i = 0; i < count; i++) {
        ht_driver_run(driver, iterations);
        const uint64_t end = job->team->clock.now_ns();
        samples_ns[i] = (double)ht_max(end - start, 1) / parts;
        start = end;
    }
    ht_watchdog_transferring(false);
    if (job->plan->verify == HT_VERIFY_OFF)
        ht_driver_quiesce(driver);
    else
        ht_driver_inspect(driver);
    return job->role == HT_ROLE_ORIGIN ? figure_of(samples_ns, count, iterations) : (ht_pair_metrics){0};
}

ht_status ht_probe_pairs(ht_probe *probe, ht_metric metric, const ht_turn *turn, ht_pair_metrics *figure,
                         ht_error *error)
{
    const int own = probe->roster->own;
    configure(probe, metric, ht_turn_partner(turn, own), ht_turn_sends(turn, own));
    ht_stall_turn(probe->roster, turn);
    double slowest_ns = first_pass(&probe->driver);
    ht_status status = agree(probe, turn, &slowest_ns, error);
    if (!status) {
        *figure = time_transfers(&probe->driver, slowest_ns);
        status = agree(probe, turn, &slowest_ns, error);
    }
    ht_stall_turn(NULL, NULL);
    probe->driver.job.kernel = probe->kernels[HT_LATENCY];
    return status;
}
