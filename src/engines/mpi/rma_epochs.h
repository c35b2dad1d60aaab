/* The steps that engine rma's loops are made of: operations, both sides of an epoch, and the flag that tells a peer. */
#ifndef HT_ENGINES_MPI_RMA_EPOCHS_H
#define HT_ENGINES_MPI_RMA_EPOCHS_H

#include "engines/mpi/rma.h"
#include "worker/api/one_sided.h"

enum { TAG_ARRIVED, TAG_NEVER_SENT, POLLS_BETWEEN_CALLS = 32 };

typedef struct {
    char *send, *recv;
    MPI_Aint peer_send, peer_recv;
    size_t stride;
    int count, peer, window;
    MPI_Datatype type;
    MPI_Win win;
    MPI_Comm comm;
    MPI_Group peer_group;
    const uint64_t *comparand;
    ht_rma_flag *flag;
    ht_peer_list all;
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
        .comm = ht_mpi_comm(job->team),
        .peer_group = state->peer_group,
        .comparand = &job->comparand,
        .flag = &state->flag,
        .all = ht_peer_list_of(job),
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
static inline void await_flag_at(const view *v, int place)
{
    const volatile unsigned char *flag = v->flag->own + place;
    const unsigned char before = (unsigned char)(v->flag->turn - 1);
    while (*flag == before && !changes_soon(flag, before)) {
        int found = 0;
        MPI_Iprobe(v->peer, TAG_NEVER_SENT, v->comm, &found, MPI_STATUS_IGNORE);
        MPI_Win_sync(v->flag->win);
    }
}

static inline void await_flag(const view *v)
{
    await_flag_at(v, 0);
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

/* Both ranks are timed, so each one's MPI_Win_wait or fence is in the time without a reply. */
HT_INLINE void both_ways(const view *v, ht_op op, ht_sync sync, int window)
{
    if (sync == HT_SYNC_PSCW)
        MPI_Win_post(v->peer_group, 0, v->win);
    access_peer(v, op, sync, window);
    if (sync == HT_SYNC_PSCW)
        MPI_Win_wait(v->win);
}

HT_INLINE void fences(const view *v, int count)
{
    while (count--)
        MPI_Win_fence(0, v->win);
}

#define FENCE_LOOPS HT_LOOP(fence_once, fences, 1) HT_LOOP(fence_twice, fences, 2)

/* X(op, sync) for sets of them. flush-local cannot tell a peer that a put has arrived, so two patterns lack it. */
#define REMOTE_SYNCS(X, op) X(op, LOCK) X(op, LOCK_ALL) X(op, PSCW) X(op, FENCE)
#define ALL_SYNCS(X, op) X(op, FLUSH) X(op, FLUSH_LOCAL) REMOTE_SYNCS(X, op)
#define TRANSFERS(X) ALL_SYNCS(X, PUT) ALL_SYNCS(X, GET)

#define LOOP(iteration, op, sync) HT_LOOP(iteration##_##op##_##sync, iteration, HT_OP_##op, HT_SYNC_##sync)

/*
 * A fence is collective over the window, and only the target's own fence tells it that a write has arrived. The file
 * that has the rows defines STAGED.
 */
#define ROW(pattern, op, sync, origin, target, idle_fences)                                  \
    {HT_PATTERN_##pattern,                                                                   \
     HT_OP_##op,                                                                             \
     origin##_##op##_##sync,                                                                 \
     (target),                                                                               \
     HT_SYNC_##sync,                                                                         \
     .staged = STAGED,                                                                       \
     .idle = HT_SYNC_##sync == HT_SYNC_FENCE ? (idle_fences) : NULL,                         \
     .local_completion = HT_SYNC_##sync == HT_SYNC_FLUSH_LOCAL && IS_WRITE_ONLY(HT_OP_##op), \
     .timed_at_target = HT_SYNC_##sync == HT_SYNC_FENCE && HT_PATTERN_##pattern != HT_PATTERN_ROUND_TRIP},

#endif
