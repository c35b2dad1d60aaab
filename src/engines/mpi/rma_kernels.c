/* Engine rma's loops: each is written once, and compiled for every operation and synchronisation. */
#include "engines/mpi/rma.h"
#include "measure/one_sided.h"
#include "measure/work.h"

enum { TAG_ARRIVED, TAG_NEVER_SENT, POLLS_BETWEEN_CALLS = 32 };

/* With several targets, MPICH 4.0's MPI_Win_flush_all at times returns before one of them is done. 5.0's does not. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION / 10000000 == 4
#define FLUSH_ALL_WAITS false
#else
#define FLUSH_ALL_WAITS true
#endif

typedef struct {
    char *send, *recv;
    MPI_Aint peer_send, peer_recv;
    size_t stride;
    int count, peer, window;
    MPI_Datatype type;
    MPI_Win win;
    MPI_Group peer_group;
    const uint64_t *comparand;
    ht_rma_flag *flag;
    ht_visits visits;
    const MPI_Aint *bases;
    MPI_Aint send_at, recv_at;
    const ht_job *job;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    ht_rma_state *state = job->state;
    const MPI_Aint base = job->role == HT_ROLE_IDLE ? 0 : state->bases[job->peer];
    return (view){
        .send = ht_send_buffer(job),
        .recv = ht_recv_buffer(job),
        .peer_send = base + (MPI_Aint)job->send_at,
        .peer_recv = base + (MPI_Aint)job->recv_at,
        .stride = job->stride,
        .count = state->message.count,
        .peer = job->peer,
        .window = job->window,
        .type = state->message.type,
        .win = state->win,
        .peer_group = state->peer_group,
        .comparand = &job->comparand,
        .flag = &state->flag,
        .visits = ht_visits_of(job),
        .bases = state->bases,
        .send_at = (MPI_Aint)job->send_at,
        .recv_at = (MPI_Aint)job->recv_at,
        .job = job,
    };
}

/* Nothing comes back from these, so local completion says nothing of their arrival. */
#define IS_WRITE_ONLY(op) ((op) == HT_OP_PUT || (op) == HT_OP_ACCUMULATE)

/*
 * A put has more arguments than there are registers that outlive a call. Where a loop has counters too, compilers move
 * them all about at every call. From memory that they cannot see into, each argument is one load.
 */
HT_INLINE const view *in_memory(const view *v)
{
    __asm__("" : "+r"(v));
    return v;
}

/* Starts one operation on the slot that is `at` bytes past the first. */
HT_INLINE void issue(const view *v, ht_op op, size_t at)
{
    const MPI_Aint to = v->peer_recv + (MPI_Aint)at, from = v->peer_send + (MPI_Aint)at;
    if (op == HT_OP_PUT)
        MPI_Put(v->send + at, v->count, v->type, v->peer, to, v->count, v->type, v->win);
    else if (op == HT_OP_GET)
        MPI_Get(v->recv + at, v->count, v->type, v->peer, from, v->count, v->type, v->win);
    else if (op == HT_OP_ACCUMULATE)
        MPI_Accumulate(v->send + at, v->count, v->type, v->peer, to, v->count, v->type, MPI_SUM, v->win);
    else if (op == HT_OP_GET_ACCUMULATE)
        MPI_Get_accumulate(v->send + at, v->count, v->type, v->recv + at, v->count, v->type, v->peer, to, v->count,
                           v->type, MPI_SUM, v->win);
    else if (op == HT_OP_FETCH_ADD)
        MPI_Fetch_and_op(v->send + at, v->recv + at, v->type, v->peer, to, MPI_SUM, v->win);
    else
        MPI_Compare_and_swap(v->send + at, v->comparand, v->recv + at, v->type, v->peer, to, v->win);
}

/* The origin's side of one epoch, with `window` operations in it. */
HT_INLINE void access_peer(const view *v, ht_op op, ht_sync sync, int window)
{
    if (sync == HT_SYNC_LOCK)
        MPI_Win_lock(MPI_LOCK_SHARED, v->peer, 0, v->win);
    else if (sync == HT_SYNC_LOCK_ALL)
        MPI_Win_lock_all(0, v->win);
    else if (sync == HT_SYNC_PSCW)
        MPI_Win_start(v->peer_group, 0, v->win);

    size_t at = 0;
    for (int left = window; left > 0; left--, at += v->stride)
        issue(v, op, at);

    if (sync == HT_SYNC_FLUSH)
        MPI_Win_flush(v->peer, v->win);
    else if (sync == HT_SYNC_FLUSH_LOCAL)
        MPI_Win_flush_local(v->peer, v->win);
    else if (sync == HT_SYNC_LOCK)
        MPI_Win_unlock(v->peer, v->win);
    else if (sync == HT_SYNC_LOCK_ALL)
        MPI_Win_unlock_all(v->win);
    else if (sync == HT_SYNC_PSCW)
        MPI_Win_complete(v->win);
    else
        MPI_Win_fence(0, v->win);
}

