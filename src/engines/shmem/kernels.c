/* Engine shmem's loops: each is written once, and compiled for every operation. */
#include "engines/shmem/runtime.h"
#include "worker/api/one_sided.h"
#include "worker/api/work.h"

typedef unsigned long long word;

/* Addresses are symmetric, so they name the peer's slots too. */
typedef struct {
    char *send, *recv;
    size_t bytes, stride;
    int peer, window, slots;
    long *flag, *turn;
    ht_peer_list all;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    ht_shmem_state *state = job->state;
    return (view){ht_send_buffer(job), ht_recv_buffer(job), job->payload_bytes, job->stride,  job->peer,
                  job->window,         job->slots,          state->flag,        &state->turn, ht_peer_list_of(job)};
}

/* Starts one transfer on the slot that is `at` bytes past the first. */
HT_INLINE void issue(const view *v, ht_op op, size_t at)
{
    if (op == HT_OP_PUT)
        shmem_putmem(v->recv + at, v->send + at, v->bytes, v->peer);
    else if (op == HT_OP_GET)
        shmem_getmem(v->recv + at, v->send + at, v->bytes, v->peer);
    else if (op == HT_OP_PUT_NBI)
        shmem_putmem_nbi(v->recv + at, v->send + at, v->bytes, v->peer);
    else
        shmem_getmem_nbi(v->recv + at, v->send + at, v->bytes, v->peer);
}

/* Only a blocking get is complete when it returns. */
HT_INLINE void complete(ht_op op)
{
    if (op != HT_OP_GET)
        shmem_quiet();
}

HT_INLINE void single(const view *v, ht_op op)
{
    issue(v, op, 0);
    complete(op);
}

/* One transfer in two halves, for `overlap`. */
HT_INLINE void half_of(const view *v, ht_op op, bool first_half)
{
    if (first_half)
        issue(v, op, 0);
    else
        complete(op);
}

HT_INLINE void stream(const view *v, ht_op op)
{
    for (int left = v->window; left > 0; left -= v->slots) {
        size_t at = 0;
        for (int slot = left < v->slots ? left : v->slots; slot > 0; slot--, at += v->stride)
            issue(v, op, at);
    }
    complete(op);
}

/*
 * A fence keeps the flag behind a blocking put, and behind the last turn's flag, which it could otherwise overtake in
 * an exchange. Non-blocking operations must complete first, to free their buffer.
 */
HT_INLINE void move_and_tell(const view *v, ht_op op, long turn)
{
    issue(v, op, 0);
    if (op == HT_OP_PUT || op == HT_OP_GET)
        shmem_fence();
    else
        complete(op);
    shmem_long_atomic_set(v->flag, turn, v->peer);
}

HT_INLINE void ping(const view *v, ht_op op)
{
    const long turn = ++*v->turn;
    move_and_tell(v, op, turn);
    shmem_long_wait_until(v->flag, SHMEM_CMP_GE, turn);
}

HT_INLINE void pong(const view *v, ht_op op)
{
    const long turn = ++*v->turn;
    shmem_long_wait_until(v->flag, SHMEM_CMP_GE, turn);
    move_and_tell(v, op, turn);
}

/* Peers can only be served at once by calls that do not wait. */
HT_INLINE void move_with(const view *v, ht_op op, int peer, size_t at, bool by_element, bool concurrent)
{
    char *const to = v->recv + at, *const from = v->send + at;
    const size_t bytes = by_element ? sizeof(word) : v->bytes;
    if (op == HT_OP_PUT && by_element)
        shmem_ulonglong_p((word *)(void *)to, *(word *)(void *)from, peer);
    else if (op == HT_OP_PUT && concurrent)
        shmem_putmem_nbi(to, from, bytes, peer);
    else if (op == HT_OP_PUT)
        shmem_putmem(to, from, bytes, peer);
    else if (concurrent)
        shmem_getmem_nbi(to, from, bytes, peer);
    else if (by_element)
        *(word *)(void *)to = shmem_ulonglong_g((word *)(void *)from, peer);
    else
        shmem_getmem(to, from, bytes, peer);
}

HT_INLINE void complete_with(const view *v, ht_op op, int peer, bool concurrent)
{
    (void)v, (void)peer;
    if (op == HT_OP_PUT || concurrent)
        shmem_quiet();
}

HT_ALLTOALL_LOOPS

#define LOOP(iteration, op) HT_LOOP(iteration##_##op, iteration, HT_OP_##op)
#define TRANSFER_LOOPS(op) LOOP(single, op) LOOP(stream, op) LOOP(ping, op) LOOP(pong, op)

TRANSFER_LOOPS(PUT)
TRANSFER_LOOPS(GET)
TRANSFER_LOOPS(PUT_NBI)
TRANSFER_LOOPS(GET_NBI)
HT_OVERLAPPED_LOOP(PUT_NBI, half_of, HT_OP_PUT_NBI)
HT_OVERLAPPED_LOOP(GET_NBI, half_of, HT_OP_GET_NBI)

const ht_kernel HT_SHMEM_TRANSFERS[] = {
    HT_PAIR_ROWS(HT_OP_PUT, PUT, false),
    HT_PAIR_ROWS(HT_OP_GET, GET, false),
    HT_PAIR_ROWS(HT_OP_PUT_NBI, PUT_NBI, false),
    HT_PAIR_ROWS(HT_OP_GET_NBI, GET_NBI, false),
    {HT_PATTERN_OVERLAP, HT_OP_PUT_NBI, single_PUT_NBI, HT_HALVES(PUT_NBI)},
    {HT_PATTERN_OVERLAP, HT_OP_GET_NBI, single_GET_NBI, HT_HALVES(GET_NBI)},
    HT_ALLTOALL_ROWS(HT_SYNC_NONE),
    HT_LAST_ROW,
};
