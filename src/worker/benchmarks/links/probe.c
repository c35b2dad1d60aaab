#include "worker/benchmarks/links/probe.h"

#include <math.h>
#include <stdio.h>

#include "common/stats/stats.h"
#include "worker/benchmarks/links/pairs.h"
#include "worker/benchmarks/links/stall.h"
#include "worker/system/watchdog.h"

enum { LATENCY_BYTES = 8, MIN_SAMPLES = 3, MAX_SAMPLE_ITERATIONS = 64 };

#define SAMPLE_NS 2e5 /* what a sample should last, so that reading the clock does not count */

ht_probe ht_probe_of(ht_test *test, const ht_endpoints *endpoints)
{
    static const ht_benchmark ROUND_TRIP = {.two_sided = HT_PATTERN_ROUND_TRIP, .one_sided = HT_PATTERN_ROUND_TRIP};
    const ht_point stream = ht_test_point(test, test->plan->sizes.bytes[0]);
    ht_point round_trip = stream;
    round_trip.kernel = test->driver.job.kernel =
        ht_next_kernel(test->driver.engine, NULL, &ROUND_TRIP, test->plan->op);
    round_trip.bytes = ht_min(stream.bytes, LATENCY_BYTES);
    round_trip.layout.window = round_trip.layout.slots = 1;
    return (ht_probe){endpoints, &test->driver, .points = {[HT_BANDWIDTH] = stream, [HT_LATENCY] = round_trip}};
}

static void configure(ht_probe *probe, ht_metric metric, int partner, bool sends)
{
    const ht_endpoint *peer = partner < 0 ? NULL : &probe->endpoints->items[partner];
    ht_point *point = &probe->points[metric];
    point->assignment = (ht_assignment){!peer   ? HT_ROLE_IDLE
                                        : sends ? HT_ROLE_ORIGIN
                                                : HT_ROLE_TARGET,
                                        peer ? peer->rank : -1};
    char subject[96];
    snprintf(subject, sizeof subject, "links at %s%s", ht_label_bytes(point->bytes).text,
             !peer || metric == HT_LATENCY ? ""
             : sends                       ? ", sending"
                                           : ", receiving");
    ht_watchdog_subject(subject, point->assignment.peer, peer ? peer->host.name : NULL);
    ht_watchdog_phase("set-up", 0);
    ht_driver_configure(probe->driver, point);
}

/* Ends a step on all ranks. `time_ns` becomes the longest of theirs. */
static ht_status agree(ht_probe *probe, const ht_turn *turn, double *time_ns, ht_error *error)
{
    ht_driver *driver = probe->driver;
    const ht_team *team = driver->job.team;
    double worst[] = {*time_ns, driver->status ? probe->endpoints->own : -1};
    team->allreduce(team, worst, HT_COUNT(worst), HT_MAX);
    *time_ns = worst[0];
    if (worst[1] < 0)
        return HT_OK;

    probe->corrupt_to = (int)worst[1];
    probe->corrupt_from = ht_turn_partner(turn, probe->corrupt_to);
    *error = driver->error;
    ht_team_agree(team, probe->endpoints->own == probe->corrupt_to ? HT_CORRUPT : HT_OK, error);
    ht_error_prefix(error,
                    "the link from %s to %s corrupts data: ", probe->endpoints->items[probe->corrupt_from].host.name,
                    probe->endpoints->items[probe->corrupt_to].host.name);
    return HT_CORRUPT;
}

/* This pass opens the connection too. It leaves fresh data for the timed transfers, and returns its time. */
static double first_pass(ht_driver *driver)
{
    const bool checks = driver->job.plan->verify != HT_VERIFY_OFF;
    double time_ns = 0;
    if (!checks)
        ht_driver_prefill(driver, false);
    ht_batches_time(driver,
                    &(ht_batches){"checking", 0, 1, 1, HT_BARRIER_NEVER, .loop = checks ? ht_run_checked : driver->run},
                    &time_ns);
    if (checks)
        ht_driver_fill(driver);
    return fmax(time_ns, 1);
}

static ht_pair_metrics summarise(double *samples_ns, size_t count, uint64_t iterations)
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
    const bool counted = job->plan->counts.iterations != HT_AUTO;
    const size_t count =
        counted ? job->plan->counts.iterations : ht_clamp(affordable, MIN_SAMPLES, HT_MIN_FOR_INTERVAL);
    const uint64_t iterations = counted ? 1 : ht_clamp(ht_to_count(SAMPLE_NS / slowest_ns), 1, MAX_SAMPLE_ITERATIONS);
    const double parts = (double)iterations * HT_PATTERNS[job->kernel->pattern].legs * job->window;

    const ht_batches batches = {"timing",
                                slowest_ns,
                                count,
                                iterations,
                                HT_BARRIER_NEVER,
                                driver->run,
                                .lead_in = affordable > HT_MIN_FOR_INTERVAL ? driver->run : NULL};
    ht_batches_time(driver, &batches, samples_ns);
    for (size_t i = 0; i < count; i++)
        samples_ns[i] = fmax(samples_ns[i], 1) / parts;
    if (job->plan->verify == HT_VERIFY_OFF)
        ht_driver_quiesce(driver);
    else
        ht_driver_inspect(driver);
    return job->role == HT_ROLE_ORIGIN ? summarise(samples_ns, count, iterations) : (ht_pair_metrics){0};
}

ht_status ht_probe_pairs(ht_probe *probe, ht_metric metric, const ht_turn *turn, ht_pair_metrics *measured,
                         ht_error *error)
{
    const int own = probe->endpoints->own;
    configure(probe, metric, ht_turn_partner(turn, own), ht_turn_sends(turn, own));
    ht_stall_turn(probe->driver->job.team, probe->endpoints, turn);
    double slowest_ns = first_pass(probe->driver);
    ht_status status = agree(probe, turn, &slowest_ns, error);
    if (!status) {
        *measured = time_transfers(probe->driver, slowest_ns);
        status = agree(probe, turn, &slowest_ns, error);
    }
    ht_stall_turn(probe->driver->job.team, NULL, NULL);
    return status;
}
