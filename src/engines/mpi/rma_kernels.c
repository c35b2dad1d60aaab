/* Engine rma's loops: each is written once, and compiled for every operation and synchronisation. */
#include "engines/mpi/rma_epochs.h"
#include "worker/api/work.h"

enum { STAGED = false };

FENCE_LOOPS

/* With several targets, MPICH 4.0's MPI_Win_flush_all at times returns before one of them is done. 5.0's does not. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION / 10000000 == 4
#define FLUSH_ALL_WAITS false
#else
#define FLUSH_ALL_WAITS true
#endif

/* MPI_Win_complete is local, so the target replies when its MPI_Win_wait has returned. */
HT_INLINE void one_way(const view *v, ht_op op, ht_sync sync, int window)
{
    access_peer(v, op, sync, window);
    if (sync == HT_SYNC_PSCW && IS_WRITE_ONLY(op))
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm, MPI_STATUS_IGNORE);
}

HT_INLINE void active_target(const view *v, ht_op op, ht_sync sync)
{
    await_peer(v, sync);
    if (sync == HT_SYNC_PSCW && IS_WRITE_ONLY(op))
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm);
}

HT_INLINE void single(const view *v, ht_op op, ht_sync sync)
{
    one_way(v, op, sync, 1);
}

HT_INLINE void stream(const view *v, ht_op op, ht_sync sync)
{
    one_way(in_memory(v), op, sync, v->window);
}

HT_INLINE void bistream(const view *v, ht_op op, ht_sync sync)
{
    both_ways(in_memory(v), op, sync, v->window);
}

HT_INLINE void exchange(const view *v, ht_op op, ht_sync sync)
{
    both_ways(v, op, sync, 1);
    if (!HT_RMA_IS_ACTIVE(sync)) {
        v->flag->turn++;
        raise_flag(v);
        await_flag(v);
    }
}

HT_INLINE void access_and_tell(const view *v, ht_op op, ht_sync sync)
{
    access_peer(v, op, sync, 1);
    if (!HT_RMA_IS_ACTIVE(sync))
        raise_flag(v);
}

HT_INLINE void ping(const view *v, ht_op op, ht_sync sync)
{
    v->flag->turn++;
    access_and_tell(v, op, sync);
    await_peer(v, sync);
}

HT_INLINE void pong(const view *v, ht_op op, ht_sync sync)
{
    v->flag->turn++;
    await_peer(v, sync);
    access_and_tell(v, op, sync);
}

/* One operation in two halves, for `overlap`. */
HT_INLINE void half_of(const view *v, ht_op op, bool first_half)
{
    if (first_half)
        issue(v, op, 0);
    else
        MPI_Win_flush(v->peer, v->win);
}

HT_OVERLAPPED_LOOP(put, half_of, HT_OP_PUT)
HT_OVERLAPPED_LOOP(get, half_of, HT_OP_GET)

/* The message is one element or all of them, so the calls are the same for both. */
HT_INLINE void move_with(const view *v, ht_op op, int peer, size_t at, bool by_element, bool concurrent)
{
    (void)by_element, (void)concurrent;
    const MPI_Aint base = v->bases[peer] + (MPI_Aint)at;
    if (op == HT_OP_PUT)
        MPI_Put(v->send + at, v->count, v->type, peer, base + v->recv_at, v->count, v->type, v->win);
    else
        MPI_Get(v->recv + at, v->count, v->type, peer, base + v->send_at, v->count, v->type, v->win);
}

HT_INLINE void complete_with(const view *v, ht_op op, int peer, bool concurrent)
{
    (void)op;
    if (!concurrent)
        MPI_Win_flush(peer, v->win);
    else if (FLUSH_ALL_WAITS)
        MPI_Win_flush_all(v->win);
    else
        for (int i = 0; i < v->all.count; i++)
            MPI_Win_flush(v->all.peers[i], v->win);
}

HT_ALLTOALL_LOOPS

#define KNOWN_TO_ARRIVE(X) X(PUT, FLUSH) REMOTE_SYNCS(X, PUT) ALL_SYNCS(X, GET)
#define ATOMICS(X) \
    ALL_SYNCS(X, ACCUMULATE) ALL_SYNCS(X, GET_ACCUMULATE) ALL_SYNCS(X, FETCH_ADD) ALL_SYNCS(X, COMPARE_SWAP)

#define SINGLE_LOOPS(op, sync) LOOP(single, op, sync) LOOP(active_target, op, sync)
#define STREAM_LOOPS(op, sync) LOOP(stream, op, sync) LOOP(bistream, op, sync)
#define TURN_LOOPS(op, sync) LOOP(ping, op, sync) LOOP(pong, op, sync) LOOP(exchange, op, sync)

TRANSFERS(SINGLE_LOOPS)
ATOMICS(SINGLE_LOOPS)
TRANSFERS(STREAM_LOOPS)
KNOWN_TO_ARRIVE(TURN_LOOPS)

#define TARGET_IF_ACTIVE(op, sync) HT_RMA_IS_ACTIVE(HT_SYNC_##sync) ? active_target_##op##_##sync : NULL

#define SINGLE_ROW(op, sync) ROW(SINGLE, op, sync, single, TARGET_IF_ACTIVE(op, sync), fence_once)
#define STREAM_ROW(op, sync) ROW(STREAM, op, sync, stream, TARGET_IF_ACTIVE(op, sync), fence_once)
#define BISTREAM_ROW(op, sync) ROW(BISTREAM, op, sync, bistream, bistream_##op##_##sync, fence_once)
#define EXCHANGE_ROW(op, sync) ROW(EXCHANGE, op, sync, exchange, exchange_##op##_##sync, fence_once)
#define ROUND_TRIP_ROW(op, sync) ROW(ROUND_TRIP, op, sync, ping, pong_##op##_##sync, fence_twice)

/* clang-format off */
const ht_kernel HT_RMA_KERNELS[] = {
    TRANSFERS(SINGLE_ROW)
    ATOMICS(SINGLE_ROW)
    TRANSFERS(STREAM_ROW)
    TRANSFERS(BISTREAM_ROW)
    KNOWN_TO_ARRIVE(EXCHANGE_ROW)
    KNOWN_TO_ARRIVE(ROUND_TRIP_ROW)
    HT_ALLTOALL_ROWS(HT_SYNC_FLUSH),
    {HT_PATTERN_OVERLAP, HT_OP_PUT, single_PUT_FLUSH, NULL, HT_SYNC_FLUSH, HT_HALVES(put)},
    {HT_PATTERN_OVERLAP, HT_OP_GET, single_GET_FLUSH, NULL, HT_SYNC_FLUSH, HT_HALVES(get)},
    {0},
};
/* clang-format on */
