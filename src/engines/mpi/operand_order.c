/* Tries a reduction with an operation that does not commute: it joins two runs of ranks, if the second follows on. */
#include <stdlib.h>

#include "engines/mpi/algorithms.h"

/* As MPI_2INT lays it out. */
typedef struct {
    int first, last;
} run;

static const run BROKEN = {-2, -2};

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's type */
static void join(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    const run *before = left;
    run *after = right;
    for (int i = 0; i < *count; i++)
        after[i] = before[i].last + 1 == after[i].first ? (run){before[i].first, after[i].last} : BROKEN;
}

/* Returns how many elements this rank has received. `share` is each rank's part of the vector. */
static int reduce(const ht_job *job, const run *own, run *result, int share, MPI_Op op, int root)
{
    MPI_Comm comm = ht_mpi_algorithm_comm(job->algorithm);
    const int ranks = job->team->size, count = share * ranks;
    int *shares = NULL;
    switch (job->plan->collective) {
    case HT_COLLECTIVE_REDUCE:
        PMPI_Reduce(own, result, count, MPI_2INT, op, root, comm);
        return job->team->rank == root ? count : 0;
    case HT_COLLECTIVE_ALLREDUCE:
        PMPI_Allreduce(own, result, count, MPI_2INT, op, comm);
        return count;
    case HT_COLLECTIVE_REDUCE_SCATTER:
        shares = ht_new((size_t)ranks, sizeof *shares);
        for (int rank = 0; rank < ranks; rank++)
            shares[rank] = share;
        PMPI_Reduce_scatter(own, result, shares, MPI_2INT, op, comm);
        free(shares);
        return share;
    default:
        PMPI_Reduce_scatter_block(own, result, share, MPI_2INT, op, comm);
        return share;
    }
}

bool ht_mpi_keeps_operand_order(const ht_job *job)
{
    /* Enough for two segments on each rank, as an algorithm falls back on less; but no more than the job has sent. */
    const int ranks = job->team->size, rank = job->team->rank;
    const uint64_t wanted = 2 * job->algorithm->segment_bytes / sizeof(run),
                   affordable = job->payload_bytes / sizeof(run) / (uint64_t)ranks;
    const int share = (int)ht_min(wanted, affordable) + 1;
    const size_t count = (size_t)share * (size_t)ranks;
    run *own = ht_new(count, sizeof *own), *result = ht_new(count, sizeof *result);
    for (size_t i = 0; i < count; i++)
        own[i] = (run){rank, rank};

    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(join, false, &op);
    bool is_right = true;
    const int roots[] = {0, 1, ranks - 1};
    for (size_t trial = 0; trial < (job->plan->collective == HT_COLLECTIVE_REDUCE ? HT_COUNT(roots) : 1); trial++) {
        const int received = reduce(job, own, result, share, op, roots[trial]);
        for (int i = 0; i < received; i++)
            is_right &= result[i].first == 0 && result[i].last == ranks - 1;
    }
    MPI_Op_free(&op);
    free(own);
    free(result);
    return ht_team_reduce(job->team, is_right, HT_MIN) > 0;
}
