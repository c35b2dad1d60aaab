/* Engine shmem's halo exchange: a put for each face, and behind them a flag for each. */
#include "engines/shmem/blocks.h"
#include "worker/api/one_sided.h"

typedef struct {
    char *send, *recv;
    size_t face_bytes;
    ht_blocks blocks;
    ht_peer_list all;
    ht_shmem_state *state;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    return (view){ht_send_buffer(job), ht_recv_buffer(job),  job->extent_bytes,
                  ht_blocks_of(job),   ht_peer_list_of(job), job->state};
}

/* Puts that do not block must complete before the flags, to free their buffers. */
HT_INLINE void exchange(const view *v, ht_op op, bool has_gaps)
{
    const long turn = ++v->state->turn;
    for (int face = 0; face < v->all.count; face++) {
        char *const to = v->recv + (size_t)(face ^ 1) * v->face_bytes, *const from =
                                                                           v->send + (size_t)face * v->face_bytes;
        if (has_gaps)
            ht_blocks_move(&v->blocks, op, to, from, v->all.peers[face]);
        else if (op == HT_OP_PUT)
            shmem_putmem(to, from, v->face_bytes, v->all.peers[face]);
        else
            shmem_putmem_nbi(to, from, v->face_bytes, v->all.peers[face]);
    }
    if (op == HT_OP_PUT)
        shmem_fence();
    else
        shmem_quiet();
    for (int face = 0; face < v->all.count; face++)
        shmem_long_atomic_set(&v->state->flag[face ^ 1], turn, v->all.peers[face]);
    for (int face = 0; face < v->all.count; face++)
        shmem_long_wait_until(&v->state->flag[face], SHMEM_CMP_GE, turn);
}

HT_LOOP(by_puts, exchange, HT_OP_PUT, false)
HT_LOOP(by_started_puts, exchange, HT_OP_PUT_NBI, false)
HT_LOOP(by_strided_puts, exchange, HT_OP_PUT, true)

const ht_kernel HT_SHMEM_HALOS[] = {HT_HALO_ROW(PUT, by_puts), HT_HALO_ROW(PUT_NBI, by_started_puts), HT_LAST_ROW};
const ht_kernel HT_SHMEM_STRIDED_HALOS[] = {HT_HALO_ROW(PUT, by_strided_puts), HT_LAST_ROW};
