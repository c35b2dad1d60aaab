/* Engine mpi's persistent sends. The requests are made outside the timing: first the receives, then the sends. */
#include "engines/mpi/p2p.h"

/* MPI_Startall may start requests in any order, so each slot has a tag. Every library has tags up to 32767. */
enum { SLOT_TAGS = 32000 };

typedef struct {
    MPI_Request *receives, *sends;
    int window, peer;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_p2p_state *state = job->state;
    return (view){state->requests, state->requests + job->window, job->window, job->peer};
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

HT_INLINE void round_trip(const view *v, bool sends_first)
{
    MPI_Request *const first = sends_first ? v->sends : v->receives;
    MPI_Request *const second = sends_first ? v->receives : v->sends;
    MPI_Start(first);
    MPI_Wait(first, MPI_STATUS_IGNORE);
    MPI_Start(second);
    MPI_Wait(second, MPI_STATUS_IGNORE);
}

/* A finished send may still be on its way, so the origin waits for the target's empty answer. */
HT_INLINE void stream(const view *v, bool is_origin)
{
    MPI_Request *const requests = is_origin ? v->sends : v->receives;
    MPI_Startall(v->window, requests);
    MPI_Waitall(v->window, requests, MPI_STATUSES_IGNORE);
    if (is_origin)
        MPI_Recv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, MPI_COMM_WORLD);
}

HT_INLINE void both_ways(const view *v, bool with_replies)
{
    MPI_Startall(v->window, v->receives);
    MPI_Startall(v->window, v->sends);
    MPI_Waitall(2 * v->window, v->receives, MPI_STATUSES_IGNORE);
    if (with_replies)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED, NULL, 0, MPI_BYTE, v->peer, HT_TAG_ARRIVED,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

HT_LOOP(ping, round_trip, true)
HT_LOOP(pong, round_trip, false)
HT_LOOP(stream_origin, stream, true)
HT_LOOP(stream_target, stream, false)
HT_LOOP(exchange, both_ways, false)
HT_LOOP(bistream, both_ways, true)

static const ht_kernel KERNELS[] = {
    {HT_PATTERN_ROUND_TRIP, HT_OP_PERSISTENT, ping, pong, .bind = bind},
    {HT_PATTERN_EXCHANGE, HT_OP_PERSISTENT, exchange, exchange, .bind = bind},
    {HT_PATTERN_STREAM, HT_OP_PERSISTENT, stream_origin, stream_target, .bind = bind},
    {HT_PATTERN_BISTREAM, HT_OP_PERSISTENT, bistream, bistream, .bind = bind},
};

const ht_kernels HT_PERSISTENT_KERNELS = {KERNELS, HT_COUNT(KERNELS)};
