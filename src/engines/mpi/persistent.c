/* Engine mpi's persistent sends. The requests are made outside the timing: first the receives, then the sends. */
#include "engines/mpi/p2p.h"

/* MPI_Startall may start requests in any order, so each slot has a tag. Every library has tags up to 32767. */
enum { SLOT_TAGS = 32000 };

typedef struct {
    MPI_Request *receives, *sends;
    int window, peer;
    bool replies;
    const ht_job *job;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_p2p_state *state = job->state;
    return (view){state->requests, state->requests + job->window, job->window,
                  job->peer,       !job->plan->omits_replies,     job};
}

static void bind(ht_job *job)
{
    ht_p2p_state *state = job->state;
    const ht_mpi_message *message = &state->message;
    const view v = view_of(job);
    ht_p2p_free_persistent(state);
    for (int slot = 0; job->role != HT_ROLE_IDLE && slot < job->window; slot++, state->persistent += 2) {
        const size_t at = (size_t)slot * job->stride;
        const int tag = HT_TAG_FIRST_SLOT + slot % SLOT_TAGS;
        MPI_Recv_init(ht_recv_buffer(job) + at, message->count, message->type, v.peer, tag, MPI_COMM_WORLD,
                      &v.receives[slot]);
        MPI_Send_init(ht_send_buffer(job) + at, message->count, message->type, v.peer, tag, MPI_COMM_WORLD,
                      &v.sends[slot]);
    }
}

HT_INLINE void send_one(const view *v, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    MPI_Start(v->sends);
    MPI_Wait(v->sends, MPI_STATUS_IGNORE);
}

HT_INLINE void round_trip(const view *v, bool sends_first, bool staged)
{
    if (sends_first)
        send_one(v, staged);
    MPI_Start(v->receives);
    MPI_Wait(v->receives, MPI_STATUS_IGNORE);
    if (staged)
        ht_stage_in(v->job);
    if (!sends_first)
        send_one(v, staged);
}

/* A finished send may still be on its way, so the origin waits for the target's empty answer. */
HT_INLINE void stream(const view *v, bool is_origin, bool staged)
{
    MPI_Request *const requests = is_origin ? v->sends : v->receives;
    if (staged && is_origin)
        ht_stage_out(v->job);
    MPI_Startall(v->window, requests);
    MPI_Waitall(v->window, requests, MPI_STATUSES_IGNORE);
    if (staged && !is_origin)
        ht_stage_in(v->job);
    if (is_origin)
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD);
}

HT_INLINE void both_ways(const view *v, bool with_replies, bool staged)
{
    if (staged)
        ht_stage_out(v->job);
    MPI_Startall(v->window, v->receives);
    MPI_Startall(v->window, v->sends);
    MPI_Waitall(2 * v->window, v->receives, MPI_STATUSES_IGNORE);
    if (staged)
        ht_stage_in(v->job);
    if (with_replies && v->replies)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#define LOOPS(name, iteration, variant)      \
    HT_LOOP(name, iteration, variant, false) \
    HT_LOOP(staged_##name, iteration, variant, true)

LOOPS(ping, round_trip, true)
LOOPS(pong, round_trip, false)
LOOPS(stream_origin, stream, true)
LOOPS(stream_target, stream, false)
LOOPS(exchange, both_ways, false)
LOOPS(bistream, both_ways, true)

static const ht_kernel KERNELS[] = {
    {HT_PATTERN_ROUND_TRIP, HT_OP_PERSISTENT, ping, pong, .bind = bind},
    {HT_PATTERN_EXCHANGE, HT_OP_PERSISTENT, exchange, exchange, .bind = bind},
    {HT_PATTERN_STREAM, HT_OP_PERSISTENT, stream_origin, stream_target, .bind = bind},
    {HT_PATTERN_BISTREAM, HT_OP_PERSISTENT, bistream, bistream, .bind = bind},
};

static const ht_kernel STAGED_KERNELS[] = {
    {HT_PATTERN_ROUND_TRIP, HT_OP_PERSISTENT, staged_ping, staged_pong, .bind = bind},
    {HT_PATTERN_EXCHANGE, HT_OP_PERSISTENT, staged_exchange, staged_exchange, .bind = bind},
    {HT_PATTERN_STREAM, HT_OP_PERSISTENT, staged_stream_origin, staged_stream_target, .bind = bind},
    {HT_PATTERN_BISTREAM, HT_OP_PERSISTENT, staged_bistream, staged_bistream, .bind = bind},
};

const ht_kernels HT_PERSISTENT_KERNELS = {KERNELS, HT_COUNT(KERNELS)};
const ht_kernels HT_STAGED_PERSISTENT_KERNELS = {STAGED_KERNELS, HT_COUNT(STAGED_KERNELS)};
