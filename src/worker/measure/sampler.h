/*
 * Decides how many iterations to run, and when to stop. It runs on rank 0 and touches neither a clock nor a runtime:
 * ask it for a step, run that on every rank, and tell it the times.
 */
#ifndef HT_WORKER_MEASURE_SAMPLER_H
#define HT_WORKER_MEASURE_SAMPLER_H

#include "common/plan/plan.h"
#include "common/stats/stats.h"

enum {
    HT_FIRST_LOOK = 32,           /* samples, if the budget allows; the interval is next looked at when they double */
    HT_FIRST_LOOK_AT_CALLS = 128, /* the same for a collective, whose samples are single calls */
    HT_CALLS_FOR_TAILS = 1024,
    HT_BATCHES_IN_BUDGET = 128,
    HT_MIN_COUNTED = 8,    /* samples of a fixed count, where it has that many iterations */
    HT_MAX_COUNTED = 1024, /* and the most, unless its batches would then be too long */
    HT_MAX_SAMPLES = 65536,
    HT_MAX_BATCHES = 1024 /* in one step */
};

/* Ranks hear from each other once in a step, so a step is short unless one iteration is long. */
#define HT_LONGEST_BATCH_NS 1e8

/* How a point is to be sampled. */
typedef struct {
    uint64_t iterations, warmup; /* or HT_AUTO */
    uint64_t time_ns, precision_ppm;
    bool single_calls; /* a batch is one iteration, as a collective's must be */
    bool for_tails;    /* those calls are to give percentiles too, and so more are taken */
} ht_sampling;

typedef enum { HT_STEP_WARM, HT_STEP_TIMED, HT_STEP_DONE } ht_step_kind;

/* Plain data: rank 0 broadcasts it. */
typedef struct {
    ht_step_kind kind;
    bool first;                   /* no sample is held: any earlier ones were thrown away */
    uint64_t batches, iterations; /* iterations in each batch */
    double iteration_ns;          /* the latest estimate; 0 before there is one */
} ht_step;

typedef enum { HT_CONVERGED, HT_COUNTED, HT_OUT_OF_TIME } ht_outcome;

typedef struct {
    ht_sampling wanted;
    double batch_ns; /* the length aimed at */
    ht_step step;    /* what to run next */
    uint64_t warmed, goal, resizes;
    double spent_ns; /* on the timed steps, their barriers included */

    double *samples; /* ns per iteration, in the order taken */
    size_t count;
    uint64_t iterations;
    double total_ns;
    ht_outcome outcome;
} ht_sampler;

/* `clock_ns` is the larger of a clock reading's cost and the clock's resolution. */
void ht_sampler_start(ht_sampler *sampler, const ht_sampling *wanted, double clock_ns);

/* Takes the time of each batch of `sampler->step`, and the time that the whole step took. Sets the next step. */
void ht_sampler_record(ht_sampler *sampler, const double *batch_ns, double step_ns);

/* Whether the samples' interval is within the wanted precision. */
bool ht_sampler_is_precise(const ht_sampler *sampler);

void ht_sampler_free(ht_sampler *sampler);

#endif
