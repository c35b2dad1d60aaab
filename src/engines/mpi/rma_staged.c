/* Engine rma's loops for --stage, which copy a GPU's buffers through pinned memory. */
#include "engines/mpi/rma_epochs.h"

enum { STAGED = true };

FENCE_LOOPS

HT_LOOP(fence_four_times, fences, 4)

/* With --stage, the two sides of one epoch. A get must wait for the target's copy, which takes a fence of its own. */
HT_INLINE void staged_access(const view *v, ht_op op, ht_sync sync)
{
    if (op == HT_OP_PUT)
        ht_stage_out(v->job);
    else if (sync == HT_SYNC_FENCE)
        fences(v, 1);
    access_peer(v, op, sync, v->window);
    if (op == HT_OP_GET)
        ht_stage_in(v->job);
}

HT_INLINE void staged_await(const view *v, ht_op op, ht_sync sync)
{
    if (op == HT_OP_GET) {
        ht_stage_out(v->job);
        fences(v, sync == HT_SYNC_FENCE);
    }
    await_peer(v, sync);
    if (op == HT_OP_PUT)
        ht_stage_in(v->job);
}

/* The side that has the data says so after its copy. Otherwise the next iteration's first copy would overlap it. */
HT_INLINE void acknowledge(const view *v, bool has_data)
{
    if (has_data)
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm, MPI_STATUS_IGNORE);
}

HT_INLINE void staged_origin(const view *v, ht_op op, ht_sync sync)
{
    staged_access(v, op, sync);
    if (HT_RMA_IS_ACTIVE(sync))
        acknowledge(v, op == HT_OP_GET);
}

HT_INLINE void staged_target(const view *v, ht_op op, ht_sync sync)
{
    staged_await(v, op, sync);
    acknowledge(v, op == HT_OP_PUT);
}

/* The first fence keeps the peer away from pinned memory until this rank's copies are over. */
HT_INLINE void staged_both(const view *v, ht_op op, ht_sync sync)
{
    ht_stage_out(v->job);
    fences(v, sync == HT_SYNC_FENCE);
    both_ways(v, op, sync, v->window);
    ht_stage_in(v->job);
}

HT_INLINE void staged_turn(const view *v, ht_op op, ht_sync sync)
{
    staged_access(v, op, sync);
    if (!HT_RMA_IS_ACTIVE(sync))
        raise_flag(v);
}

HT_INLINE void staged_ping(const view *v, ht_op op, ht_sync sync)
{
    v->flag->turn++;
    staged_turn(v, op, sync);
    staged_await(v, op, sync);
}

HT_INLINE void staged_pong(const view *v, ht_op op, ht_sync sync)
{
    v->flag->turn++;
    staged_await(v, op, sync);
    staged_turn(v, op, sync);
}

/* Both ranks copy only where both know when: under active synchronisation, or by the flag of a put's ping-pong. */
#define ACTIVE_TRANSFERS(X) X(PUT, PSCW) X(PUT, FENCE) X(GET, PSCW) X(GET, FENCE)
#define STAGED_TURNS(X) X(PUT, FLUSH) X(PUT, LOCK) X(PUT, LOCK_ALL) ACTIVE_TRANSFERS(X)

#define STAGED_ONE_WAY_LOOPS(op, sync) LOOP(staged_origin, op, sync) LOOP(staged_target, op, sync)
#define STAGED_TWO_WAY_LOOPS(op, sync) LOOP(staged_both, op, sync)
#define STAGED_TURN_LOOPS(op, sync) LOOP(staged_ping, op, sync) LOOP(staged_pong, op, sync)

TRANSFERS(STAGED_ONE_WAY_LOOPS)
ACTIVE_TRANSFERS(STAGED_TWO_WAY_LOOPS)
STAGED_TURNS(STAGED_TURN_LOOPS)

#define STAGED_ONE_WAY_ROW(pattern, op, sync)                                                                    \
    ROW(pattern, op, sync, staged_origin, HT_RMA_IS_ACTIVE(HT_SYNC_##sync) ? staged_target_##op##_##sync : NULL, \
        HT_OP_##op == HT_OP_GET ? fence_twice : fence_once)
#define STAGED_ONE_WAY_ROWS(op, sync) STAGED_ONE_WAY_ROW(SINGLE, op, sync) STAGED_ONE_WAY_ROW(STREAM, op, sync)
#define STAGED_TWO_WAY_ROWS(op, sync)                                            \
    ROW(EXCHANGE, op, sync, staged_both, staged_both_##op##_##sync, fence_twice) \
    ROW(BISTREAM, op, sync, staged_both, staged_both_##op##_##sync, fence_twice)
#define STAGED_TURN_ROW(op, sync)                                     \
    ROW(ROUND_TRIP, op, sync, staged_ping, staged_pong_##op##_##sync, \
        HT_OP_##op == HT_OP_GET ? fence_four_times : fence_twice)

/* clang-format off */
const ht_kernel HT_RMA_STAGED_KERNELS[] = {
    TRANSFERS(STAGED_ONE_WAY_ROWS)
    ACTIVE_TRANSFERS(STAGED_TWO_WAY_ROWS)
    STAGED_TURNS(STAGED_TURN_ROW)
    {0},
};
/* clang-format on */
