/*
 * An application that calls collectives in legal ways which halftrip never times: with an operation that does not
 * commute, with datatypes that differ between ranks, in place, and on parts of the job. It exits 3 on a wrong result.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void expect(int holds, const char *what, int count)
{
    if (holds)
        return;
    fprintf(stderr, "wrong: %s of %d\n", what, count);
    MPI_Abort(MPI_COMM_WORLD, 3);
}

/* The result is the lowest rank's operand. */
static void keep_left(void *left, void *right, int *count, MPI_Datatype *type) /* NOLINT: MPI's type */
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)right)[i] = ((int *)left)[i];
}

static int all_are(const int *values, int count, int wanted)
{
    while (count > 0 && values[count - 1] == wanted)
        count--;
    return count == 0;
}

static void fill(int *values, int count, int value)
{
    while (count > 0)
        values[--count] = value;
}

static void call_all(MPI_Comm comm, int count, MPI_Op ordered)
{
    int rank = 0, size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int *own = malloc((size_t)count * (size_t)size * sizeof *own),
        *result = malloc((size_t)count * (size_t)size * sizeof *result);
    fill(own, count * size, rank + 1);
    MPI_Allreduce(own, result, count, MPI_INT, ordered, comm);
    expect(all_are(result, count, 1), "allreduce in order", count);
    MPI_Reduce(own, result, count, MPI_INT, ordered, size - 1, comm);
    expect(rank != size - 1 || all_are(result, count, 1), "reduce in order", count);
    MPI_Reduce_scatter_block(own, result, count, MPI_INT, ordered, comm);
    expect(all_are(result, count, 1), "reduce-scatter-block in order", count);
    fill(result, count, rank + 1);
    MPI_Allreduce(MPI_IN_PLACE, result, count, MPI_INT, MPI_SUM, comm);
    expect(all_are(result, count, size * (size + 1) / 2), "allreduce in place", count);

    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(count, MPI_INT, &whole);
    MPI_Type_commit(&whole);
    fill(result, count, rank + 1);
    MPI_Bcast(result, rank == 0 ? count : 1, rank == 0 ? MPI_INT : whole, 0, comm);
    expect(all_are(result, count, 1), "bcast with two datatypes", count);
    fill(result, count * size, rank + 1);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, result, rank == 0 ? count : 1, rank == 0 ? MPI_INT : whole, comm);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, own, count, MPI_INT, comm);
    for (int from = 0; from < size; from++) {
        expect(all_are(result + (size_t)from * (size_t)count, count, from + 1), "allgather in place", count);
        expect(all_are(own + (size_t)from * (size_t)count, count, from + 1), "alltoall in place", count);
    }
    MPI_Type_free(&whole);
    free(own);
    free(result);
}

/* The arguments are counts of ints. */
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Op ordered = MPI_OP_NULL;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(keep_left, 0, &ordered);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &part);
    for (int i = 1; i < argc; i++) {
        call_all(MPI_COMM_WORLD, (int)strtol(argv[i], NULL, 10), ordered);
        call_all(part, (int)strtol(argv[i], NULL, 10), ordered);
    }
    MPI_Comm_free(&part);
    MPI_Op_free(&ordered);
    MPI_Finalize();
    return 0;
}
