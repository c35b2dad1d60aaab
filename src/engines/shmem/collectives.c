/* Engine shmem's collectives: those on an active set, which OpenSHMEM 1.5 deprecates but still has. */
#include "common/plan/collective.h"
#include "engines/shmem/runtime.h"
#include "worker/api/one_sided.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

_Static_assert((SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1) * sizeof(double) <= HT_MIN_WORK_BYTES, "pWrk would be too small");

static void bind_to(ht_job *job, ht_loop *loop)
{
    ht_shmem_state *state = job->state;
    state->collective = (ht_shmem_arguments){
        .loop = loop,
        .send = ht_send_buffer(job),
        .recv = ht_recv_buffer(job),
        .work = job->base + job->region_bytes - ht_collective_work_bytes(job->plan, job->payload_bytes),
        .count = job->payload_bytes / ht_plan_element_bytes(job->plan),
        .root = job->root,
        .ranks = job->team->size,
    };
}

static void run_bound(ht_job *job, uint64_t iterations)
{
    ((const ht_shmem_state *)job->state)->collective.loop(job, iterations);
}

/* clang-format off */
#define ALL_PES 0, 0, v->ranks
#define LOOP(name, ...) \
    static void name(ht_job *job, uint64_t iterations) \
    { \
        const ht_shmem_arguments *v = &((const ht_shmem_state *)job->state)->collective; \
        while (iterations--) \
            shmem_##name(v->recv, v->send, __VA_ARGS__, ht_shmem_psync); \
    }

/* These calls count in words of 32 or of 64 bits. */
#define MOVE(name, ...) \
    LOOP(name##32, v->count, __VA_ARGS__) \
    LOOP(name##64, v->count, __VA_ARGS__) \
    static void bind_##name(ht_job *job) \
    { \
        bind_to(job, ht_plan_element_bytes(job->plan) == 4 ? name##32 : name##64); \
    }

#define REDUCE(type, op) LOOP(type##_##op##_to_all, (int)v->count, ALL_PES, v->work)
#define REDUCTIONS(type) REDUCE(type, sum) REDUCE(type, prod) REDUCE(type, min) REDUCE(type, max)
#define REDUCTIONS_OF(type) \
    {[HT_REDUCE_SUM] = type##_sum_to_all, [HT_REDUCE_PROD] = type##_prod_to_all, \
     [HT_REDUCE_MIN] = type##_min_to_all, [HT_REDUCE_MAX] = type##_max_to_all}

MOVE(broadcast, v->root, ALL_PES)
MOVE(fcollect, ALL_PES)
MOVE(collect, ALL_PES)
MOVE(alltoall, ALL_PES)
REDUCTIONS(int)
REDUCTIONS(long)
REDUCTIONS(float)
REDUCTIONS(double)
/* clang-format on */

static void bind_reduction(ht_job *job)
{
    static ht_loop *const LOOPS[][HT_REDUCE_MAX + 1] = {[HT_TYPE_INT] = REDUCTIONS_OF(int),
                                                        [HT_TYPE_LONG] = REDUCTIONS_OF(long),
                                                        [HT_TYPE_FLOAT] = REDUCTIONS_OF(float),
                                                        [HT_TYPE_DOUBLE] = REDUCTIONS_OF(double)};
    bind_to(job, LOOPS[job->plan->type][job->plan->reduction]);
}

static void barrier(ht_job *job, uint64_t iterations)
{
    (void)job;
    while (iterations--)
        shmem_barrier_all();
}

const ht_kernel HT_SHMEM_COLLECTIVES[] = {
    HT_BLOCKING_ROW(BARRIER, barrier, NULL),
    HT_BLOCKING_ROW(BCAST, run_bound, bind_broadcast),
    HT_BLOCKING_ROW(ALLGATHER, run_bound, bind_fcollect),
    HT_BLOCKING_ROW(ALLGATHERV, run_bound, bind_collect),
    HT_BLOCKING_ROW(ALLTOALL, run_bound, bind_alltoall),
    HT_BLOCKING_ROW(ALLREDUCE, run_bound, bind_reduction),
    HT_LAST_ROW,
};
