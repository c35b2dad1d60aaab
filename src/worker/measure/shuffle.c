#include "worker/measure/shuffle.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/random.h"

typedef struct {
    uint64_t each; /* iterations in a visit; 0 before the first round */
    size_t count;
    double medians_ns[HT_SHUFFLE_VISITS], total_ns; /* on rank 0 */
} visits;

struct ht_shuffle {
    const ht_plan *plan;
    visits *sizes;
    size_t *order, given;
    uint64_t random;
};

ht_shuffle *ht_shuffle_new(const ht_plan *plan)
{
    ht_shuffle *self = ht_new(1, sizeof *self);
    *self = (ht_shuffle){plan, ht_new(plan->sizes.count, sizeof *self->sizes),
                         ht_new(plan->sizes.count, sizeof *self->order), .random = plan->seed};
    for (size_t i = 0; i < plan->sizes.count; i++)
        self->order[i] = i;
    return self;
}

void ht_shuffle_free(ht_shuffle *shuffle)
{
    if (!shuffle)
        return;
    free(shuffle->sizes);
    free(shuffle->order);
    free(shuffle);
}

/* The first round goes up the sizes, since the watchdog learns from each how long the next may take. */
bool ht_shuffle_next(ht_shuffle *shuffle, size_t *index)
{
    const size_t count = shuffle->plan->sizes.count, round = shuffle->given / count, place = shuffle->given % count;
    if (round == HT_SHUFFLE_VISITS)
        return false;
    const size_t drawn = round == 0 ? place : place + ht_random_next(&shuffle->random) % (count - place);
    *index = shuffle->order[drawn];
    shuffle->order[drawn] = shuffle->order[place];
    shuffle->order[place] = *index;
    shuffle->given++;
    return true;
}

static double visit_ns(const ht_plan *plan)
{
    return (double)plan->time_ns / HT_SHUFFLE_VISITS;
}

void ht_shuffle_prepare(const ht_shuffle *shuffle, size_t index, ht_plan *visit)
{
    const ht_plan *plan = shuffle->plan;
    const visits *size = &shuffle->sizes[index];
    const bool checks = size->each == 0 || size->count + 1 == HT_SHUFFLE_VISITS;
    visit->verify = checks || plan->verify == HT_VERIFY_ALL ? plan->verify : HT_VERIFY_OFF;
    visit->time_ns = size->each ? plan->time_ns : ht_to_count(visit_ns(plan));
    if (size->each > 0)
        visit->iterations = size->each;
}

static void conclude(const visits *size, ht_sampler *sampler)
{
    sampler->samples = ht_resize(sampler->samples, size->count, sizeof *sampler->samples);
    memcpy(sampler->samples, size->medians_ns, size->count * sizeof *sampler->samples);
    sampler->count = size->count;
    sampler->iterations = size->count * size->each;
    sampler->total_ns = size->total_ns;
    sampler->outcome = ht_sampler_is_precise(sampler) ? HT_CONVERGED : HT_OUT_OF_TIME;
}

void ht_shuffle_record(ht_shuffle *shuffle, size_t index, const ht_team *team, ht_sampler *sampler)
{
    visits *size = &shuffle->sizes[index];
    if (size->each == 0) {
        size->each = ht_clamp(ht_to_count(visit_ns(shuffle->plan) / sampler->step.iteration_ns), 1, HT_MAX_CALLS);
        team->broadcast(team, &size->each, sizeof size->each, 0);
        return;
    }
    size->medians_ns[size->count++] = team->rank == 0 ? ht_stats_estimate(sampler->samples, sampler->count).median : 0;
    size->total_ns += sampler->total_ns;
    if (size->count == HT_SHUFFLE_VISITS && team->rank == 0)
        conclude(size, sampler);
}
