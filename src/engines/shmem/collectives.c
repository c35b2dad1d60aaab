/* Engine shmem's collectives: those on an active set, which OpenSHMEM 1.5 deprecates but still has. */
#include "common/plan/collective.h"
#include "engines/shmem/runtime.h"
#include "worker/api/one_sided.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

_Static_assert((SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1) * sizeof(double) <= HT_MIN_WORK_BYTES, "pWrk would be too small");

/* One serves every call, since a barrier comes between any two. */
static long psync[SHMEM_SYNC_SIZE];

static void clear_psync(ht_job *job)
{
    (void)job;
    for (size_t i = 0; i < HT_COUNT(psync); i++)
        psync[i] = SHMEM_SYNC_VALUE;
    shmem_barrier_all();
}

/* clang-format off */
#define ALL_PES 0, 0, job->team->size
#define REPEAT(call) while (iterations--) call

/* These calls count in words of 32 or of 64 bits. */
#define MOVE(name, ...) \
    static void name(ht_job *job, uint64_t iterations) \
    { \
        void *const send = ht_send_buffer(job), *const recv = ht_recv_buffer(job); \
        if (HT_TYPES[job->plan->type].bytes == 4) \
            REPEAT(shmem_##name##32(recv, send, job->payload_bytes / 4, __VA_ARGS__, psync)); \
        else \
            REPEAT(shmem_##name##64(recv, send, job->payload_bytes / 8, __VA_ARGS__, psync)); \
    }

#define REDUCE(type, op) \
    static void type##_##op(ht_job *job, uint64_t iterations) \
    { \
        void *const send = ht_send_buffer(job), *const recv = ht_recv_buffer(job), *const work = job->base + work_at; \
        REPEAT(shmem_##type##_##op##_to_all(recv, send, (int)(job->payload_bytes / sizeof(type)), ALL_PES, work, psync)); \
    }
#define REDUCTIONS(type) REDUCE(type, sum) REDUCE(type, prod) REDUCE(type, min) REDUCE(type, max)
#define REDUCTIONS_OF(type) \
    {[HT_REDUCE_SUM] = type##_sum, [HT_REDUCE_PROD] = type##_prod, [HT_REDUCE_MIN] = type##_min, [HT_REDUCE_MAX] = type##_max}

static size_t work_at;

MOVE(broadcast, job->root, ALL_PES)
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
    work_at = job->region_bytes - ht_collective_work_bytes(job->plan, job->payload_bytes);
    clear_psync(job);
}

static void reduce(ht_job *job, uint64_t iterations)
{
    static ht_loop *const LOOPS[][HT_REDUCE_MAX + 1] = {[HT_TYPE_INT] = REDUCTIONS_OF(int),
                                                        [HT_TYPE_LONG] = REDUCTIONS_OF(long),
                                                        [HT_TYPE_FLOAT] = REDUCTIONS_OF(float),
                                                        [HT_TYPE_DOUBLE] = REDUCTIONS_OF(double)};
    LOOPS[job->plan->type][job->plan->reduction](job, iterations);
}

static void barrier(ht_job *job, uint64_t iterations)
{
    (void)job;
    REPEAT(shmem_barrier_all());
}

const ht_kernel HT_SHMEM_COLLECTIVES[] = {
    HT_BLOCKING_ROW(BARRIER, barrier, NULL),
    HT_BLOCKING_ROW(BCAST, broadcast, clear_psync),
    HT_BLOCKING_ROW(ALLGATHER, fcollect, clear_psync),
    HT_BLOCKING_ROW(ALLGATHERV, collect, clear_psync),
    HT_BLOCKING_ROW(ALLTOALL, alltoall, clear_psync),
    HT_BLOCKING_ROW(ALLREDUCE, reduce, bind_reduction),
    HT_LAST_ROW,
};
