/* osu_partitioned_latency: a round trip alone, and then with computation before each of a rank's two waits. */
#include <math.h>

#include "worker/api/work.h"
#include "worker/benchmarks/overlap.h"
#include "worker/compat/osu.h"
#include "worker/measure/benchmark.h"

enum { COMMUNICATION, COMPUTATION, BOTH, PARTS };
enum { LEGS = 2 };

static void compute_for_each_leg(ht_job *job, uint64_t iterations)
{
    ht_run_computation(job, LEGS * iterations);
}

/* As in OSU, a barrier parts the round trips that have computation in them, and not the others. */
static void prepare(ht_test *test, ht_point *points, size_t part, double round_trip_ns)
{
    ht_point *point = &points[part];
    if (part == COMPUTATION) {
        point->origin = compute_for_each_leg;
        point->is_local = true;
        point->work = ht_work_for(test->launch->team, round_trip_ns / LEGS);
    } else if (part == BOTH) {
        point->work = points[COMPUTATION].work;
        point->single_calls = true;
    }
}

static void conclude(ht_test *test, const ht_timing *timings, ht_point_record *point)
{
    /* The time holds computation, so a rate would not be one of communication. */
    point->mb_per_s = point->msgs_per_s = NAN;
    if (!(point->time_ns > 0))
        return;
    ht_estimate times_ns[PARTS];
    for (size_t part = 0; part < PARTS; part++)
        times_ns[part] =
            ht_metrics_time_of(ht_sample_set_estimate(timings[part].set, &(ht_cores){0}), &test->driver.job);
    point->overlap = ht_overlap_of(&times_ns[COMMUNICATION], &times_ns[COMPUTATION], &times_ns[BOTH], 0);

    const ht_spread_record alone = timings[COMMUNICATION].over_ranks;
    point->overlap_means = (ht_overlap_means){{alone.min_ns / LEGS, alone.mean_ns / LEGS, alone.max_ns / LEGS},
                                              .computation_ns = timings[COMPUTATION].over_ranks.mean_ns / LEGS};
}

/* It is not in the registry, since the native test of that name has no round trips. */
static const ht_benchmark OVERLAPPED_ROUND_TRIP = {
    .name = "overlap",
    .two_sided = HT_PATTERN_ROUND_TRIP,
    .time_includes = ", with computation before each wait",
    .parts = &(const ht_parts){PARTS, prepare, .conclude = conclude},
};

ht_status ht_osu_plan_partitions(ht_osu_request *request, ht_error *error)
{
    ht_plan *plan = &request->plan;
    ht_benchmark_assign(&OVERLAPPED_ROUND_TRIP, plan);
    plan->pattern = HT_PATTERN_ROUND_TRIP;
    plan->thread_level = HT_THREAD_SERIALIZED;
    if (request->min_bytes <= request->max_bytes && ht_osu_first_size(request, plan) > request->max_bytes)
        return ht_fail(error, HT_USAGE, "no size has an element for each of %d partitions\n  lower -q, or raise -m",
                       (int)plan->partitions);
    return HT_OK;
}
