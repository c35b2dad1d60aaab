/* Engine shmem's loops on pairs, for messages with gaps. */
#include "engines/shmem/blocks.h"
#include "worker/api/one_sided.h"

typedef struct {
    char *send, *recv;
    ht_blocks blocks;
    size_t stride;
    int peer, window;
    ht_shmem_state *state;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    return (view){ht_send_buffer(job), ht_recv_buffer(job), ht_blocks_of(job), job->stride,
                  job->peer,           job->window,         job->state};
}

/* A test that has no window has one of 1. */
HT_INLINE void stream(const view *v, ht_op op)
{
    size_t at = 0;
    for (int left = v->window; left > 0; left--, at += v->stride)
        ht_blocks_move(&v->blocks, op, v->recv + at, v->send + at, v->peer);
    if (op == HT_OP_PUT)
        shmem_quiet();
}

HT_INLINE void take_turn(const view *v, ht_op op, bool goes_first)
{
    const long turn = ++v->state->turn;
    if (!goes_first)
        shmem_long_wait_until(v->state->flag, SHMEM_CMP_GE, turn);
    ht_blocks_move(&v->blocks, op, v->recv, v->send, v->peer);
    shmem_fence();
    shmem_long_atomic_set(v->state->flag, turn, v->peer);
    if (goes_first)
        shmem_long_wait_until(v->state->flag, SHMEM_CMP_GE, turn);
}

/* clang-format off */
#define LOOPS(op) \
    HT_LOOP(single_##op, stream, HT_OP_##op) HT_LOOP(stream_##op, stream, HT_OP_##op) \
    HT_LOOP(ping_##op, take_turn, HT_OP_##op, true) HT_LOOP(pong_##op, take_turn, HT_OP_##op, false)

LOOPS(PUT)
LOOPS(GET)

const ht_kernel HT_SHMEM_STRIDED[] = {HT_PAIR_ROWS(HT_OP_PUT, PUT, false), HT_PAIR_ROWS(HT_OP_GET, GET, false), HT_LAST_ROW};
/* clang-format on */
