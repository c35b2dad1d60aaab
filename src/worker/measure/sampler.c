#include "worker/measure/sampler.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"

/* Buffers of a few MiB take about five passes to settle in the caches, and the first are a fifth slower or more. */
enum { MIN_WARMED = 8 };
enum { CLOCK_SHARE = 1000, MAX_GROWTH = 16, MAX_RESIZES = 3 };

/* No iteration is quicker. It keeps counts finite where a clock does not move. */
#define MIN_ITERATION_NS 0.25

static bool is_counted(const ht_sampler *sampler)
{
    return sampler->wanted.iterations != HT_AUTO;
}

static uint64_t iterations_in(const ht_sampler *sampler, double time_ns)
{
    return ht_max(ht_to_count(time_ns / sampler->step.iteration_ns), 1);
}

void ht_sampler_start(ht_sampler *sampler, const ht_sampling *wanted, double clock_ns)
{
    const double batch_ns = fmax((double)wanted->time_ns / HT_BATCHES_IN_BUDGET, CLOCK_SHARE * clock_ns);
    *sampler = (ht_sampler){
        .wanted = *wanted,
        .batch_ns = fmin(batch_ns, HT_LONGEST_BATCH_NS),
        .step = {.kind = HT_STEP_WARM, .batches = 1, .iterations = 1},
    };
}

void ht_sampler_free(ht_sampler *sampler)
{
    free(sampler->samples);
    sampler->samples = NULL;
}

static void take(ht_sampler *sampler, uint64_t batches, uint64_t iterations)
{
    ht_step *step = &sampler->step;
    const uint64_t fit = iterations_in(sampler, HT_LONGEST_BATCH_NS) / iterations;
    step->kind = HT_STEP_TIMED;
    step->first = sampler->count == 0;
    step->batches = ht_clamp(fit, 1, ht_min(batches, HT_MAX_BATCHES));
    step->iterations = iterations;
}

static void finish(ht_sampler *sampler, ht_outcome outcome)
{
    sampler->step.kind = HT_STEP_DONE;
    sampler->outcome = outcome;
}

/* The first batches take one iteration more each, so that they add up to exactly the count. */
static void continue_counted(ht_sampler *sampler)
{
    const uint64_t each = sampler->wanted.iterations / sampler->goal,
                   longer = sampler->wanted.iterations % sampler->goal;
    if (sampler->count < longer)
        take(sampler, longer - sampler->count, each + 1);
    else if (sampler->count < sampler->goal)
        take(sampler, sampler->goal - sampler->count, each);
    else
        finish(sampler, HT_COUNTED);
}

static void begin_counted(ht_sampler *sampler)
{
    const uint64_t iterations = sampler->wanted.iterations;
    const uint64_t wanted =
        ht_clamp(iterations / iterations_in(sampler, sampler->batch_ns), HT_MIN_COUNTED, HT_MAX_COUNTED);
    const uint64_t needed = ht_divide_up(iterations, iterations_in(sampler, HT_LONGEST_BATCH_NS));
    sampler->goal =
        sampler->wanted.single_calls ? iterations : ht_min(ht_max(wanted, needed), ht_min(iterations, HT_MAX_SAMPLES));
    continue_counted(sampler);
}

/* The samples that any point gets come first, since they show whether the batches have the right length. */
static void begin_adaptive(ht_sampler *sampler)
{
    sampler->count = sampler->iterations = 0;
    sampler->total_ns = 0;
    sampler->goal = HT_FIRST_LOOK;
    if (sampler->wanted.single_calls)
        sampler->goal = sampler->wanted.for_tails ? HT_CALLS_FOR_TAILS : HT_FIRST_LOOK_AT_CALLS;
    take(sampler, HT_MIN_FOR_INTERVAL, sampler->wanted.single_calls ? 1 : iterations_in(sampler, sampler->batch_ns));
}

