/* Engine mpi's sends: each loop is written once, and compiled for every operation, with and without --stage. */
#include "engines/mpi/p2p.h"

#include "worker/api/work.h"

enum { TAG_DATA, TAG_ARRIVED, TAG_FIRST_SLOT };

/* MPI_Startall may start requests in any order, so each slot has a tag. Every library has tags up to 32767. */
enum { SLOT_TAGS = 32000 };

/* The job as a loop needs it, in locals that the library's calls cannot change. */
typedef struct {
    char *send, *recv;
    size_t stride;
    int count, peer, window, partitions;
    MPI_Datatype type;
    MPI_Comm comm;
    MPI_Request *receives, *sends; /* a window of each, end to end */
    const int *origins;            /* of a target */
    int origin_count;
    size_t origin_stride;
    bool replies;
    const ht_job *job;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_p2p_state *state = job->state;
    return (view){
        .send = ht_send_buffer(job),
        .recv = ht_recv_buffer(job),
        .stride = job->stride,
        .count = state->message.count,
        .peer = job->peer,
        .window = job->window,
        .partitions = (int)job->plan->partitions,
        .type = state->message.type,
        .comm = ht_mpi_comm(job->team),
        .receives = state->requests,
        .sends = state->requests + job->window,
        .origins = job->peers ? job->peers : &job->peer,
        .origin_count = job->peers ? job->peer_count : 1,
        .origin_stride = job->peer_stride,
        .replies = !job->plan->classic.omits_replies,
        .job = job,
    };
}

#define BLOCKS(op) ((op) == HT_OP_SEND || (op) == HT_OP_SSEND)
#define IS_BOUND(op) ((op) == HT_OP_PERSISTENT || (op) == HT_OP_PARTITIONED)

#ifdef HT_MPI_PARTITIONS
#define WITH_PARTITIONS(...) __VA_ARGS__
#else
#define WITH_PARTITIONS(...)
#endif

/* One by one, as threads would that each fill a partition. */
HT_INLINE void mark_ready(const view *v, ht_op op, const MPI_Request *request)
{
    (void)request;
    for (int partition = 0; op == HT_OP_PARTITIONED && partition < v->partitions; partition++) {
        WITH_PARTITIONS(MPI_Pready(partition, *request));
    }
}

HT_INLINE void start_send(const view *v, ht_op op, const char *slot, MPI_Request *request)
{
    if (op == HT_OP_SEND)
        MPI_Send(slot, v->count, v->type, v->peer, TAG_DATA, v->comm);
    else if (op == HT_OP_SSEND)
        MPI_Ssend(slot, v->count, v->type, v->peer, TAG_DATA, v->comm);
    else if (op == HT_OP_ISEND)
        MPI_Isend(slot, v->count, v->type, v->peer, TAG_DATA, v->comm, request);
    else
        MPI_Start(request);
    mark_ready(v, op, request);
}

/* With --stage, a reply of any kind follows the copy of what arrived, so that no copy hides behind another. */
HT_INLINE void send_one(const view *v, ht_op op, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    start_send(v, op, v->send, v->sends);
    if (!BLOCKS(op))
        MPI_Wait(v->sends, MPI_STATUS_IGNORE);
}

HT_INLINE void receive_one(const view *v, ht_op op, bool staged)
{
    if (BLOCKS(op))
        MPI_Recv(v->recv, v->count, v->type, v->peer, TAG_DATA, v->comm, MPI_STATUS_IGNORE);
    else if (op == HT_OP_ISEND)
        MPI_Irecv(v->recv, v->count, v->type, v->peer, TAG_DATA, v->comm, v->receives);
    else
        MPI_Start(v->receives);
    if (!BLOCKS(op))
        MPI_Wait(v->receives, MPI_STATUS_IGNORE);
    if (staged)
        ht_stage_in(v->job);
}

HT_INLINE void send_window(const view *v, ht_op op, int window)
{
    if (op == HT_OP_PERSISTENT)
        MPI_Startall(window, v->sends);
    const char *slot = v->send;
    for (int i = 0; op != HT_OP_PERSISTENT && i < window; i++, slot += v->stride)
        start_send(v, op, slot, &v->sends[i]);
}

/* Receives are posted ahead, whether or not sends block. */
HT_INLINE void post_receives(const view *v, ht_op op, int window)
{
    if (IS_BOUND(op))
        MPI_Startall(window, v->receives);
    char *slot = v->recv;
    for (int i = 0; !IS_BOUND(op) && i < window; i++, slot += v->stride)
        MPI_Irecv(slot, v->count, v->type, v->peer, TAG_DATA, v->comm, &v->receives[i]);
}

HT_INLINE void swap_windows(const view *v, ht_op op, int window)
{
    post_receives(v, op, window);
    send_window(v, op, window);
    MPI_Waitall(BLOCKS(op) ? window : 2 * window, v->receives, MPI_STATUSES_IGNORE);
}

HT_INLINE void swap_replies(const view *v)
{
    MPI_Sendrecv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm,
                 MPI_STATUS_IGNORE);
}

