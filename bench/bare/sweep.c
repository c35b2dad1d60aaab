/*
 * The loops that one would write by hand for two MPI ranks. It shares nothing with halftrip, and checks nothing.
 *
 *     sweep pingpong|send|isend|put SECONDS BYTES:WINDOW:SLOTS...
 *
 * It times each size for that long, and prints the median nanoseconds per message. A window's transfers take turns
 * in the slots, so that a long window can have a short one's cache footprint.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, LINE = 64, MAX_WINDOW = 64, MAX_BATCHES = 100000, MIN_BATCHES = 5 };
#define BATCH_S 2e-4

static int rank, bytes, window, slots;
static size_t stride;
static char *source, *destination;
static MPI_Aint peer_destination;
static MPI_Win win;
static MPI_Request *requests;

static void pingpong(long iterations)
{
    while (iterations--) {
        if (rank == 0)
            MPI_Send(source, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(destination, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(source, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
}

static size_t next_slot(size_t at)
{
    return at + stride == (size_t)slots * stride ? 0 : at + stride;
}

static void stream(long iterations, int blocking)
{
    while (iterations--) {
        size_t at = 0;
        for (int i = 0; i < window; i++, at = next_slot(at)) {
            if (rank == 1)
                MPI_Irecv(destination + at, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
            else if (blocking)
                MPI_Send(source + at, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            else
                MPI_Isend(source + at, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
        }
        if (rank == 1 || !blocking)
            MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
        if (rank == 1)
            MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
        else
            MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void sends(long iterations)
{
    stream(iterations, 1);
}

static void isends(long iterations)
{
    stream(iterations, 0);
}

static void puts_and_flush(long iterations)
{
    while (rank == 0 && iterations--) {
        size_t at = 0;
        for (int i = 0; i < window; i++, at = next_slot(at))
            MPI_Put(source + at, bytes, MPI_BYTE, 1, peer_destination + (MPI_Aint)at, bytes, MPI_BYTE, win);
        MPI_Win_flush(1, win);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Rank 0's time, on both ranks. */
static double batch_s(void (*loop)(long), long iterations)
{
    MPI_Barrier(MPI_COMM_WORLD);
    loop(iterations > 1);
    const double start = MPI_Wtime();
    loop(iterations);
    double elapsed = MPI_Wtime() - start;
    MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return elapsed;
}

static double median_iteration_s(void (*loop)(long), double seconds, double *samples)
{
    long iterations = 1;
    batch_s(loop, 1);
    for (int long_enough = 0; long_enough < 2;) { /* twice, since one may have been disturbed */
        long_enough = batch_s(loop, iterations) < BATCH_S ? 0 : long_enough + 1;
        iterations *= long_enough ? 1 : 2;
    }
    size_t count = 0;
    for (double spent = 0; count < MIN_BATCHES || (spent < seconds && count < MAX_BATCHES);) {
        samples[count] = batch_s(loop, iterations);
        spent += samples[count++];
    }
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2] / (double)iterations;
}

/* Returns the bytes that its slots take, in whole pages. */
static size_t read_point(const char *text)
{
    char *rest = NULL;
    bytes = (int)strtol(text, &rest, 10);
    window = *rest == ':' ? (int)strtol(rest + 1, &rest, 10) : 0;
    slots = *rest == ':' ? (int)strtol(rest + 1, &rest, 10) : 0;
    if (bytes < 1 || window < 1 || window > MAX_WINDOW || slots < 1 || *rest) {
        fprintf(stderr, "sweep: %s is not BYTES:WINDOW:SLOTS\n", text);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    const size_t unit = bytes < PAGE ? LINE : PAGE;
    stride = ((size_t)bytes + unit - 1) / unit * unit;
    return ((size_t)slots * stride + PAGE - 1) / PAGE * PAGE;
}

static void sweep(void (*loop)(long), double seconds, char **points)
{
    size_t side = 0;
    for (char **point = points; *point; point++)
        side = read_point(*point) > side ? read_point(*point) : side;
    char *memory = NULL;
    if (loop == puts_and_flush)
        MPI_Win_allocate((MPI_Aint)(2 * side + PAGE), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    else
        MPI_Alloc_mem((MPI_Aint)(2 * side + PAGE), MPI_INFO_NULL, &memory);
    source = memory + (PAGE - (size_t)memory % PAGE) % PAGE;
    destination = source + side;
    memset(source, 1, 2 * side);
    peer_destination = destination - memory;
    MPI_Bcast(&peer_destination, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    if (loop == puts_and_flush)
        MPI_Win_lock_all(0, win);

    double *samples = calloc(MAX_BATCHES, sizeof *samples);
    requests = calloc(MAX_WINDOW, sizeof(MPI_Request));
    for (char **point = points; samples && requests && *point; point++) {
        read_point(*point);
        const double time_s = median_iteration_s(loop, seconds, samples) / (loop == pingpong ? 2 : window);
        if (rank == 0)
            printf("%d %.4f\n", bytes, time_s * 1e9);
    }
    free(samples);
    free(requests);
    if (loop == puts_and_flush) {
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);
    } else {
        MPI_Free_mem(memory);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*loop)(long);
    } LOOPS[] = {{"pingpong", pingpong}, {"send", sends}, {"isend", isends}, {"put", puts_and_flush}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int status = 2;
    for (size_t i = 0; argc > 3 && i < sizeof LOOPS / sizeof *LOOPS; i++) {
        if (strcmp(argv[1], LOOPS[i].name) == 0) {
            sweep(LOOPS[i].loop, strtod(argv[2], NULL), argv + 3);
            status = 0;
        }
    }
    if (status && rank == 0)
        fputs("Usage: sweep pingpong|send|isend|put SECONDS BYTES:WINDOW:SLOTS...\n", stderr);
    MPI_Finalize();
    return status;
}
