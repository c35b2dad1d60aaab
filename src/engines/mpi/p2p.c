/* Engine mpi: two-sided sends. */
#include "engines/mpi/p2p.h"

#include "worker/api/work.h"

/* The job as a loop needs it, in locals that the library's calls cannot change. */
typedef struct {
    char *send, *recv;
    size_t stride;
    int count, peer, window;
    MPI_Datatype type;
    MPI_Request *requests;
    bool replies;
    const ht_job *job;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_p2p_state *state = job->state;
    return (view){ht_send_buffer(job), ht_recv_buffer(job), job->stride,     state->message.count,      job->peer,
                  job->window,         state->message.type, state->requests, !job->plan->omits_replies, job};
}

HT_INLINE void send_one(const view *v, bool blocking)
{
    if (blocking) {
        MPI_Send(v->send, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD);
    } else {
        MPI_Isend(v->send, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD, v->requests);
        MPI_Wait(v->requests, MPI_STATUS_IGNORE);
    }
}

HT_INLINE void receive_one(const view *v, bool blocking)
{
    if (blocking) {
        MPI_Recv(v->recv, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(v->recv, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD, v->requests);
        MPI_Wait(v->requests, MPI_STATUS_IGNORE);
    }
}

HT_INLINE void post_receives(const view *v, int window)
{
    char *slot = v->recv;
    for (int i = 0; i < window; i++, slot += v->stride)
        MPI_Irecv(slot, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD, &v->requests[i]);
}

/* Returns how many requests it started. */
HT_INLINE int send_window(const view *v, int window, MPI_Request *requests, bool blocking)
{
    const char *slot = v->send;
    for (int i = 0; i < window; i++, slot += v->stride) {
        if (blocking)
            MPI_Send(slot, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD);
        else
            MPI_Isend(slot, v->count, v->type, v->peer, HT_TAG_DATA, MPI_COMM_WORLD, &requests[i]);
    }
    return blocking ? 0 : window;
}

HT_INLINE void ping(const view *v, bool blocking)
{
    send_one(v, blocking);
    receive_one(v, blocking);
}

HT_INLINE void pong(const view *v, bool blocking)
{
    receive_one(v, blocking);
    send_one(v, blocking);
}

HT_INLINE void exchange(const view *v, bool blocking)
{
    if (blocking) {
        MPI_Sendrecv(v->send, v->count, v->type, v->peer, HT_TAG_DATA, v->recv, v->count, v->type, v->peer, HT_TAG_DATA,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        post_receives(v, 1);
        send_window(v, 1, v->requests + 1, false);
        MPI_Waitall(2, v->requests, MPI_STATUSES_IGNORE);
    }
}

/* A finished send may still be on its way, so the origin waits for the target's empty answer. */
HT_INLINE void stream_origin(const view *v, bool blocking)
{
    const int started = send_window(v, v->window, v->requests, blocking);
    if (!blocking)
        MPI_Waitall(started, v->requests, MPI_STATUSES_IGNORE);
    MPI_Recv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Receives are posted ahead, whether or not sends block. */
HT_INLINE void receive_window(const view *v, bool staged)
{
    post_receives(v, v->window);
    MPI_Waitall(v->window, v->requests, MPI_STATUSES_IGNORE);
    if (staged)
        ht_stage_in(v->job);
    MPI_Send(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD);
}

HT_INLINE void stream_target(const view *v, bool blocking)
{
    (void)blocking;
    receive_window(v, false);
}

HT_INLINE void swap_windows(const view *v, bool blocking, bool staged)
{
    post_receives(v, v->window);
    const int started = send_window(v, v->window, v->requests + v->window, blocking);
    MPI_Waitall(v->window + started, v->requests, MPI_STATUSES_IGNORE);
    if (staged)
        ht_stage_in(v->job);
    if (v->replies)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

HT_INLINE void bistream(const view *v, bool blocking)
{
    swap_windows(v, blocking, false);
}

/* With --stage, a reply of any kind follows the copy of what arrived, so that no copy hides behind another. */
HT_INLINE void staged_ping(const view *v, bool blocking)
{
    ht_stage_out(v->job);
    ping(v, blocking);
    ht_stage_in(v->job);
}

HT_INLINE void staged_pong(const view *v, bool blocking)
{
    receive_one(v, blocking);
    ht_stage_in(v->job);
    ht_stage_out(v->job);
    send_one(v, blocking);
}

HT_INLINE void staged_exchange(const view *v, bool blocking)
{
    ht_stage_out(v->job);
    exchange(v, blocking);
    ht_stage_in(v->job);
}

HT_INLINE void staged_stream_origin(const view *v, bool blocking)
{
    ht_stage_out(v->job);
    stream_origin(v, blocking);
}

HT_INLINE void staged_stream_target(const view *v, bool blocking)
{
    (void)blocking;
    receive_window(v, true);
}

HT_INLINE void staged_bistream(const view *v, bool blocking)
{
    ht_stage_out(v->job);
    swap_windows(v, blocking, true);
}

/* One send in two halves, for `overlap`; its target is a stream's. */
HT_INLINE void half_of_send(const view *v, ht_op op, bool first_half)
{
    (void)op;
    if (first_half) {
        send_window(v, 1, v->requests, false);
    } else {
        MPI_Wait(v->requests, MPI_STATUS_IGNORE);
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

HT_OVERLAPPED_LOOP(send, half_of_send, HT_OP_ISEND)

#define LOOPS(iteration)                                         \
    HT_LOOP(iteration##_send, iteration, true)                   \
    HT_LOOP(iteration##_isend, iteration, false)                 \
    HT_LOOP(staged_##iteration##_send, staged_##iteration, true) \
    HT_LOOP(staged_##iteration##_isend, staged_##iteration, false)

LOOPS(ping)
LOOPS(pong)
LOOPS(exchange)
LOOPS(stream_origin)
LOOPS(stream_target)
LOOPS(bistream)

#define ROW(pattern, op, suffix, at_origin, at_target)                                             \
    {                                                                                              \
        HT_PATTERN_##pattern, HT_OP_##op, .origin = at_origin##suffix, .target = at_target##suffix \
    }

/* The first row is the default. Blocking sends would leave one message of a window in flight. */
#define ROWS(pattern, ...) ROW(pattern, SEND, _send, __VA_ARGS__), ROW(pattern, ISEND, _isend, __VA_ARGS__)
#define WINDOW_ROWS(pattern, ...) ROW(pattern, ISEND, _isend, __VA_ARGS__), ROW(pattern, SEND, _send, __VA_ARGS__)

static const ht_kernel KERNELS[] = {
    ROWS(ROUND_TRIP, ping, pong),
    ROWS(EXCHANGE, exchange, exchange),
    WINDOW_ROWS(STREAM, stream_origin, stream_target),
    WINDOW_ROWS(BISTREAM, bistream, bistream),
    {HT_PATTERN_OVERLAP, HT_OP_ISEND, stream_origin_isend, stream_target_isend, HT_HALVES(send)},
};

static const ht_kernel STAGED_KERNELS[] = {
    ROWS(ROUND_TRIP, staged_ping, staged_pong),
    ROWS(EXCHANGE, staged_exchange, staged_exchange),
    WINDOW_ROWS(STREAM, staged_stream_origin, staged_stream_target),
    WINDOW_ROWS(BISTREAM, staged_bistream, staged_bistream),
};

static const ht_kernels STAGED_SENDS = {STAGED_KERNELS, HT_COUNT(STAGED_KERNELS)};
static const ht_kernels *const STAGED[] = {&STAGED_SENDS, &HT_STAGED_PERSISTENT_KERNELS, NULL};
static const ht_kernels *const MORE_KERNELS[] = {&HT_PERSISTENT_KERNELS, &HT_COLLECTIVE_KERNELS, NULL};

const ht_engine HT_P2P_ENGINE = {
    .id = HT_ENGINE_MPI,
    .kernels = KERNELS,
    .kernel_count = HT_COUNT(KERNELS),
    .allocs = HT_BIT(HT_ALLOC_MALLOC) | HT_BIT(HT_ALLOC_MEM),
    .refuses = ht_mpi_refuses,
    .sends_eagerly = ht_p2p_sends_eagerly,
    .open = ht_p2p_open,
    .configure = ht_p2p_configure,
    .close = ht_p2p_close,
    .more_kernels = MORE_KERNELS,
    .device_allocs = HT_BIT(HT_ALLOC_MALLOC),
    .staged = STAGED,
};
