/* The computation that `overlap` puts inside an operation. */
#ifndef HT_WORKER_API_WORK_H
#define HT_WORKER_API_WORK_H

#include "worker/api/engine.h"

/* Counted work, in registers: it neither reads a clock nor touches memory. */
void ht_compute(uint64_t work);

/* Every rank calls it. The work that takes the slowest of them about `time_ns`. */
uint64_t ht_work_for(const ht_team *team, double time_ns);

/* For a kernel that has `start` and `finish`: they, with the job's work between them; and that work alone. */
ht_loop ht_run_overlapped, ht_run_computation;

/*
 * As HT_LOOP, for an iteration in two halves: `half(&view, op, true)` starts it, and with `false` finishes it. Defines
 * start_NAME, finish_NAME and overlapped_NAME, which HT_HALVES puts into a kernel's row.
 */
#define HT_OVERLAPPED_LOOP(name, half, op)                          \
    HT_LOOP(start_##name, half, op, true)                           \
    HT_LOOP(finish_##name, half, op, false)                         \
    static void overlapped_##name(ht_job *job, uint64_t iterations) \
    {                                                               \
        const view v = view_of(job);                                \
        const uint64_t work = job->work;                            \
        while (iterations--) {                                      \
            half(&v, op, true);                                     \
            ht_compute(work);                                       \
            half(&v, op, false);                                    \
        }                                                           \
    }
#define HT_HALVES(name) .start = start_##name, .finish = finish_##name, .overlapped = overlapped_##name

#endif
