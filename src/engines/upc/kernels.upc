/* Engine upc's loops: each is written once, and compiled for every operation. */
#include "engines/upc/runtime.h"
#include "worker/api/one_sided.h"

/* clang-format off */
typedef volatile shared [] uint64_t *remote_word;
/* clang-format on */

/*
 * The compiler sees through UPC's accesses, and may drop one that only repeats the last. So elements are volatile, and
 * so are the local pointers of a copy, which it must then take for new ones each time.
 */
typedef struct {
    char *volatile send, *volatile recv;
    ht_upc_address peer_send, peer_recv;
    size_t bytes, stride, send_at, recv_at;
    int window;
    ht_upc_state *state;
    ht_peer_list all;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    view v;
    v.state = job->state;
    v.send = ht_send_buffer(job);
    v.recv = ht_recv_buffer(job);
    v.peer_send = v.state->regions[job->peer] + job->send_at;
    v.peer_recv = v.state->regions[job->peer] + job->recv_at;
    v.bytes = job->payload_bytes;
    v.stride = job->stride;
    v.send_at = job->send_at;
    v.recv_at = job->recv_at;
    v.window = job->window;
    v.all = ht_peer_list_of(job);
    return v;
}

#define IS_PUT(op) ((op) == HT_OP_PUT || (op) == HT_OP_PUT_NBI)

HT_INLINE void copy(ht_op op, char *local, ht_upc_address remote, size_t bytes)
{
    if (op == HT_OP_PUT)
        upc_memput(remote, local, bytes);
    else if (op == HT_OP_GET)
        upc_memget(local, remote, bytes);
    else if (op == HT_OP_PUT_NBI)
        upc_memput_nbi(remote, local, bytes);
    else
        upc_memget_nbi(local, remote, bytes);
}

HT_INLINE void assign(ht_op op, char *local, ht_upc_address remote, size_t count)
{
    uint64_t *const here = (uint64_t *)local;
    const remote_word there = (remote_word)remote;
    for (size_t i = 0; i < count; i++) {
        if (op == HT_OP_PUT)
            there[i] = here[i];
        else
            here[i] = there[i];
    }
}

/* Starts one transfer on the slot that is `at` bytes past the first. */
HT_INLINE void issue(const view *v, ht_op op, bool by_element, size_t at)
{
    if (by_element && IS_PUT(op))
        assign(op, v->send + at, v->peer_recv + at, v->bytes / HT_ELEMENT_BYTES);
    else if (by_element)
        assign(op, v->recv + at, v->peer_send + at, v->bytes / HT_ELEMENT_BYTES);
    else if (IS_PUT(op))
        copy(op, v->send + at, v->peer_recv + at, v->bytes);
    else
        copy(op, v->recv + at, v->peer_send + at, v->bytes);
}

HT_INLINE void synchronise(ht_op op)
{
    if (op == HT_OP_PUT_NBI || op == HT_OP_GET_NBI)
        upc_synci();
}

/* Writes are relaxed, so only a fence says that they have arrived. */
HT_INLINE void complete(ht_op op)
{
    synchronise(op);
    if (IS_PUT(op))
        upc_fence;
}

HT_INLINE void single(const view *v, ht_op op, bool by_element)
{
    issue(v, op, by_element, 0);
    complete(op);
}

HT_INLINE void finish(const view *v, ht_op op)
{
    (void)v;
    complete(op);
}

HT_INLINE void stream(const view *v, ht_op op, bool by_element)
{
    size_t at = 0;
    for (int slot = 0; slot < v->window; slot++, at += v->stride)
        issue(v, op, by_element, at);
    complete(op);
}

/* The flag is strict, so writing it is a fence too. */
HT_INLINE void move_and_tell(const view *v, ht_op op, bool by_element)
{
    issue(v, op, by_element, 0);
    synchronise(op);
    *v->state->peer_flag = v->state->turn;
}

HT_INLINE void await_turn(const view *v)
{
    while (*v->state->own_flag < v->state->turn)
        POLL();
}

HT_INLINE void ping(const view *v, ht_op op, bool by_element)
{
    v->state->turn++;
    move_and_tell(v, op, by_element);
    await_turn(v);
}

HT_INLINE void pong(const view *v, ht_op op, bool by_element)
{
    v->state->turn++;
    await_turn(v);
    move_and_tell(v, op, by_element);
}

HT_INLINE void move_with(const view *v, ht_op op, int peer, size_t at, bool by_element, bool concurrent)
{
    char *const local = (op == HT_OP_PUT ? v->send : v->recv) + at;
    const ht_upc_address remote = v->state->regions[peer] + ((op == HT_OP_PUT ? v->recv_at : v->send_at) + at);
    if (by_element)
        assign(op, local, remote, 1);
    else if (concurrent)
        copy(op == HT_OP_PUT ? HT_OP_PUT_NBI : HT_OP_GET_NBI, local, remote, v->bytes);
    else
        copy(op, local, remote, v->bytes);
}

HT_INLINE void complete_with(const view *v, ht_op op, int peer, bool concurrent)
{
    (void)v, (void)peer;
    if (concurrent)
        upc_synci();
    complete(op);
}

HT_ALLTOALL_LOOPS

#define LOOP(iteration, name, op, by_element) HT_LOOP(iteration##_##name, iteration, op, by_element)
#define TRANSFER_LOOPS(name, op, by_element) \
    LOOP(single, name, op, by_element)       \
    LOOP(stream, name, op, by_element)       \
    LOOP(ping, name, op, by_element)         \
    LOOP(pong, name, op, by_element)

#define HALVES(op) HT_LOOP(start_##op, issue, HT_OP_##op, false, 0) HT_LOOP(finish_##op, finish, HT_OP_##op)
#define OVERLAP_ROW(op) HT_OVERLAP_ROW(HT_OP_##op, single_##op, start_##op, finish_##op)

TRANSFER_LOOPS(PUT, HT_OP_PUT, false)
TRANSFER_LOOPS(GET, HT_OP_GET, false)
TRANSFER_LOOPS(PUT_ELEMENTS, HT_OP_PUT, true)
TRANSFER_LOOPS(GET_ELEMENTS, HT_OP_GET, true)
NON_BLOCKING(TRANSFER_LOOPS(PUT_NBI, HT_OP_PUT_NBI, false))
NON_BLOCKING(TRANSFER_LOOPS(GET_NBI, HT_OP_GET_NBI, false))
NON_BLOCKING(HALVES(PUT_NBI) HALVES(GET_NBI))

/* clang-format off */
const ht_kernel HT_UPC_TRANSFERS[] = {
    HT_PAIR_ROWS(HT_OP_PUT, PUT, false),
    HT_PAIR_ROWS(HT_OP_GET, GET, false),
    HT_PAIR_ROWS(HT_OP_PUT, PUT_ELEMENTS, true),
    HT_PAIR_ROWS(HT_OP_GET, GET_ELEMENTS, true),
    NON_BLOCKING(HT_PAIR_ROWS(HT_OP_PUT_NBI, PUT_NBI, false), HT_PAIR_ROWS(HT_OP_GET_NBI, GET_NBI, false),)
    NON_BLOCKING(OVERLAP_ROW(PUT_NBI), OVERLAP_ROW(GET_NBI),)
    HT_ALLTOALL_ROWS(HT_SYNC_NONE),
    HT_LAST_ROW,
};
/* clang-format on */
