#include "worker/api/work.h"

#include <math.h>

#include "common/base/random.h"

enum { TRIAL_WORK = 20000, TRIALS = 5 };

/* Each step needs the last, so the time follows the count. Not inlined, so that it is always the same code. */
__attribute__((noinline)) void ht_compute(uint64_t work)
{
    uint64_t value = work;
    while (work--) {
        value = value * HT_GOLDEN + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

uint64_t ht_work_for(const ht_team *team, double time_ns)
{
    double quickest_ns = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint64_t start = team->clock.now_ns();
        ht_compute(TRIAL_WORK);
        quickest_ns = fmin(quickest_ns, (double)(team->clock.now_ns() - start));
    }
    const double step_ns = ht_team_reduce(team, quickest_ns, HT_MAX) / TRIAL_WORK;
    return ht_max(ht_to_count(step_ns > 0 ? time_ns / step_ns : time_ns), 1);
}

void ht_run_overlapped(ht_job *job, uint64_t iterations)
{
    const ht_kernel *kernel = job->kernel;
    if (kernel->overlapped) {
        kernel->overlapped(job, iterations);
        return;
    }
    while (iterations--) {
        kernel->start(job, 1);
        ht_compute(job->work);
        kernel->finish(job, 1);
    }
}

void ht_run_computation(ht_job *job, uint64_t iterations)
{
    while (iterations--)
        ht_compute(job->work);
}
