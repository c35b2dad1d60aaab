/* Collectives that are made of others, for `guidelines`. Each leaves the result where the collective itself would. */
#include <string.h>

#include "common/base/alloc.h"
#include "engines/mpi/p2p.h"

/* The message in a piece for each rank, as even as can be. It is one allocation. */
typedef struct ht_mpi_pieces {
    int *counts, *displacements, *zeros;
    int own_count, ranks, rank;
    size_t own_at, own_bytes, block_bytes;
    char *scratch; /* for a whole vector, where the result is only a share of it */
} pieces;

static void bind(ht_job *job)
{
    ht_mpi_arguments *v = &((ht_p2p_state *)job->state)->collective;
    ht_p2p_bind_collective(job);
    const int ranks = job->team->size, rank = job->team->rank;
    const size_t lists_bytes = ht_round_up(3 * (size_t)ranks * sizeof(int), sizeof(double)),
                 scratch_bytes = job->kernel->collective == HT_COLLECTIVE_REDUCE_SCATTER ? job->payload_bytes : 0;
    pieces *p = v->pieces = ht_resize(v->pieces, 1, sizeof *p + lists_bytes + scratch_bytes);
    int *lists = (int *)(p + 1);
    *p = (pieces){lists,
                  lists + ranks,
                  lists + 2 * (size_t)ranks,
                  .ranks = ranks,
                  .rank = rank,
                  .block_bytes = job->payload_bytes,
                  .scratch = (char *)lists + lists_bytes};
    for (int i = 0, at = 0; i < ranks; at += p->counts[i++]) {
        p->counts[i] = v->count / ranks + (i < v->count % ranks);
        p->displacements[i] = at;
        p->zeros[i] = 0;
    }
    p->own_count = p->counts[rank];
    p->own_at = (size_t)p->displacements[rank] * ht_plan_element_bytes(job->plan);
    p->own_bytes = (size_t)p->own_count * ht_plan_element_bytes(job->plan);
}

/* clang-format off */
#define ONE(buffer) (buffer), v->count, v->type
#define ALL(buffer) (buffer), v->count * p->ranks, v->type
#define EACH(buffer) (buffer), v->each.counts, v->each.displacements, v->type
#define PIECES(buffer) (buffer), p->counts, p->displacements, v->type
#define OWN_PIECE ((char *)v->recv + p->own_at)
#define UNLESS_ROOT(buffer) (p->rank == v->root ? MPI_IN_PLACE : (buffer))
#define REDUCE_SCATTER MPI_Reduce_scatter(v->send, OWN_PIECE, p->counts, v->type, v->op, v->comm)
#define ALLGATHER_PIECES MPI_Allgatherv(MPI_IN_PLACE, 0, v->type, PIECES(v->recv), v->comm)

/* X(function, collective, name, calls) */
#define COMPOSITIONS(X) \
    X(allreduce_1, ALLREDUCE, "reduce+bcast", \
      MPI_Reduce(v->send, ONE(v->recv), v->op, 0, v->comm); MPI_Bcast(ONE(v->recv), 0, v->comm)) \
    X(allreduce_2, ALLREDUCE, "reduce-scatter+allgatherv", REDUCE_SCATTER; ALLGATHER_PIECES) \
    X(bcast_1, BCAST, "scatterv+allgatherv", \
      MPI_Scatterv(PIECES(v->recv), UNLESS_ROOT(OWN_PIECE), p->own_count, v->type, v->root, v->comm); ALLGATHER_PIECES) \
    X(allgather_1, ALLGATHER, "gather+bcast", \
      MPI_Gather(ONE(v->send), ONE(v->recv), 0, v->comm); MPI_Bcast(ALL(v->recv), 0, v->comm)) \
    X(allgather_2, ALLGATHER, "allgatherv", MPI_Allgatherv(ONE(v->send), EACH(v->recv), v->comm)) \
    X(allgather_3, ALLGATHER, "alltoallv", MPI_Alltoallv(v->send, v->each.counts, p->zeros, v->type, EACH(v->recv), v->comm)) \
    X(alltoall_1, ALLTOALL, "alltoallv", MPI_Alltoallv(EACH(v->send), EACH(v->recv), v->comm)) \
    X(reduce_1, REDUCE, "allreduce", MPI_Allreduce(v->send, ONE(v->recv), v->op, v->comm)) \
    X(reduce_2, REDUCE, "reduce-scatter+gatherv", \
      REDUCE_SCATTER; MPI_Gatherv(UNLESS_ROOT(OWN_PIECE), p->own_count, v->type, PIECES(v->recv), v->root, v->comm)) \
    X(gather_1, GATHER, "allgather", MPI_Allgather(ONE(v->send), ONE(v->recv), v->comm)) \
    X(gather_2, GATHER, "gatherv", MPI_Gatherv(ONE(v->send), EACH(v->recv), v->root, v->comm)) \
    X(scatter_1, SCATTER, "bcast", \
      MPI_Bcast(ALL(v->send), v->root, v->comm); memcpy(v->recv, (char *)v->send + (size_t)p->rank * p->block_bytes, p->block_bytes)) \
    X(scatter_2, SCATTER, "scatterv", MPI_Scatterv(EACH(v->send), ONE(v->recv), v->root, v->comm)) \
    X(reduce_scatter_1, REDUCE_SCATTER, "allreduce", \
      MPI_Allreduce(v->send, ONE(p->scratch), v->op, v->comm); memcpy(v->recv, p->scratch + p->own_at, p->own_bytes)) \
    X(reduce_scatter_2, REDUCE_SCATTER, "reduce+scatterv", \
      MPI_Reduce(v->send, ONE(p->scratch), v->op, 0, v->comm); MPI_Scatterv(PIECES(p->scratch), v->recv, p->own_count, v->type, 0, v->comm))

#define LOOP(function, constant, name, ...) \
    static void function(ht_job *job, uint64_t iterations) \
    { \
        const ht_mpi_arguments *v = &((const ht_p2p_state *)job->state)->collective; \
        const pieces *p __attribute__((unused)) = v->pieces; \
        while (iterations--) { __VA_ARGS__; } \
    }
#define ROW(function, constant, name, ...) \
    {HT_PATTERN_COLLECTIVE, HT_OP_BLOCKING, function, .bind = bind, .collective = HT_COLLECTIVE_##constant, .composed_of = (name)},

COMPOSITIONS(LOOP)

const ht_kernel HT_P2P_COMPOSITIONS[] = {COMPOSITIONS(ROW){0}};
/* clang-format on */
