/* Engine rma's halo exchange: each face is a put, under each synchronisation that can tell a rank of its arrival. */
#include "engines/mpi/rma_epochs.h"

HT_INLINE void begin_epoch(const view *v, const ht_rma_state *state, ht_sync sync)
{
    for (int i = 0; sync == HT_SYNC_LOCK && i < state->distinct_count; i++)
        MPI_Win_lock(MPI_LOCK_SHARED, state->distinct[i], 0, v->win);
    if (sync == HT_SYNC_LOCK_ALL)
        MPI_Win_lock_all(0, v->win);
    if (sync == HT_SYNC_PSCW) {
        MPI_Win_post(v->peer_group, 0, v->win);
        MPI_Win_start(v->peer_group, 0, v->win);
    }
}

HT_INLINE void end_epoch(const view *v, const ht_rma_state *state, ht_sync sync)
{
    for (int i = 0; sync == HT_SYNC_FLUSH && i < state->distinct_count; i++)
        MPI_Win_flush(state->distinct[i], v->win);
    for (int i = 0; sync == HT_SYNC_LOCK && i < state->distinct_count; i++)
        MPI_Win_unlock(state->distinct[i], v->win);
    if (sync == HT_SYNC_LOCK_ALL)
        MPI_Win_unlock_all(v->win);
    if (sync == HT_SYNC_FENCE)
        MPI_Win_fence(0, v->win);
    if (sync == HT_SYNC_PSCW) {
        MPI_Win_complete(v->win);
        MPI_Win_wait(v->win);
    }
}

/* A passive target is told by a flag for each face. */
HT_INLINE void swap_flags(const view *v, const ht_rma_state *state)
{
    v->flag->turn++;
    for (int face = 0; face < v->all.count; face++)
        MPI_Put(&v->flag->turn, 1, MPI_BYTE, v->all.peers[face], face ^ 1, 1, MPI_BYTE, v->flag->win);
    for (int i = 0; i < state->distinct_count; i++)
        MPI_Win_flush(state->distinct[i], v->flag->win);
    for (int face = 0; face < v->all.count; face++)
        await_flag_at(v, face);
    MPI_Win_sync(v->flag->win);
}

HT_INLINE void exchange(const view *v, ht_sync sync)
{
    const ht_rma_state *state = v->job->state;
    const size_t face_bytes = v->job->extent_bytes;
    begin_epoch(v, state, sync);
    for (int face = 0; face < v->all.count; face++) {
        const int peer = v->all.peers[face];
        const MPI_Aint to = v->bases[peer] + v->recv_at + (MPI_Aint)((size_t)(face ^ 1) * face_bytes);
        MPI_Put(v->send + (size_t)face * face_bytes, v->count, v->type, peer, to, v->count, v->type, v->win);
    }
    end_epoch(v, state, sync);
    if (!HT_RMA_IS_ACTIVE(sync))
        swap_flags(v, state);
}

/* clang-format off */
#define EACH_SYNC(X) X(PUT, FLUSH) REMOTE_SYNCS(X, PUT)
#define HALO_LOOP(op, sync) HT_LOOP(exchange_##sync, exchange, HT_SYNC_##sync)
#define HALO_ROW(op, sync) \
    {HT_PATTERN_COLLECTIVE, HT_OP_##op, exchange_##sync, NULL, HT_SYNC_##sync, .collective = HT_COLLECTIVE_HALO},

EACH_SYNC(HALO_LOOP)

const ht_kernel HT_RMA_HALOS[] = {EACH_SYNC(HALO_ROW){0}};
/* clang-format on */
