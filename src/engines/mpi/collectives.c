/* Engine mpi's collectives. Each is one line, from which its blocking, non-blocking and persistent loops are made. */
#include <limits.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/plan/collective.h"
#include "engines/mpi/algorithms.h"
#include "engines/mpi/p2p.h"

void ht_p2p_bind_collective(ht_job *job)
{
    ht_p2p_state *state = job->state;
    ht_mpi_arguments *v = &state->collective;
    const ht_root root = HT_COLLECTIVES[job->kernel->collective].shape.root;
    const bool in_place = job->plan->in_place && (root == HT_ROOT_NONE || job->team->rank == job->root);
    v->send = in_place && root != HT_ROOT_SENDS ? MPI_IN_PLACE : ht_send_buffer(job);
    v->recv = in_place && root == HT_ROOT_SENDS ? MPI_IN_PLACE : ht_recv_buffer(job);
    v->count = state->message.count;
    v->root = job->root;
    v->type = state->message.type;
    v->op = state->message.reduction;
    v->comm = job->plan->comm  ? state->topology
              : job->algorithm ? ht_mpi_algorithm_comm(job->algorithm)
                               : ht_mpi_comm(job->team);
}

/* clang-format off */
#define ONE(buffer) v->buffer, v->count, v->type
#define EACH(buffer) v->buffer, v->each.counts, v->each.displacements, v->type
#define TYPED(buffer) v->buffer, v->each.counts, v->each.byte_displacements, v->each.types
#define ADDRESSED(buffer) v->buffer, v->each.counts, v->each.addresses, v->each.types

#define COLLECTIVES(X) \
    X(BARRIER, Barrier, Ibarrier, v->comm) \
    X(BCAST, Bcast, Ibcast, ONE(recv), v->root, v->comm) \
    X(REDUCE, Reduce, Ireduce, v->send, ONE(recv), v->op, v->root, v->comm) \
    X(ALLREDUCE, Allreduce, Iallreduce, v->send, ONE(recv), v->op, v->comm) \
    X(GATHER, Gather, Igather, ONE(send), ONE(recv), v->root, v->comm) \
    X(GATHERV, Gatherv, Igatherv, ONE(send), EACH(recv), v->root, v->comm) \
    X(SCATTER, Scatter, Iscatter, ONE(send), ONE(recv), v->root, v->comm) \
    X(SCATTERV, Scatterv, Iscatterv, EACH(send), ONE(recv), v->root, v->comm) \
    X(ALLGATHER, Allgather, Iallgather, ONE(send), ONE(recv), v->comm) \
    X(ALLGATHERV, Allgatherv, Iallgatherv, ONE(send), EACH(recv), v->comm) \
    X(ALLTOALL, Alltoall, Ialltoall, ONE(send), ONE(recv), v->comm) \
    X(ALLTOALLV, Alltoallv, Ialltoallv, EACH(send), EACH(recv), v->comm) \
    X(ALLTOALLW, Alltoallw, Ialltoallw, TYPED(send), TYPED(recv), v->comm) \
    X(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, v->send, v->recv, v->each.shares, v->type, v->op, v->comm) \
    X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block, v->send, v->recv, v->each.shares[0], v->type, v->op, v->comm) \
    NEIGHBOURHOOD(X)

#ifdef HT_SIMGRID /* which lacks them */
#define NEIGHBOURHOOD(X)
#else
#define NEIGHBOURHOOD(X) \
    X(NEIGHBOR_ALLGATHER, Neighbor_allgather, Ineighbor_allgather, ONE(send), ONE(recv), v->comm) \
    X(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, Ineighbor_allgatherv, ONE(send), EACH(recv), v->comm) \
    X(NEIGHBOR_ALLTOALL, Neighbor_alltoall, Ineighbor_alltoall, ONE(send), ONE(recv), v->comm) \
    X(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, Ineighbor_alltoallv, EACH(send), EACH(recv), v->comm) \
    X(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, Ineighbor_alltoallw, ADDRESSED(send), ADDRESSED(recv), v->comm)