HT_INLINE void ping(const view *v, ht_op op, bool staged)
{
    send_one(v, op, staged);
    receive_one(v, op, staged);
}

HT_INLINE void pong(const view *v, ht_op op, bool staged)
{
    receive_one(v, op, staged);
    send_one(v, op, staged);
}

HT_INLINE void exchange(const view *v, ht_op op, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    if (op == HT_OP_SEND)
        MPI_Sendrecv(v->send, v->count, v->type, v->peer, TAG_DATA, v->recv, v->count, v->type, v->peer, TAG_DATA,
                     v->comm, MPI_STATUS_IGNORE);
    else
        swap_windows(v, op, 1);
    if (staged)
        ht_stage_in(v->job);
}

/* A finished send may still be on its way, so the origin waits for the target's empty reply. */
HT_INLINE void stream_origin(const view *v, ht_op op, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    send_window(v, op, v->window);
    if (!BLOCKS(op))
        MPI_Waitall(v->window, v->sends, MPI_STATUSES_IGNORE);
    MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm, MPI_STATUS_IGNORE);
}

/* A target of several origins has the receives of all posted at once. */
HT_INLINE void receive_from_each(const view *v, ht_op op)
{
    view pair = *v;
    for (int i = 0; i < v->origin_count; i++, pair.recv += v->origin_stride, pair.receives += v->window) {
        pair.peer = v->origins[i];
        post_receives(&pair, op, v->window);
    }
}

HT_INLINE void stream_target(const view *v, ht_op op, bool staged)
{
    receive_from_each(v, op);
    MPI_Waitall(v->origin_count * v->window, v->receives, MPI_STATUSES_IGNORE);
    if (staged)
        ht_stage_in(v->job);
    for (int i = 0; i < v->origin_count; i++)
        MPI_Send(NULL, 0, MPI_BYTE, v->origins[i], TAG_ARRIVED, v->comm);
}

/* All get the same window. Slot goes before peer, so that none waits for the whole of another's window. */
HT_INLINE void send_to_each(const view *v, MPI_Request *request)
{
    const char *slot = v->send;
    for (int left = v->window; left > 0; left--, slot += v->stride)
        for (int i = 0; i < v->origin_count; i++)
            MPI_Isend(slot, v->count, v->type, v->origins[i], TAG_DATA, v->comm, request++);
}

/* The sender of a reverse stream, whose receivers run an ordinary stream's target; or with no replies, of a flood. */
HT_INLINE void stream_to_each(const view *v, bool has_replies)
{
    send_to_each(v, v->receives);
    MPI_Waitall(v->origin_count * v->window, v->receives, MPI_STATUSES_IGNORE);
    for (int i = 0; has_replies && i < v->origin_count; i++)
        MPI_Recv(NULL, 0, MPI_BYTE, v->origins[i], TAG_ARRIVED, v->comm, MPI_STATUS_IGNORE);
}

HT_INLINE void take_flood(const view *v, ht_op op)
{
    receive_from_each(v, op);
    MPI_Waitall(v->origin_count * v->window, v->receives, MPI_STATUSES_IGNORE);
}

/* In a ring of two, both neighbours are one rank, whose messages match the receives in the order of the slots. */
HT_INLINE void ring(const view *v, bool has_barrier)
{
    MPI_Request *request = v->receives;
    for (int slot = 0; slot < v->window; slot++)
        for (int i = 0; i < v->origin_count; i++)
            MPI_Irecv(v->recv + (size_t)i * v->origin_stride + (size_t)slot * v->stride, v->count, v->type,
                      v->origins[i], TAG_DATA, v->comm, request++);
    send_to_each(v, request);
    MPI_Waitall(2 * v->origin_count * v->window, v->receives, MPI_STATUSES_IGNORE);
    if (has_barrier)
        MPI_Barrier(v->comm);
}

HT_INLINE void bistream(const view *v, ht_op op, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    swap_windows(v, op, v->window);
    if (staged)
        ht_stage_in(v->job);
    if (v->replies)
        swap_replies(v);
}

/* One send in two halves, for `overlap`; its target is a stream's. */
HT_INLINE void half_of_send(const view *v, ht_op op, bool first_half)
{
    if (first_half) {
        start_send(v, op, v->send, v->sends);
    } else {
        MPI_Wait(v->sends, MPI_STATUS_IGNORE);
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, TAG_ARRIVED, v->comm, MPI_STATUS_IGNORE);
    }
}