static void continue_warming(ht_sampler *sampler, double batch_ns)
{
    ht_step *step = &sampler->step;
    sampler->warmed += step->iterations;
    step->iteration_ns = fmax(batch_ns / (double)step->iterations, MIN_ITERATION_NS);

    const uint64_t warmup = sampler->wanted.warmup, max_iterations = step->iterations * MAX_GROWTH;
    const uint64_t batch = iterations_in(sampler, sampler->batch_ns);
    const uint64_t min_warmup =
        ht_min(MIN_WARMED, iterations_in(sampler, fmin((double)sampler->wanted.time_ns / 2, HT_LONGEST_BATCH_NS)));
    if (warmup == HT_AUTO && 2 * step->iterations < batch)
        step->iterations = ht_min(max_iterations, batch);
    else if (warmup == HT_AUTO && sampler->warmed < min_warmup)
        step->iterations = min_warmup - sampler->warmed;
    else if (warmup != HT_AUTO && sampler->warmed < warmup)
        step->iterations =
            ht_min(ht_min(max_iterations, iterations_in(sampler, HT_LONGEST_BATCH_NS)), warmup - sampler->warmed);
    else if (is_counted(sampler))
        begin_counted(sampler);
    else
        begin_adaptive(sampler);
}

bool ht_sampler_is_precise(const ht_sampler *sampler)
{
    const ht_estimate estimate = ht_stats_estimate_in_time(sampler->samples, sampler->count);
    return sampler->wanted.precision_ppm > 0 &&
           ht_stats_half_width(&estimate) <= (double)sampler->wanted.precision_ppm / 1e6;
}

/* A delay in the warm-up makes the batches too short for the clock. Then they are sized again. */
static bool resize_short_batches(ht_sampler *sampler)
{
    const uint64_t iterations = sampler->step.iterations;
    if (sampler->wanted.single_calls || sampler->resizes == MAX_RESIZES ||
        iterations_in(sampler, sampler->batch_ns) <= 4 * iterations)
        return false;
    sampler->resizes++;
    begin_adaptive(sampler);
    return true;
}

static void continue_adaptive(ht_sampler *sampler, double sample_cost_ns)
{
    const uint64_t iterations = sampler->step.iterations;
    if (sampler->count < HT_MIN_FOR_INTERVAL) {
        take(sampler, HT_MIN_FOR_INTERVAL - sampler->count, iterations);
        return;
    }
    if (sampler->count == HT_MIN_FOR_INTERVAL && resize_short_batches(sampler))
        return;

    const uint64_t affordable =
        ht_min(ht_to_count(((double)sampler->wanted.time_ns - sampler->spent_ns) / sample_cost_ns),
               HT_MAX_SAMPLES - sampler->count);
    if (sampler->count == sampler->goal || affordable == 0) {
        const bool precise = ht_sampler_is_precise(sampler);
        if (precise || affordable == 0) {
            finish(sampler, precise ? HT_CONVERGED : HT_OUT_OF_TIME);
            return;
        }
        sampler->goal *= 2;
    }
    take(sampler, ht_min(sampler->goal - sampler->count, affordable), iterations);
}

void ht_sampler_record(ht_sampler *sampler, const double *batch_ns, double step_ns)
{
    ht_step *step = &sampler->step;
    if (step->kind == HT_STEP_WARM) {
        continue_warming(sampler, batch_ns[0]);
        return;
    }

    sampler->samples = ht_resize(sampler->samples, sampler->count + step->batches, sizeof *sampler->samples);
    double *fresh = sampler->samples + sampler->count;
    for (size_t i = 0; i < step->batches; i++) {
        fresh[i] = batch_ns[i] / (double)step->iterations;
        sampler->total_ns += batch_ns[i];
    }
    sampler->count += step->batches;
    sampler->iterations += step->batches * step->iterations;
    sampler->spent_ns += step_ns;
    /* A single call's barrier can take far longer than the call, and steps must stay short. */
    const double each_ns =
        sampler->wanted.single_calls ? step_ns / (double)step->batches : ht_stats_estimate(fresh, step->batches).median;
    step->iteration_ns = fmax(each_ns, MIN_ITERATION_NS);

    if (is_counted(sampler))
        continue_counted(sampler);
    else
        continue_adaptive(sampler, fmax(step_ns, 1) / (double)step->batches);
}
