#include "worker/measure/sampler.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/stats/stats.h"

/* Buffers of a few MiB take about five passes to settle in the caches, and the first are a fifth slower or more. */
enum { SETTLING_PASSES = 5 };
#define MAX_SETTLING_NS 2e7

enum { CLOCK_SHARE = 1000, MAX_GROWTH = 16, MAX_RESIZES = 3 };

/* Well under a scheduler's time slice, so that most batches miss another process's turn. */
#define SHORT_BATCH_NS 2.5e5

/* No iteration is quicker. It keeps counts finite where a clock does not move. */
#define MIN_ITERATION_NS 0.25

uint64_t ht_settling_iterations(double iteration_ns)
{
    if (iteration_ns > HT_LONGEST_BATCH_NS)
        return 0;
    return ht_clamp(ht_to_count(MAX_SETTLING_NS / iteration_ns), 1, SETTLING_PASSES);
}

static bool is_counted(const ht_sampler *sampler)
{
    return sampler->wanted.iterations != HT_AUTO;
}

static uint64_t iterations_in(const ht_sampler *sampler, double time_ns)
{
    return ht_max(ht_to_count(time_ns / sampler->step.iteration_ns), 1);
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

static void finish(ht_sampler *sampler)
{
    sampler->step.kind = HT_STEP_DONE;
    sampler->step.median_ns = sampler->count ? ht_stats_estimate(sampler->samples, sampler->count).median : NAN;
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
        finish(sampler);
}

static void begin_counted(ht_sampler *sampler)
{
    const uint64_t iterations = sampler->wanted.iterations;
    const uint64_t wanted =
        ht_clamp(iterations / iterations_in(sampler, sampler->batch_ns), sampler->wanted.min_batches, HT_MAX_COUNTED);
    const uint64_t needed = ht_divide_up(iterations, iterations_in(sampler, HT_LONGEST_BATCH_NS));
    sampler->goal =
        sampler->wanted.single_calls ? iterations : ht_min(ht_max(wanted, needed), ht_min(iterations, HT_MAX_SAMPLES));
    continue_counted(sampler);
}

/* A few batches come first, since they show whether they have the right length, and what one costs. */
static void begin_timed(ht_sampler *sampler)
{
    const uint64_t iterations = sampler->wanted.single_calls ? 1 : iterations_in(sampler, sampler->batch_ns);
    const uint64_t affordable = iterations_in(sampler, sampler->wanted.time_ns) / iterations;
    sampler->count = sampler->iterations = 0;
    sampler->total_ns = sampler->spent_ns = 0;
    take(sampler, ht_clamp(affordable, 1, HT_BATCHES_IN_VISIT), iterations);
}

static void begin_sampling(ht_sampler *sampler)
{
    if (is_counted(sampler))
        begin_counted(sampler);
    else
        begin_timed(sampler);
}

/* A later visit knows how long an iteration takes, so it warms up in one step. */
static void begin_again(ht_sampler *sampler)
{
    const uint64_t settling = ht_settling_iterations(sampler->step.iteration_ns);
    const uint64_t enough = ht_max(settling, iterations_in(sampler, sampler->batch_ns));
    sampler->step.iterations = ht_clamp(sampler->wanted.warmup, 1, enough);
    if (settling == 0)
        begin_sampling(sampler);
}

void ht_sampler_start(ht_sampler *sampler, const ht_sampling *wanted, double clock_ns)
{
    const double share_ns = fmin(wanted->time_ns / HT_BATCHES_IN_VISIT, SHORT_BATCH_NS);
    const double batch_ns = fmax(fmax(share_ns, wanted->time_ns / HT_MAX_BATCHES), CLOCK_SHARE * clock_ns);
    *sampler = (ht_sampler){
        .wanted = *wanted,
        .batch_ns = fmin(batch_ns, HT_LONGEST_BATCH_NS),
        .step = {.kind = HT_STEP_WARM, .batches = 1, .iterations = 1, .iteration_ns = wanted->iteration_ns},
    };
    if (wanted->iteration_ns > 0)
        begin_again(sampler);
}

void ht_sampler_free(ht_sampler *sampler)
{
    free(sampler->samples);
    sampler->samples = NULL;
}

static void continue_warming(ht_sampler *sampler, double batch_ns)
{
    ht_step *step = &sampler->step;
    sampler->warmed += step->iterations;
    step->iteration_ns = fmax(batch_ns / (double)step->iterations, MIN_ITERATION_NS);

    const uint64_t warmup = sampler->wanted.warmup, max_iterations = step->iterations * MAX_GROWTH;
    const uint64_t batch = iterations_in(sampler, sampler->batch_ns);
    const uint64_t settling = ht_settling_iterations(step->iteration_ns);
    if (warmup == HT_AUTO && 2 * step->iterations < batch)
        step->iterations = ht_min(max_iterations, batch);
    else if (warmup == HT_AUTO && sampler->warmed < settling)
        step->iterations = settling - sampler->warmed;
    else if (warmup != HT_AUTO && sampler->warmed < warmup)
        step->iterations =
            ht_min(ht_min(max_iterations, iterations_in(sampler, HT_LONGEST_BATCH_NS)), warmup - sampler->warmed);
    else
        begin_sampling(sampler);
}

/* A delay in the warm-up makes the batches too short for the clock. Then they are sized again. */
static bool resize_short_batches(ht_sampler *sampler)
{
    if (sampler->wanted.single_calls || sampler->resizes == MAX_RESIZES ||
        iterations_in(sampler, sampler->batch_ns) <= 4 * sampler->step.iterations)
        return false;
    sampler->resizes++;
    begin_timed(sampler);
    return true;
}

static void continue_timed(ht_sampler *sampler, double batch_cost_ns)
{
    if (sampler->step.first && resize_short_batches(sampler))
        return;
    const uint64_t affordable = ht_to_count((sampler->wanted.time_ns - sampler->spent_ns) / batch_cost_ns);
    const uint64_t goal = ht_clamp(ht_add(sampler->count, affordable), sampler->wanted.min_batches, HT_MAX_SAMPLES);
    if (goal > sampler->count)
        take(sampler, goal - sampler->count, sampler->step.iterations);
    else
        finish(sampler);
}

static void add_samples(ht_sampler *sampler, const double *batch_ns)
{
    const ht_step *step = &sampler->step;
    sampler->samples = ht_resize(sampler->samples, sampler->count + step->batches, sizeof *sampler->samples);
    for (size_t i = 0; i < step->batches; i++) {
        if (isinf(batch_ns[i])) {
            sampler->late++;
            sampler->late_in_a_row++;
            continue;
        }
        sampler->late_in_a_row = 0;
        sampler->samples[sampler->count++] = batch_ns[i] / (double)step->iterations;
        sampler->iterations += step->iterations;
        sampler->total_ns += batch_ns[i];
    }
}

void ht_sampler_record(ht_sampler *sampler, const double *batch_ns, double step_ns)
{
    ht_step *step = &sampler->step;
    if (step->kind == HT_STEP_WARM) {
        if (sampler->wanted.iteration_ns > 0)
            begin_sampling(sampler);
        else
            continue_warming(sampler, batch_ns[0]);
        return;
    }

    add_samples(sampler, batch_ns);
    sampler->spent_ns += step_ns;
    /* A single call's wait for its start can take far longer than the call, and steps must stay short. */
    const double batch_cost_ns = fmax(step_ns, 1) / (double)step->batches;
    const double each_ns = sampler->wanted.single_calls
                               ? batch_cost_ns
                               : ht_stats_estimate(batch_ns, step->batches).median / (double)step->iterations;
    step->iteration_ns = fmax(each_ns, MIN_ITERATION_NS);

    if (sampler->late_in_a_row >= HT_MAX_LATE)
        finish(sampler);
    else if (is_counted(sampler))
        continue_counted(sampler);
    else
        continue_timed(sampler, batch_cost_ns);
}
