/* The threads of --threads. Each has a job of its own, and a core. The rank's own thread is the first of them. */
#ifndef HT_WORKER_MEASURE_THREADS_H
#define HT_WORKER_MEASURE_THREADS_H

#include "worker/api/engine.h"

typedef struct ht_threads ht_threads;

/* Every rank calls it, with the open job, and all return the same status. A close follows, whatever that is. */
ht_status ht_threads_open(ht_threads **threads, const ht_engine *engine, const ht_job *job, ht_error *error);
void ht_threads_close(ht_threads *threads);

/* Makes each thread's job like this one, with slots that are `stride` bytes past the last's; and calls `then` on it. */
void ht_threads_follow(ht_threads *threads, const ht_job *job, size_t stride, void (*then)(ht_job *thread));

/* Starts all at once, and returns when the last has ended. */
void ht_threads_run(ht_threads *threads, ht_loop *loop, uint64_t iterations);

#endif
