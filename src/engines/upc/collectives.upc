/* Engine upc's collectives. Their regions are the blocks of one array, so thread 0's address stands for all. */
#include <upc_relaxed.h>

#include <upc_collective.h>

#include "engines/upc/runtime.h"
#include "worker/api/one_sided.h"

/* The standard's default: no data moves before all threads have come, and none leaves before all data has arrived. */
#define SYNC (UPC_IN_ALLSYNC | UPC_OUT_ALLSYNC)

/* Where only the root has a buffer, the call takes the root's address. */
static ht_upc_address address_of(const ht_job *job, size_t at, bool on_root)
{
    const ht_upc_state *state = job->state;
    return state->regions[on_root ? job->root : 0] + at;
}

/* clang-format off */
#define LOOP(name, from_root, to_root, call) \
    static void name(ht_job *job, uint64_t iterations) \
    { \
        shared void *send = address_of(job, job->send_at, from_root); \
        shared void *recv = address_of(job, job->recv_at, to_root); \
        while (iterations--) \
            call; \
    }
#define MOVE(name, from_root, to_root) LOOP(loop_##name, from_root, to_root, upc_all_##name(recv, send, job->payload_bytes, SYNC))
#define REDUCE(letter, type) \
    LOOP(reduce_##letter, false, true, \
         upc_all_reduce##letter(recv, send, operator_of(job), job->payload_bytes / sizeof(type) * THREADS, \
                                job->payload_bytes / sizeof(type), NULL, SYNC))

HT_INLINE upc_op_t operator_of(const ht_job *job)
{
    const ht_reduce reduction = job->plan->reduction;
    if (reduction == HT_REDUCE_MIN || reduction == HT_REDUCE_MAX)
        return reduction == HT_REDUCE_MIN ? UPC_MIN : UPC_MAX;
    return reduction == HT_REDUCE_SUM ? UPC_ADD : UPC_MULT;
}

MOVE(broadcast, true, false)
MOVE(scatter, true, false)
MOVE(gather, false, true)
MOVE(gather_all, false, false)
MOVE(exchange, false, false)
REDUCE(C, signed char)
REDUCE(I, int)
REDUCE(L, long)
REDUCE(F, float)
REDUCE(D, double)
/* clang-format on */

static void loop_reduce(ht_job *job, uint64_t iterations)
{
    const ht_type type = job->plan->type;
    if (type == HT_TYPE_INT8)
        reduce_C(job, iterations);
    else if (type == HT_TYPE_INT)
        reduce_I(job, iterations);
    else if (type == HT_TYPE_LONG)
        reduce_L(job, iterations);
    else if (type == HT_TYPE_FLOAT)
        reduce_F(job, iterations);
    else
        reduce_D(job, iterations);
}

static void loop_barrier(ht_job *job, uint64_t iterations)
{
    (void)job;
    while (iterations--)
        upc_barrier;
}

const ht_kernel HT_UPC_COLLECTIVES[] = {
    HT_BLOCKING_ROW(BARRIER, loop_barrier, NULL),      HT_BLOCKING_ROW(BCAST, loop_broadcast, NULL),
    HT_BLOCKING_ROW(SCATTER, loop_scatter, NULL),      HT_BLOCKING_ROW(GATHER, loop_gather, NULL),
    HT_BLOCKING_ROW(ALLGATHER, loop_gather_all, NULL), HT_BLOCKING_ROW(ALLTOALL, loop_exchange, NULL),
    HT_BLOCKING_ROW(REDUCE_SCALAR, loop_reduce, NULL), HT_LAST_ROW,
};
