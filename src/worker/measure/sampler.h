/*
 * Decides how many iterations one visit runs. It runs on rank 0 and touches neither a clock nor a runtime: ask it for a
 * step, run that on every rank, and tell it the times.
 */
#ifndef HT_WORKER_MEASURE_SAMPLER_H
#define HT_WORKER_MEASURE_SAMPLER_H

#include "common/plan/plan.h"

enum {
    HT_BATCHES_IN_VISIT = 5, /* where time allows, so that an interrupt does not decide its median */
    HT_MAX_COUNTED = 1024,   /* batches of a fixed count, unless they would then be too long */
    HT_MAX_SAMPLES = 65536,
    HT_MAX_BATCHES = 1024, /* in one step */
    HT_MAX_LATE = 256      /* starts in a row, after which a visit is given up */
};

/* Ranks hear from each other once in a step, so a step is short unless one iteration is long. */
#define HT_LONGEST_BATCH_NS 1e8

/* How a visit is to be sampled. */
typedef struct {
    uint64_t iterations, warmup; /* or HT_AUTO */
    double time_ns;              /* to sample for; with a fixed count, it only sizes the batches */
    uint64_t min_batches;
    bool single_calls;   /* a batch is one iteration, as a collective's must be */
    double iteration_ns; /* as the visit before found it; 0 in the first. `warmup` is then only a limit */
} ht_sampling;

typedef enum { HT_STEP_WARM, HT_STEP_TIMED, HT_STEP_DONE } ht_step_kind;

/* Plain data: rank 0 broadcasts it. */
typedef struct {
    ht_step_kind kind;
    bool first;                   /* no sample is held: any earlier ones were thrown away */
    uint64_t batches, iterations; /* iterations in each batch */
    double iteration_ns;          /* the latest estimate, with a single call's wait for its start; 0 before one */
    double median_ns;             /* of the samples, when done; NaN if there are none */
} ht_step;

typedef struct {
    ht_sampling wanted;
    double batch_ns; /* the length aimed at */
    ht_step step;    /* what to run next */
    uint64_t warmed, goal, resizes, late_in_a_row;
    double spent_ns; /* on the timed steps, their barriers included */

    double *samples; /* ns per iteration, in the order taken */
    size_t count;
    uint64_t iterations, late;
    double total_ns;
} ht_sampler;

/* The fewest untimed iterations, of this length, that buffers need which other sizes have pushed out of the caches. */
uint64_t ht_settling_iterations(double iteration_ns);

/* `clock_ns` is the larger of a clock reading's cost and the clock's resolution. */
void ht_sampler_start(ht_sampler *sampler, const ht_sampling *wanted, double clock_ns);

/*
 * Takes the time of each batch of `sampler->step`, which is INFINITY for one that started late, and the time that the
 * whole step took. Sets the next step.
 */
void ht_sampler_record(ht_sampler *sampler, const double *batch_ns, double step_ns);

void ht_sampler_free(ht_sampler *sampler);

#endif