#endif

#define WAIT MPI_Wait(state->requests, MPI_STATUS_IGNORE)
#define LOOP(name, ...) \
    static void name(ht_job *job, uint64_t iterations) \
    { \
        const ht_p2p_state *state = job->state; \
        const ht_mpi_arguments *v __attribute__((unused)) = &state->collective; \
        while (iterations--) { __VA_ARGS__; } \
    }

#define LOOPS(test, Name, Iname, ...) \
    LOOP(blocking_##test, MPI_##Name(__VA_ARGS__)) \
    LOOP(start_##test, MPI_##Iname(__VA_ARGS__, state->requests)) \
    LOOP(nonblocking_##test, MPI_##Iname(__VA_ARGS__, state->requests); WAIT)

#define ROWS(test, ...) \
    {HT_PATTERN_COLLECTIVE, HT_OP_BLOCKING, blocking_##test, .bind = ht_p2p_bind_collective, .collective = HT_COLLECTIVE_##test}, \
    {HT_PATTERN_COLLECTIVE, HT_OP_NONBLOCKING, nonblocking_##test, .bind = ht_p2p_bind_collective, .collective = HT_COLLECTIVE_##test, .start = start_##test, .finish = finish},

COLLECTIVES(LOOPS)
LOOP(finish, WAIT)

#if MPI_VERSION >= 4
#define BIND(test, Name, Iname, ...) \
    static void bind_##test(ht_job *job) \
    { \
        ht_p2p_state *state = job->state; \
        const ht_mpi_arguments *v = &state->collective; \
        ht_p2p_bind_collective(job); \
        ht_p2p_free_persistent(state); \
        MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, state->requests); \
        state->persistent = 1; \
    }
#define PERSISTENT_ROW(test, ...) \
    {HT_PATTERN_COLLECTIVE, HT_OP_PERSISTENT, persistent, .collective = HT_COLLECTIVE_##test, .bind = bind_##test},

COLLECTIVES(BIND)
LOOP(persistent, MPI_Start(state->requests); WAIT)
#else
#define PERSISTENT_ROW(...)
#endif

const ht_kernel HT_P2P_COLLECTIVES[] = {
    COLLECTIVES(ROWS)
    COLLECTIVES(PERSISTENT_ROW)
    {0},
};
/* clang-format on */

void ht_mpi_vectors_set(ht_mpi_vectors *vectors, const ht_job *job, const ht_mpi_message *message)
{
    const size_t ranks = (size_t)(job->neighbours ? ht_plan_degree(job->plan) : job->team->size);
    if (!vectors->counts)
        *vectors = (ht_mpi_vectors){ht_new(ranks, sizeof(int)),      ht_new(ranks, sizeof(int)),
                                    ht_new(ranks, sizeof(int)),      ht_new(ranks, sizeof(int)),
                                    ht_new(ranks, sizeof(MPI_Aint)), ht_new(ranks, sizeof(MPI_Datatype))};
    /* A collective that would need a displacement past INT_MAX has been refused; the others do not read them. */
    for (size_t rank = 0; rank < ranks; rank++) {
        vectors->counts[rank] = message->count;
        vectors->displacements[rank] = (int)ht_min(rank * (size_t)message->count, INT_MAX);
        vectors->byte_displacements[rank] = (int)ht_min(rank * job->extent_bytes, INT_MAX);
        vectors->addresses[rank] = (MPI_Aint)(rank * job->extent_bytes);
        vectors->shares[rank] = (int)ht_collective_share(job->plan, job->payload_bytes, (int)rank).count;
        vectors->types[rank] = message->type;
    }
}

void ht_mpi_vectors_free(ht_mpi_vectors *vectors)
{
    free(vectors->counts);
    free(vectors->displacements);
    free(vectors->byte_displacements);
    free(vectors->shares);
    free(vectors->addresses);
    free(vectors->types);
}