void ht_p2p_make_persistent(ht_job *job)
{
    ht_p2p_state *state = job->state;
    const view v = view_of(job);
    ht_p2p_free_persistent(state);
    for (int slot = 0; job->role != HT_ROLE_IDLE && slot < v.window; slot++, state->persistent += 2) {
        const size_t at = (size_t)slot * v.stride;
        const int tag = TAG_FIRST_SLOT + slot % SLOT_TAGS;
        if (v.partitions == 0) {
            MPI_Recv_init(v.recv + at, v.count, v.type, v.peer, tag, v.comm, &v.receives[slot]);
            MPI_Send_init(v.send + at, v.count, v.type, v.peer, tag, v.comm, &v.sends[slot]);
            continue;
        }
        WITH_PARTITIONS(MPI_Precv_init(v.recv + at, v.partitions, v.count / v.partitions, v.type, v.peer, tag, v.comm,
                                       MPI_INFO_NULL, &v.receives[slot]);
                        MPI_Psend_init(v.send + at, v.partitions, v.count / v.partitions, v.type, v.peer, tag, v.comm,
                                       MPI_INFO_NULL, &v.sends[slot]));
    }
}

/* Some transports end an eager send only when the receiver's library has handed its buffer back. */
enum { EAGER_ROUND_TRIPS = 16 };

/* It needs no clock: empty round trips keep both libraries moving, while the receive is held back. */
bool ht_p2p_sends_eagerly(ht_job *job)
{
    if (job->role == HT_ROLE_IDLE)
        return true;
    const view v = view_of(job);
    int ended = job->role == HT_ROLE_TARGET;
    MPI_Request send = MPI_REQUEST_NULL;
    if (job->role == HT_ROLE_ORIGIN)
        start_send(&v, HT_OP_ISEND, v.send, &send);
    for (int trip = 0; trip < EAGER_ROUND_TRIPS; trip++) {
        swap_replies(&v);
        /* The target may leave the last round trip first, so nothing is concluded after that one. */
        if (!ended && trip + 1 < EAGER_ROUND_TRIPS)
            MPI_Test(&send, &ended, MPI_STATUS_IGNORE);
    }
    if (job->role == HT_ROLE_TARGET)
        receive_one(&v, HT_OP_SEND, false);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    return ended;
}

/* clang-format off */
#define BLOCKING_SENDS(X) X(SEND) X(SSEND)

#define LOOP(iteration, op) \
    HT_LOOP(iteration##_##op, iteration, HT_OP_##op, false) \
    HT_LOOP(staged_##iteration##_##op, iteration, HT_OP_##op, true)
#define LOOPS(op) \
    LOOP(ping, op) LOOP(pong, op) LOOP(exchange, op) LOOP(stream_origin, op) LOOP(stream_target, op) LOOP(bistream, op)

BLOCKING_SENDS(LOOPS)
LOOPS(ISEND)
LOOPS(PERSISTENT)
WITH_PARTITIONS(LOOPS(PARTITIONED))
HT_OVERLAPPED_LOOP(ISEND, half_of_send, HT_OP_ISEND)
HT_LOOP(reverse_stream_target, stream_to_each, true)
HT_LOOP(flood_sender, stream_to_each, false)
HT_LOOP(flood_receiver, take_flood, HT_OP_ISEND)
HT_LOOP(ring_alone, ring, false)
HT_LOOP(ring_and_barrier, ring, true)

#define BIND(op) .bind = IS_BOUND(HT_OP_##op) ? ht_p2p_make_persistent : NULL
#define ROW(pattern, op, origin, target) \
    {HT_PATTERN_##pattern, HT_OP_##op, origin##_##op, target##_##op, BIND(op)}, \
    {HT_PATTERN_##pattern, HT_OP_##op, staged_##origin##_##op, staged_##target##_##op, BIND(op), .staged = true},
#define SINGLE_ROWS(op) ROW(ROUND_TRIP, op, ping, pong) ROW(EXCHANGE, op, exchange, exchange)
#define WINDOW_ROWS(op) ROW(STREAM, op, stream_origin, stream_target) ROW(BISTREAM, op, bistream, bistream)

/* A pattern's first row is its default. Blocking sends would leave one message of a window in flight. */
const ht_kernel HT_P2P_SENDS[] = {
    BLOCKING_SENDS(SINGLE_ROWS) SINGLE_ROWS(ISEND) SINGLE_ROWS(PERSISTENT)
    WINDOW_ROWS(ISEND) BLOCKING_SENDS(WINDOW_ROWS) WINDOW_ROWS(PERSISTENT)
    WITH_PARTITIONS(SINGLE_ROWS(PARTITIONED) WINDOW_ROWS(PARTITIONED))
    {HT_PATTERN_OVERLAP, HT_OP_ISEND, stream_origin_ISEND, stream_target_ISEND, HT_HALVES(ISEND)},
    {HT_PATTERN_REVERSE_STREAM, HT_OP_ISEND, stream_target_ISEND, reverse_stream_target, .timed_at_target = true},
    {HT_PATTERN_FLOOD, HT_OP_ISEND, flood_sender, flood_receiver, .timed_at_target = true},
    {HT_PATTERN_REVERSE_FLOOD, HT_OP_ISEND, flood_receiver, flood_sender, .timed_at_target = true},
    {HT_PATTERN_RING, HT_OP_ISEND, ring_alone, ring_alone, .timed_at_target = true},
    {HT_PATTERN_RING_AND_BARRIER, HT_OP_ISEND, ring_and_barrier, ring_and_barrier, .timed_at_target = true},
    {0},
};
/* clang-format on */
