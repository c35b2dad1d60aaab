/*
 * collective NAME BYTES...: prints each size, and the nanoseconds of one call from a start at one moment to the last
 * rank's end. It needs one true clock on all ranks, so it is for SimGrid alone. It shares nothing with halftrip.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Long enough for every rank to have heard of the start. */
#define NOTICE_S 0.01

/* A periodic grid of up to three dimensions, as many as have sides of 2 or more. */
enum { MAX_DIMS = 3, MAX_FACES = 2 * MAX_DIMS };

static int find_neighbours(int *neighbours)
{
    int ranks = 0, dims = 1, sides[MAX_DIMS] = {0};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    while (dims < MAX_DIMS && 2 << dims <= ranks)
        dims++;
    MPI_Dims_create(ranks, dims, sides);
    MPI_Cart_create(MPI_COMM_WORLD, dims, sides, (int[MAX_DIMS]){1, 1, 1}, 0, &grid);
    for (int face = 0; face < 2 * dims; face += 2)
        MPI_Cart_shift(grid, face / 2, 1, &neighbours[face], &neighbours[face + 1]);
    MPI_Comm_free(&grid);
    return 2 * dims;
}

typedef struct {
    int faces, neighbours[MAX_FACES];
} halo;

static int exchange(const halo *near, char *from, char *into, int bytes)
{
    MPI_Request requests[2 * MAX_FACES];
    for (int face = 0; face < near->faces; face++, into += bytes)
        MPI_Irecv(into, bytes, MPI_BYTE, near->neighbours[face], face ^ 1, MPI_COMM_WORLD, &requests[face]);
    for (int face = 0; face < near->faces; face++, from += bytes)
        MPI_Isend(from, bytes, MPI_BYTE, near->neighbours[face], face, MPI_COMM_WORLD, &requests[near->faces + face]);
    return MPI_Waitall(2 * near->faces, requests, MPI_STATUSES_IGNORE);
}

static int call(const char *name, const halo *near, char *from, char *into, int bytes)
{
    const MPI_Comm all = MPI_COMM_WORLD;
    const int floats = bytes / (int)sizeof(float);
    if (strcmp(name, "barrier") == 0)
        return MPI_Barrier(all);
    if (strcmp(name, "bcast") == 0)
        return MPI_Bcast(from, bytes, MPI_BYTE, 0, all);
    if (strcmp(name, "reduce") == 0)
        return MPI_Reduce(from, into, floats, MPI_FLOAT, MPI_SUM, 0, all);
    if (strcmp(name, "allreduce") == 0)
        return MPI_Allreduce(from, into, floats, MPI_FLOAT, MPI_SUM, all);
    if (strcmp(name, "gather") == 0)
        return MPI_Gather(from, bytes, MPI_BYTE, into, bytes, MPI_BYTE, 0, all);
    if (strcmp(name, "scatter") == 0)
        return MPI_Scatter(from, bytes, MPI_BYTE, into, bytes, MPI_BYTE, 0, all);
    if (strcmp(name, "allgather") == 0)
        return MPI_Allgather(from, bytes, MPI_BYTE, into, bytes, MPI_BYTE, all);
    if (strcmp(name, "alltoall") == 0)
        return MPI_Alltoall(from, bytes, MPI_BYTE, into, bytes, MPI_BYTE, all);
    if (strcmp(name, "halo") == 0)
        return exchange(near, from, into, bytes);
    fprintf(stderr, "there is no collective '%s'\n", name);
    return MPI_Abort(all, 2);
}

static void sleep_s(double time_s)
{
    const struct timespec span = {0, (long)(time_s * 1e9 + 0.5)};
    nanosleep(&span, NULL);
}

static double time_call_s(const char *name, const halo *near, char *from, char *into, int bytes)
{
    double start_s = MPI_Wtime() + NOTICE_S;
    MPI_Allreduce(MPI_IN_PLACE, &start_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    sleep_s(start_s - MPI_Wtime());
    call(name, near, from, into, bytes);
    double end_s = MPI_Wtime();
    sleep_s(NOTICE_S); /* or what follows would slow the last ranks */
    MPI_Allreduce(MPI_IN_PLACE, &end_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return end_s - start_s;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    halo near = {0};
    near.faces = find_neighbours(near.neighbours);
    const size_t blocks = (size_t)ranks + MAX_FACES;
    for (int i = 2; i < argc; i++) {
        const int bytes = (int)strtol(argv[i], NULL, 10);
        char *from = calloc(blocks, (size_t)bytes + 1), *into = calloc(blocks, (size_t)bytes + 1);
        const double time_s = time_call_s(argv[1], &near, from, into, bytes);
        if (rank == 0)
            printf("%d %.1f\n", bytes, time_s * 1e9);
        free(from);
        free(into);
    }
    return MPI_Finalize();
}
