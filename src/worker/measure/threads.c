#include "worker/measure/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/environment/machine.h"

/* A thread that sleeps takes microseconds to wake, so they spin. They yield after so many polls, for shared cores. */
enum { POLLS_BEFORE_YIELDING = 1000, APART_BYTES = 128 };

typedef struct {
    ht_job job;
    ht_threads *all;
    pthread_t id;
    int core; /* or -1 */
} thread;

struct ht_threads {
    const ht_engine *engine;
    thread *each;
    size_t count, opened, started; /* the first is never started */
    ht_cpus cpus;                  /* the rank's */

    ht_loop *loop; /* NULL: they are to end */
    uint64_t iterations;
    atomic_size_t batches;
    char apart[APART_BYTES];
    atomic_size_t ended;
};

static void await(const atomic_size_t *counter, size_t wanted)
{
    for (int polls = 0; atomic_load_explicit(counter, memory_order_acquire) != wanted;)
        if (polls == POLLS_BEFORE_YIELDING)
            sched_yield();
        else
            polls++;
}

static void bind_to_core(const thread *self)
{
    if (self->core >= 0)
        ht_cpus_bind_to_cores(&self->all->cpus, self->core, 1);
}

static void *serve(void *argument)
{
    thread *self = argument;
    ht_threads *all = self->all;
    bind_to_core(self);
    for (size_t batch = 1; await(&all->batches, batch), all->loop; batch++) {
        all->loop(&self->job, all->iterations);
        atomic_fetch_add_explicit(&all->ended, 1, memory_order_release);
    }
    return NULL;
}

static void release(ht_threads *self, ht_loop *loop, uint64_t iterations)
{
    self->loop = loop;
    self->iterations = iterations;
    atomic_store_explicit(&self->ended, 0, memory_order_relaxed);
    atomic_fetch_add_explicit(&self->batches, 1, memory_order_release);
}

void ht_threads_run(ht_threads *threads, ht_loop *loop, uint64_t iterations)
{
    release(threads, loop, iterations);
    loop(&threads->each->job, iterations);
    await(&threads->ended, threads->started);
}

/* Signals stay with the rank's own thread, where the watchdog is. */
static ht_status start(ht_threads *self, ht_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int cause = 0;
    while (!cause && self->started + 1 < self->count) {
        thread *next = &self->each[self->started + 1];
        cause = pthread_create(&next->id, NULL, serve, next);
        self->started += !cause;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    bind_to_core(self->each);
    return cause ? ht_fail(error, HT_FAILED, "cannot start %zu threads: %s", self->count, strerror(cause)) : HT_OK;
}

ht_status ht_threads_open(ht_threads **threads, const ht_engine *engine, const ht_job *job, ht_error *error)
{
    ht_threads *self = *threads = ht_new(1, sizeof *self);
    self->engine = engine;
    const int *turns = job->plan->classic.threads, rank = job->team->rank;
    self->count = !turns[0] ? job->plan->threads : rank < 2 ? (size_t)turns[rank] : 1;
    self->each = ht_new(self->count, sizeof *self->each);
    self->cpus = ht_cpus_allowed();
    /* Where ranks must share their cores, partners start on different ones. A lone thread stays where its rank is. */
    const bool binds = !turns[0] && self->count > 1;
    for (size_t i = 0; i < self->count; i++)
        self->each[i] = (thread){*job, self, .core = binds ? (int)i + rank % (int)self->count : -1};
    ht_status status = HT_OK;
    if (job->team->simulated)
        return ht_fail(error, HT_USAGE, "a simulated job has no threads");
    while (!status && !turns[0] && engine->open_thread && self->opened < self->count)
        status = ht_team_agree(job->team, engine->open_thread(&self->each[self->opened++].job, error), error);
    return status ? status : ht_team_agree(job->team, start(self, error), error);
}

void ht_threads_close(ht_threads *threads)
{
    release(threads, NULL, 0);
    for (size_t i = 1; i <= threads->started; i++)
        pthread_join(threads->each[i].id, NULL);
    ht_cpus_bind_to_cores(&threads->cpus, 0, HT_MAX_CPUS);
    for (size_t i = 0; i < threads->opened; i++)
        threads->engine->close_thread(&threads->each[i].job);
    free(threads->each);
    free(threads);
}

void ht_threads_follow(ht_threads *threads, const ht_job *job, size_t stride, void (*then)(ht_job *thread))
{
    for (size_t i = 0; i < threads->count; i++) {
        ht_job *own = &threads->each[i].job;
        const ht_job before = *own;
        *own = *job;
        own->team = before.team;
        own->state = before.state;
        own->thread = (int)i;
        own->send_at += i * stride;
        own->recv_at += i * stride;
        if (then)
            then(own);
    }
}