static inline void raise_flag(const view *v)
{
    MPI_Put(&v->flag->turn, 1, MPI_BYTE, v->peer, 0, 1, MPI_BYTE, v->flag->win);
    MPI_Win_flush(v->peer, v->flag->win);
}

static inline bool changes_soon(const volatile unsigned char *flag, unsigned char before)
{
    for (int polls = 1; polls < POLLS_BETWEEN_CALLS; polls++)
        if (*flag != before)
            return true;
    return false;
}

/*
 * MPI allows polling one byte of a window for a change. The peer is at most one turn ahead. Where the library does
 * one-sided transfers in software, they only arrive while the target is inside some call: hence the probe.
 */
static inline void await_flag(const view *v)
{
    const unsigned char before = (unsigned char)(v->flag->turn - 1);
    while (*v->flag->own == before && !changes_soon(v->flag->own, before)) {
        int found = 0;
        MPI_Iprobe(v->peer, TAG_NEVER_SENT, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Win_sync(v->flag->win);
    }
    MPI_Win_sync(v->flag->win);
}

/* The target's side of one epoch: it returns when this rank knows that the peer's access is over. */
HT_INLINE void await_peer(const view *v, ht_sync sync)
{
    if (sync == HT_SYNC_PSCW) {
        MPI_Win_post(v->peer_group, 0, v->win);
        MPI_Win_wait(v->win);
    } else if (sync == HT_SYNC_FENCE) {
        MPI_Win_fence(0, v->win);
    } else {
        await_flag(v);
    }
}

/* MPI_Win_complete is local, so the target replies when its MPI_Win_wait has returned. */
HT_INLINE void one_way(const view *v, ht_op op, ht_sync sync, int window)
{
    access_peer(v, op, sync, window);
    if (sync == HT_SYNC_PSCW && IS_WRITE_ONLY(op))
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

HT_INLINE void active_target(const view *v, ht_op op, ht_sync sync)
{
    await_peer(v, sync);
    if (sync == HT_SYNC_PSCW && IS_WRITE_ONLY(op))
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, MPI_COMM_WORLD);
}

/* Both ranks are timed, so each one's MPI_Win_wait or fence is in the figure without a reply. */
HT_INLINE void both_ways(const view *v, ht_op op, ht_sync sync, int window)
{
    if (sync == HT_SYNC_PSCW)
        MPI_Win_post(v->peer_group, 0, v->win);
    access_peer(v, op, sync, window);
    if (sync == HT_SYNC_PSCW)
        MPI_Win_wait(v->win);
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

HT_INLINE void fences(const view *v, int count)
{
    while (count--)
        MPI_Win_fence(0, v->win);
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
HT_LOOP(fence_once, fences, 1)
HT_LOOP(fence_twice, fences, 2)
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
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, MPI_COMM_WORLD);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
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
        for (int i = 0; i < v->visits.count; i++)
            MPI_Win_flush(v->visits.peers[i], v->win);
}

HT_ALLTOALL_LOOPS

/* X(op, sync) for sets of them. flush-local cannot tell a peer that a put has arrived, so two patterns lack it. */
#define REMOTE_SYNCS(X, op) X(op, LOCK) X(op, LOCK_ALL) X(op, PSCW) X(op, FENCE)
#define ALL_SYNCS(X, op) X(op, FLUSH) X(op, FLUSH_LOCAL) REMOTE_SYNCS(X, op)
#define KNOWN_TO_ARRIVE(X) X(PUT, FLUSH) REMOTE_SYNCS(X, PUT) ALL_SYNCS(X, GET)
#define TRANSFERS(X) ALL_SYNCS(X, PUT) ALL_SYNCS(X, GET)
#define ATOMICS(X) \
    ALL_SYNCS(X, ACCUMULATE) ALL_SYNCS(X, GET_ACCUMULATE) ALL_SYNCS(X, FETCH_ADD) ALL_SYNCS(X, COMPARE_SWAP)

#define LOOP(iteration, op, sync) HT_LOOP(iteration##_##op##_##sync, iteration, HT_OP_##op, HT_SYNC_##sync)
#define SINGLE_LOOPS(op, sync) LOOP(single, op, sync) LOOP(active_target, op, sync)
#define STREAM_LOOPS(op, sync) LOOP(stream, op, sync) LOOP(bistream, op, sync)
#define TURN_LOOPS(op, sync) LOOP(ping, op, sync) LOOP(pong, op, sync) LOOP(exchange, op, sync)

TRANSFERS(SINGLE_LOOPS)
ATOMICS(SINGLE_LOOPS)
TRANSFERS(STREAM_LOOPS)
KNOWN_TO_ARRIVE(TURN_LOOPS)

/* A fence is collective over the window, and only the target's own fence tells it that a write has arrived. */
#define ROW(pattern, op, sync, origin, target, idle_fences)                                  \
    {HT_PATTERN_##pattern,                                                                   \
     HT_OP_##op,                                                                             \
     origin##_##op##_##sync,                                                                 \
     (target),                                                                               \
     HT_SYNC_##sync,                                                                         \
     .idle = HT_SYNC_##sync == HT_SYNC_FENCE ? (idle_fences) : NULL,                         \
     .local_completion = HT_SYNC_##sync == HT_SYNC_FLUSH_LOCAL && IS_WRITE_ONLY(HT_OP_##op), \
     .timed_at_target = HT_SYNC_##sync == HT_SYNC_FENCE && HT_PATTERN_##pattern != HT_PATTERN_ROUND_TRIP},
#define TARGET_IF_ACTIVE(op, sync) HT_RMA_IS_ACTIVE(HT_SYNC_##sync) ? active_target_##op##_##sync : NULL

#define SINGLE_ROW(op, sync) ROW(SINGLE, op, sync, single, TARGET_IF_ACTIVE(op, sync), fence_once)
#define STREAM_ROW(op, sync) ROW(STREAM, op, sync, stream, TARGET_IF_ACTIVE(op, sync), fence_once)
#define BISTREAM_ROW(op, sync) ROW(BISTREAM, op, sync, bistream, bistream_##op##_##sync, fence_once)
#define EXCHANGE_ROW(op, sync) ROW(EXCHANGE, op, sync, exchange, exchange_##op##_##sync, fence_once)
#define ROUND_TRIP_ROW(op, sync) ROW(ROUND_TRIP, op, sync, ping, pong_##op##_##sync, fence_twice)

/* clang-format off */
static const ht_kernel KERNELS[] = {
    TRANSFERS(SINGLE_ROW)
    ATOMICS(SINGLE_ROW)
    TRANSFERS(STREAM_ROW)
    TRANSFERS(BISTREAM_ROW)
    KNOWN_TO_ARRIVE(EXCHANGE_ROW)
    KNOWN_TO_ARRIVE(ROUND_TRIP_ROW)
    HT_ALLTOALL_ROWS(HT_SYNC_FLUSH),
    {HT_PATTERN_OVERLAP, HT_OP_PUT, single_PUT_FLUSH, NULL, HT_SYNC_FLUSH, HT_HALVES(put)},
    {HT_PATTERN_OVERLAP, HT_OP_GET, single_GET_FLUSH, NULL, HT_SYNC_FLUSH, HT_HALVES(get)},
};
/* clang-format on */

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
static const ht_kernel STAGED_KERNELS[] = {
    TRANSFERS(STAGED_ONE_WAY_ROWS)
    ACTIVE_TRANSFERS(STAGED_TWO_WAY_ROWS)
    STAGED_TURNS(STAGED_TURN_ROW)
};
/* clang-format on */

const ht_engine HT_RMA_ENGINE = {
    .id = HT_ENGINE_RMA,
    .kernels = KERNELS,
    .kernel_count = HT_COUNT(KERNELS),
    .allocs = HT_BIT(HT_ALLOC_WIN_ALLOCATE) | HT_BIT(HT_ALLOC_WIN_CREATE) | HT_BIT(HT_ALLOC_WIN_DYNAMIC),
    .configure = ht_rma_configure,
    .refuses = ht_mpi_refuses,
    .open = ht_rma_open,
    .aim = ht_rma_aim,
    .settle = ht_rma_settle,
    .close = ht_rma_close,
    .device_allocs = HT_BIT(HT_ALLOC_WIN_CREATE) | HT_BIT(HT_ALLOC_WIN_DYNAMIC),
    .staged_kernels = STAGED_KERNELS,
    .staged_count = HT_COUNT(STAGED_KERNELS),
};
