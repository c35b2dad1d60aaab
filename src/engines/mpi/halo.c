/* Engine mpi's halo exchange: by sends, by persistent sends, and by a neighbourhood collective. */
#include "engines/mpi/p2p.h"

typedef struct {
    char *send, *recv;
    size_t face_bytes;
    int count, faces;
    const int *neighbours;
    MPI_Datatype type;
    MPI_Comm comm;
    MPI_Request *requests; /* the receives, and then the sends */
    const ht_job *job;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_p2p_state *state = job->state;
    return (view){
        .send = ht_send_buffer(job),
        .recv = ht_recv_buffer(job),
        .face_bytes = job->unpacked_at ? job->payload_bytes : job->extent_bytes,
        .count = state->message.count,
        .faces = job->peer_count,
        .neighbours = job->peers,
        .type = state->message.type,
        .comm = job->plan->comm ? state->topology : ht_mpi_comm(job->team),
        .requests = state->requests,
        .job = job,
    };
}

/* Where a side is 1 or 2, both neighbours are one rank. So the tag is the face by which a message leaves. */
#define OUT(face) v->send + (size_t)(face)*v->face_bytes, v->count, v->type, v->neighbours[face], (face)
#define IN(face) v->recv + (size_t)(face)*v->face_bytes, v->count, v->type, v->neighbours[face], (face) ^ 1

#ifdef HT_SIMGRID /* which has no neighbourhood collectives */
#define MPI_Neighbor_alltoall(...)
#define UNLESS_SIMULATED(...)
#else
#define UNLESS_SIMULATED(...) __VA_ARGS__
#endif

HT_INLINE void exchange(const view *v, ht_op op, bool packs)
{
    for (int face = 0; op == HT_OP_ISEND && face < v->faces; face++)
        MPI_Irecv(IN(face), v->comm, &v->requests[face]);
    if (op == HT_OP_PERSISTENT)
        MPI_Startall(v->faces, v->requests);
    if (packs)
        ht_stage_out(v->job);

    for (int face = 0; op == HT_OP_SEND && face < v->faces; face++)
        MPI_Sendrecv(OUT(face), IN(face ^ 1), v->comm, MPI_STATUS_IGNORE);
    for (int face = 0; op == HT_OP_ISEND && face < v->faces; face++)
        MPI_Isend(OUT(face), v->comm, &v->requests[v->faces + face]);
    if (op == HT_OP_PERSISTENT)
        MPI_Startall(v->faces, v->requests + v->faces);
    if (op == HT_OP_NEIGHBOR)
        MPI_Neighbor_alltoall(v->send, v->count, v->type, v->recv, v->count, v->type, v->comm);

    if (op == HT_OP_ISEND || op == HT_OP_PERSISTENT)
        MPI_Waitall(2 * v->faces, v->requests, MPI_STATUSES_IGNORE);
    if (packs)
        ht_stage_in(v->job);
}

static void make_persistent(ht_job *job)
{
    ht_p2p_state *state = job->state;
    const view own = view_of(job), *v = &own;
    ht_p2p_free_persistent(state);
    for (int face = 0; face < v->faces; face++, state->persistent += 2) {
        MPI_Recv_init(IN(face), v->comm, &v->requests[face]);
        MPI_Send_init(OUT(face), v->comm, &v->requests[v->faces + face]);
    }
}

/* clang-format off */
#define EACH_OP(X) X(ISEND) X(SEND) X(PERSISTENT) UNLESS_SIMULATED(X(NEIGHBOR))
#define LOOPS(op) HT_LOOP(plain_##op, exchange, HT_OP_##op, false) HT_LOOP(packing_##op, exchange, HT_OP_##op, true)
#define ROW(op, loop, packs) \
    {HT_PATTERN_COLLECTIVE, HT_OP_##op, loop##_##op, .collective = HT_COLLECTIVE_HALO, \
     .bind = HT_OP_##op == HT_OP_PERSISTENT ? make_persistent : NULL, .staged = (packs)},
#define ROWS(op) ROW(op, plain, false) ROW(op, packing, true)

EACH_OP(LOOPS)

const ht_kernel HT_P2P_HALOS[] = {EACH_OP(ROWS){0}};
/* clang-format on */
