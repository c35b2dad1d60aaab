#include "worker/measure/rounds.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/random.h"

ht_rounds ht_rounds_of(size_t points, uint64_t seed)
{
    const ht_rounds rounds = {ht_new(points, sizeof *rounds.order), points, .random = seed};
    for (size_t i = 0; i < points; i++)
        rounds.order[i] = i;
    return rounds;
}

/* The first round goes up the sizes, since the watchdog learns from each how long the next may take. */
bool ht_rounds_next(ht_rounds *rounds, size_t *point)
{
    rounds->round += rounds->place / rounds->points;
    const size_t place = rounds->place % rounds->points, left = rounds->points - place;
    if (rounds->round == HT_VISITS)
        return false;
    const size_t drawn = rounds->round == 0 ? place : place + ht_random_next(&rounds->random) % left;
    *point = rounds->order[drawn];
    rounds->order[drawn] = rounds->order[place];
    rounds->order[place] = *point;
    rounds->place = place + 1;
    return true;
}

void ht_visits_prepare(ht_visits *visits, ht_point *point)
{
    point->visits = visits;
    if (visits->iterations == 0) {
        point->sampling.time_ns /= HT_VISITS;
        return;
    }
    point->sampling.iterations = visits->iterations;
    if (visits->count + 1 < HT_VISITS)
        point->checks_before = point->checks_after = false;
}

static void conclude(const ht_visits *visits, ht_sampler *sampler)
{
    sampler->samples = ht_resize(sampler->samples, visits->count, sizeof *sampler->samples);
    memcpy(sampler->samples, visits->medians_ns, visits->count * sizeof *sampler->samples);
    sampler->count = visits->count;
    sampler->iterations = visits->count * visits->iterations;
    sampler->total_ns = visits->total_ns;
    sampler->outcome = ht_sampler_is_precise(sampler) ? HT_CONVERGED : HT_OUT_OF_TIME;
}

void ht_visits_add(ht_visits *visits, const ht_team *team, const ht_plan *plan, ht_timing *timing)
{
    ht_sampler *sampler = &timing->sampler;
    timing->over_ranks = (ht_spread_record){NAN, NAN, NAN}; /* it would be of the last visit alone */
    if (visits->iterations == 0) {
        const double visit_ns = (double)plan->time_ns / HT_VISITS;
        visits->iterations = ht_clamp(ht_to_count(visit_ns / sampler->step.iteration_ns), 1, HT_MAX_CALLS);
        team->broadcast(team, &visits->iterations, sizeof visits->iterations, 0);
        return;
    }
    visits->medians_ns[visits->count++] =
        team->rank == 0 ? ht_stats_estimate(sampler->samples, sampler->count).median : 0;
    visits->total_ns += sampler->total_ns;
    if (visits->count == HT_VISITS && team->rank == 0)
        conclude(visits, sampler);
}
