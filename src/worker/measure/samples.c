#include "worker/measure/samples.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/stats/cores.h"

/*
 * Between cores of one host, times drift over spans longer than a sweep too. Stretched by this power, intervals hold
 * the median of a launch twelve times as long about 9 times in 10: see bench/intervals.py.
 */
#define UNSEEN_DRIFT 1.5

/* A single timing is less sure than the medians that ht_same_distance is for. */
static bool is_alike(double one_ns, double other_ns)
{
    return one_ns < 2 * other_ns && other_ns < 2 * one_ns;
}

static int nearest_distance(const ht_distances *self, double handoff_ns)
{
    int distance = 0;
    while (distance < HT_NO_DISTANCE && self->visits[distance] > 0 &&
           !is_alike(handoff_ns, self->total_ns[distance] / (double)self->visits[distance]))
        distance++;
    return distance;
}

int ht_distances_add(ht_distances *distances, double before_ns, double after_ns)
{
    const double handoff_ns = (before_ns + after_ns) / 2;
    const bool stayed = is_alike(before_ns, after_ns);
    const int distance = stayed ? nearest_distance(distances, handoff_ns) : HT_NO_DISTANCE;
    distances->total_ns[distance] += handoff_ns;
    distances->visits[distance]++;
    return distance;
}

static void add_sample(ht_sample_set *set, double time_ns, ht_cores_state cores)
{
    set->times_ns = ht_grow(set->times_ns, set->count, sizeof *set->times_ns);
    set->handoffs_ns = ht_grow(set->handoffs_ns, set->count, sizeof *set->handoffs_ns);
    set->loops_ns = ht_grow(set->loops_ns, set->count, sizeof *set->loops_ns);
    set->times_ns[set->count] = time_ns;
    set->handoffs_ns[set->count] = cores.handoff_ns;
    set->loops_ns[set->count++] = cores.loop_ns;
}

void ht_point_samples_add(ht_point_samples *samples, const ht_visit *visit, int distance, ht_cores_state cores,
                          bool is_only_visit)
{
    const ht_sampler *sampler = &visit->sampler;
    ht_sample_set *set = &samples->at[distance];
    for (size_t i = 0; is_only_visit && i < sampler->count; i++)
        add_sample(set, sampler->samples[i], cores);
    if (!is_only_visit && sampler->count > 0)
        add_sample(set, sampler->step.median_ns, cores);
    set->total_ns += sampler->total_ns;
    set->iterations += (double)sampler->iterations;
    set->own_ns += visit->own_ns;
    set->own_iterations += visit->own_iterations;
    if (visit->tails && !set->tails)
        set->tails = ht_new(1, sizeof *set->tails);
    if (visit->tails)
        ht_histogram_merge(set->tails, visit->tails);
    samples->iterations += sampler->iterations;
    samples->late += sampler->late;
    samples->iteration_ns = sampler->step.iteration_ns;
}

void ht_point_samples_free(ht_point_samples *samples)
{
    for (ht_sample_set *set = samples->at; set < samples->at + HT_DISTANCES; set++) {
        free(set->times_ns);
        free(set->handoffs_ns);
        free(set->loops_ns);
        free(set->tails);
    }
    *samples = (ht_point_samples){0};
}

int ht_point_samples_distance(const ht_point_samples *samples, const ht_distances *distances)
{
    int usual = 0, largest = 0;
    for (int distance = 1; distance < HT_NO_DISTANCE; distance++) {
        usual = distances->visits[distance] > distances->visits[usual] ? distance : usual;
        largest = samples->at[distance].count > samples->at[largest].count ? distance : largest;
    }
    if (samples->at[HT_NO_DISTANCE].count > HT_OUTNUMBERED * samples->at[largest].count)
        return HT_NO_DISTANCE;
    return samples->at[largest].count > HT_OUTNUMBERED * samples->at[usual].count ? largest : usual;
}

double ht_sample_set_slowdown(const ht_sample_set *set, const ht_cores *cores)
{
    return cores->best_loop_ns > 0 ? ht_stats_median(set->loops_ns, set->count) / cores->best_loop_ns : NAN;
}

ht_estimate ht_sample_set_estimate(const ht_sample_set *set, const ht_cores *cores)
{
    if (set->count == 0)
        return (ht_estimate){NAN, NAN, NAN};
    const double slowdown = ht_sample_set_slowdown(set, cores);
    ht_estimate estimate = ht_allow_for_slowdown(ht_stats_estimate_in_time(set->times_ns, set->count), slowdown);
    if (slowdown > 0 && estimate.median > 0) {
        estimate.low = estimate.median * pow(estimate.low / estimate.median, UNSEEN_DRIFT);
        estimate.high = estimate.median * pow(estimate.high / estimate.median, UNSEEN_DRIFT);
    }
    return estimate;
}

void ht_timing_so_far(ht_timing *timing, const ht_point_samples *samples, int distance, const ht_cores *cores)
{
    *timing = (ht_timing){samples, &samples->at[distance], .cores = cores, .outcome = HT_CUT_SHORT,
                          .tails = {HT_ABSENT, NAN, NAN, NAN, NAN}};
    for (const ht_sample_set *set = samples->at; distance != HT_NO_DISTANCE && set < samples->at + HT_NO_DISTANCE;
         set++)
        if (set != timing->set && set->count > (timing->other ? timing->other->count : 0))
            timing->other = set;
}

static void gather_means(ht_timing *timing, const ht_driver *driver)
{
    const ht_team *team = ht_driver_team(driver);
    const double own_ns = timing->set->own_ns / fmax(timing->set->own_iterations, 1);
    double sums[] = {own_ns, driver->timed}, extremes[] = {own_ns, driver->timed ? -own_ns : -INFINITY};
    team->allreduce(team, sums, HT_COUNT(sums), HT_SUM);
    team->allreduce(team, extremes, HT_COUNT(extremes), HT_MAX);
    timing->timed_ranks = (int)sums[1];
    timing->over_ranks = (ht_spread_record){-extremes[1], sums[0] / sums[1], extremes[0]};
    if (driver->job.plan->classic.by_rank) {
        const double own_mean_ns = driver->timed ? own_ns : NAN;
        timing->by_rank_ns = team->rank == 0 ? ht_new((size_t)team->size, sizeof(double)) : NULL;
        team->gather(team, 0, team->size, &own_mean_ns, sizeof own_mean_ns, timing->by_rank_ns);
    }
}

static void gather_tails(ht_timing *timing, const ht_team *team)
{
    ht_histogram *histogram = timing->set->tails;
    team->allreduce(team, histogram->counts, HT_HISTOGRAM_BUCKETS, HT_SUM);
    histogram->max_ns = ht_team_reduce(team, histogram->max_ns, HT_MAX);
    if (team->rank != 0 || ht_histogram_count(histogram) == 0)
        return;
    timing->tails = (ht_tails_record){(int64_t)ht_histogram_count(histogram), ht_histogram_percentile(histogram, 50),
                                      ht_histogram_percentile(histogram, 99), ht_histogram_percentile(histogram, 99.9),
                                      histogram->max_ns};
    for (size_t percent = 0; percent < HT_COUNT(timing->percentiles_ns); percent++)
        timing->percentiles_ns[percent] = ht_histogram_nearest(histogram, (double)percent);
}

void ht_timing_complete(ht_timing *timing, const ht_driver *driver, ht_outcome outcome)
{
    timing->outcome = outcome;
    gather_means(timing, driver);
    if (timing->set->tails)
        gather_tails(timing, ht_driver_team(driver));
}
