/* Engine upcxx's loops: each is written once, and compiled for every operation. */
#include <algorithm>

#include "engines/upcxx/runtime.hpp"

extern "C" {
#include "worker/api/one_sided.h"
}

/*
 * A compiler inlines `rput` or `rget` into a program's one loop, but into as many as this file has only when told to.
 * So every loop and iteration is flattened. That takes the place of always_inline, through which GCC does not flatten.
 */
#define FLATTENED __attribute__((flatten))
#undef HT_INLINE
#define HT_INLINE FLATTENED static inline

namespace halftrip
{
namespace
{

using word = std::uint64_t;

/* Completions queue up until the program makes progress, so a long run of elements does so now and then. */
constexpr std::size_t BYTES_BETWEEN_PROGRESS = 2048;

struct view {
    char *send, *recv;
    address own_send, peer_send, peer_recv;
    std::size_t bytes, stride, send_at, recv_at;
    int peer, window;
    word comparand;
    state *self;
    ht_peer_list all;
};

HT_INLINE view view_of(const ht_job *job)
{
    auto *self = static_cast<state *>(job->state);
    const address peer = self->regions[static_cast<std::size_t>(job->peer)];
    return {ht_send_buffer(job),
            ht_recv_buffer(job),
            self->region + job->send_at,
            peer + job->send_at,
            peer + job->recv_at,
            job->payload_bytes,
            job->stride,
            job->send_at,
            job->recv_at,
            job->peer,
            job->window,
            job->comparand,
            self,
            ht_peer_list_of(job)};
}

/* One transfer, to operation completion. */
HT_INLINE void single(const view *v, ht_op op)
{
    if (op == HT_OP_PUT)
        upcxx::rput(v->send, v->peer_recv, v->bytes).wait();
    else if (op == HT_OP_GET)
        upcxx::rget(v->peer_send, v->recv, v->bytes).wait();
    else
        upcxx::copy(v->own_send, v->peer_recv, v->bytes).wait();
}

HT_INLINE void start(const view *v, ht_op op)
{
    if (op == HT_OP_PUT)
        v->self->started = upcxx::rput(v->send, v->peer_recv, v->bytes);
    else
        v->self->started = upcxx::rget(v->peer_send, v->recv, v->bytes);
}

HT_INLINE void stream(const view *v, ht_op op)
{
    upcxx::promise<> all;
    std::size_t at = 0;
    for (int slot = 0; slot < v->window; slot++, at += v->stride) {
        if (op == HT_OP_PUT)
            upcxx::rput(v->send + at, v->peer_recv + at, v->bytes, upcxx::operation_cx::as_promise(all));
        else if (op == HT_OP_GET)
            upcxx::rget(v->peer_send + at, v->recv + at, v->bytes, upcxx::operation_cx::as_promise(all));
        else
            upcxx::copy(v->own_send + at, v->peer_recv + at, v->bytes, upcxx::operation_cx::as_promise(all));
    }
    all.finalize().wait();
}

/* A put carries its own notice, which runs on the peer once the data is there. */
HT_INLINE void move_and_tell(const view *v, ht_op op)
{
    const auto notice = [] { turns_arrived++; };
    if (op == HT_OP_PUT) {
        upcxx::rput(v->send, v->peer_recv, v->bytes, upcxx::source_cx::as_future() | upcxx::remote_cx::as_rpc(notice))
            .wait();
    } else {
        single(v, op);
        upcxx::rpc_ff(v->peer, notice);
    }
}

HT_INLINE void await_turn(const view *v)
{
    const word turn = ++v->self->turn;
    while (turns_arrived < turn)
        upcxx::progress();
}

HT_INLINE void ping(const view *v, ht_op op)
{
    move_and_tell(v, op);
    await_turn(v);
}

HT_INLINE void pong(const view *v, ht_op op)
{
    await_turn(v);
    move_and_tell(v, op);
}

/* The message is the call's argument; the peer copies it into its slot, and the empty result comes back. */
HT_INLINE void call(const view *v, ht_op)
{
    const auto store = [](address slot, upcxx::view<char> message) {
        std::copy(message.begin(), message.end(), slot.local());
    };
    upcxx::rpc(v->peer, store, v->peer_recv, upcxx::make_view(v->send, v->send + v->bytes)).wait();
}

HT_INLINE void atomic(const view *v, ht_op op)
{
    const auto remote = upcxx::reinterpret_pointer_cast<word>(v->peer_recv);
    const word operand = *reinterpret_cast<const word *>(v->send);
    word *const fetched = reinterpret_cast<word *>(v->recv);
    if (op == HT_OP_FETCH_ADD)
        *fetched = v->self->atomics->fetch_add(remote, operand, std::memory_order_relaxed).wait();
    else
        *fetched = v->self->atomics->compare_exchange(remote, v->comparand, operand, std::memory_order_relaxed).wait();
}

HT_INLINE void move_with(const view *v, ht_op op, int peer, std::size_t at, bool by_element, bool)
{
    const address region = v->self->regions[static_cast<std::size_t>(peer)] + at;
    const std::size_t bytes = by_element ? sizeof(word) : v->bytes;
    if (op == HT_OP_PUT)
        upcxx::rput(v->send + at, region + v->recv_at, bytes, upcxx::operation_cx::as_promise(v->self->pending));
    else
        upcxx::rget(region + v->send_at, v->recv + at, bytes, upcxx::operation_cx::as_promise(v->self->pending));
    if (by_element && (at + sizeof(word)) % BYTES_BETWEEN_PROGRESS == 0)
        upcxx::progress();
}

HT_INLINE void complete_with(const view *v, ht_op, int, bool)
{
    v->self->pending.finalize().wait();
    v->self->pending = upcxx::promise<>();
}

#define FLATTEN_ALLTOALL(op) \
    FLATTENED static ht_loop serial_bulk_##op, serial_element_##op, concurrent_bulk_##op, concurrent_element_##op;

FLATTEN_ALLTOALL(PUT)
FLATTEN_ALLTOALL(GET)
HT_ALLTOALL_LOOPS

#define LOOP(iteration, op) FLATTENED HT_LOOP(iteration##_##op, iteration, HT_OP_##op)
#define TRANSFER_LOOPS(op) LOOP(single, op) LOOP(stream, op) LOOP(ping, op) LOOP(pong, op)

TRANSFER_LOOPS(PUT)
TRANSFER_LOOPS(GET)
TRANSFER_LOOPS(COPY)
LOOP(start, PUT)
LOOP(start, GET)
LOOP(call, RPC)
LOOP(atomic, FETCH_ADD)
LOOP(atomic, COMPARE_SWAP)

} // namespace

const ht_kernel TRANSFERS[] = {
    HT_PAIR_ROWS(HT_OP_PUT, PUT, false),
    HT_PAIR_ROWS(HT_OP_GET, GET, false),
    HT_PAIR_ROWS(HT_OP_COPY, COPY, false),
    HT_ROW(SINGLE, HT_OP_RPC, call_RPC, nullptr, false),
    HT_ROW(SINGLE, HT_OP_FETCH_ADD, atomic_FETCH_ADD, nullptr, false),
    HT_ROW(SINGLE, HT_OP_COMPARE_SWAP, atomic_COMPARE_SWAP, nullptr, false),
    HT_OVERLAP_ROW(HT_OP_PUT, single_PUT, start_PUT, finish),
    HT_OVERLAP_ROW(HT_OP_GET, single_GET, start_GET, finish),
    HT_ALLTOALL_ROWS(HT_SYNC_NONE),
    HT_LAST_ROW,
};

} // namespace halftrip
