#include "worker/measure/rounds.h"

#include <math.h>

#include "common/stats/stats.h"

/* Long against the messages that lead a visit in, and short enough that a point gets many. */
#define VISIT_NS 4e5

/* Launches that are pooled get their interval from each other, so each needs only a median. */
enum { MIN_POOLED_ROUNDS = 3 };

/* A fixed count is cut into at least 8 samples, and into more while each keeps this many iterations. */
enum { MIN_COUNTED_SAMPLES = 8, ITERATIONS_FOR_A_VISIT = 128 };

/* Tails take this many single iterations, within that many times the point's time. */
enum { MIN_TAILS = 100, MAX_TAILS = 100000, TAILS_BUDGETS = 4 };

static size_t min_visits(const ht_plan *plan)
{
    return plan->pool ? MIN_POOLED_ROUNDS : HT_MIN_FOR_INTERVAL;
}

size_t ht_rounds_of(const ht_plan *plan)
{
    const uint64_t iterations = plan->counts.iterations;
    if (plan->classic.name)
        return 1;
    if (iterations == HT_AUTO)
        return ht_clamp(ht_to_count((double)plan->time_ns / fmax(VISIT_NS, (double)plan->visit_ns)), min_visits(plan),
                        HT_MAX_ROUNDS);
    return ht_clamp(iterations / ITERATIONS_FOR_A_VISIT, ht_min(iterations, MIN_COUNTED_SAMPLES),
                    HT_VISITS_BETWEEN_LOOKS);
}

size_t ht_rounds_visits(const ht_plan *plan, double iteration_ns)
{
    const size_t rounds = ht_rounds_of(plan);
    const double visit_ns = (double)(ht_settling_iterations(iteration_ns) + 1) * iteration_ns;
    if (plan->counts.iterations != HT_AUTO)
        return rounds;
    return ht_min(ht_max(ht_to_count((double)plan->time_ns / visit_ns), min_visits(plan)), rounds);
}

bool ht_rounds_include(size_t round, size_t rounds, size_t visits)
{
    return round == 0 || round * (visits - 1) / (rounds - 1) > (round - 1) * (visits - 1) / (rounds - 1);
}

ht_sampling ht_rounds_sampling(const ht_plan *plan, uint64_t bytes, size_t visit, double iteration_ns)
{
    const ht_counts counts = ht_plan_counts(plan, bytes);
    const size_t rounds = ht_rounds_of(plan);
    ht_sampling sampling = {counts.iterations,
                            counts.warmup,
                            VISIT_NS,
                            .min_batches = 1,
                            .single_calls =
                                (ht_plan_pattern(plan)->collective && !plan->in_a_row) || plan->classic.barrier_each,
                            .iteration_ns = iteration_ns};
    if (counts.iterations != HT_AUTO) {
        sampling.iterations = counts.iterations / rounds + (visit < counts.iterations % rounds);
        sampling.min_batches = rounds == 1 ? MIN_COUNTED_SAMPLES : 1;
        if (plan->classic.threads[0] > 1) /* which start and end together, in as few batches as can be */
            sampling.time_ns = HT_LONGEST_BATCH_NS * HT_MAX_BATCHES;
        return sampling;
    }
    /* The warm-up is one batch more. */
    sampling.time_ns = (double)plan->time_ns / (double)rounds * HT_BATCHES_IN_VISIT / (HT_BATCHES_IN_VISIT + 1);
    sampling.time_ns *= sampling.single_calls && plan->tails ? TAILS_BUDGETS : 1;
    sampling.min_batches = rounds == 1 ? HT_MIN_FOR_INTERVAL : 1;
    return sampling;
}

uint64_t ht_rounds_tails(const ht_plan *plan, const ht_sampling *sampling, size_t visits, double iteration_ns)
{
    if (sampling->iterations != HT_AUTO)
        return sampling->iterations;
    const uint64_t affordable = ht_to_count(TAILS_BUDGETS * (double)plan->time_ns / iteration_ns);
    return ht_divide_up(ht_clamp(affordable, MIN_TAILS, MAX_TAILS), visits);
}
