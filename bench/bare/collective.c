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

static int call(const char *name, char *from, char *into, int bytes)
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
    fprintf(stderr, "there is no collective '%s'\n", name);
    return MPI_Abort(all, 2);
}

static void sleep_s(double time_s)
{
    const struct timespec span = {0, (long)(time_s * 1e9 + 0.5)};
    nanosleep(&span, NULL);
}

static double time_call_s(const char *name, char *from, char *into, int bytes)
{
    double start_s = MPI_Wtime() + NOTICE_S;
    MPI_Allreduce(MPI_IN_PLACE, &start_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    sleep_s(start_s - MPI_Wtime());
    call(name, from, into, bytes);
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
    for (int i = 2; i < argc; i++) {
        const int bytes = (int)strtol(argv[i], NULL, 10);
        char *from = calloc((size_t)ranks, (size_t)bytes + 1), *into = calloc((size_t)ranks, (size_t)bytes + 1);
        const double time_s = time_call_s(argv[1], from, into, bytes);
        if (rank == 0)
            printf("%d %.1f\n", bytes, time_s * 1e9);
        free(from);
        free(into);
    }
    return MPI_Finalize();
}
