/* The bare loops of engines mpi and rma: see patterns.h. */
#include <mpi.h>

#include "patterns.h"

static char source[SIDE], destination[SIDE];
static MPI_Request requests[2 * WINDOW];
static MPI_Win data_win, flag_win;
static volatile unsigned char *flag;
static unsigned char turn;
static int ranks, *peers;

/* clang-format off */
#define SEND(at) MPI_Send(source + (at), BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD)
#define AWAIT_REPLY MPI_Recv(NULL, 0, MPI_BYTE, PEER, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
#define PUT(at, peer) MPI_Put(source + (at), BYTES, MPI_BYTE, peer, at, BYTES, MPI_BYTE, data_win)
/* clang-format on */

static void mpi_round_trip(long iterations)
{
    while (iterations--) {
        SEND(0);
        MPI_Recv(destination, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void mpi_exchange(long iterations)
{
    while (iterations--)
        MPI_Sendrecv(source, BYTES, MPI_BYTE, PEER, 0, destination, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
}

static void mpi_stream(long iterations)
{
    while (iterations--) {
        for (long i = 0; i < WINDOW; i++)
            MPI_Isend(source + i * STRIDE, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
        AWAIT_REPLY;
    }
}

static void mpi_bistream(long iterations)
{
    while (iterations--) {
        for (long i = 0; i < WINDOW; i++)
            MPI_Irecv(destination + i * STRIDE, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD, &requests[i]);
        for (long i = 0; i < WINDOW; i++)
            MPI_Isend(source + i * STRIDE, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD, &requests[WINDOW + i]);
        MPI_Waitall(2 * WINDOW, requests, MPI_STATUSES_IGNORE);
        MPI_Sendrecv(NULL, 0, MPI_BYTE, PEER, 1, NULL, 0, MPI_BYTE, PEER, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void mpi_collective(long iterations)
{
    while (iterations--)
        MPI_Allreduce(source, destination, BYTES / sizeof(int), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void mpi_overlap(long iterations)
{
    while (iterations--) {
        MPI_Isend(source, BYTES, MPI_BYTE, PEER, 0, MPI_COMM_WORLD, requests);
        compute(no_work);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        AWAIT_REPLY;
    }
}

static void rma_single(long iterations)
{
    while (iterations--) {
        PUT(0, PEER);
        MPI_Win_flush(PEER, data_win);
    }
}

static void rma_round_trip(long iterations)
{
    while (iterations--) {
        PUT(0, PEER);
        MPI_Win_flush(PEER, data_win);
        const unsigned char before = turn++;
        MPI_Put(&turn, 1, MPI_BYTE, PEER, 0, 1, MPI_BYTE, flag_win);
        MPI_Win_flush(PEER, flag_win);
        while (*flag == before)
            MPI_Win_sync(flag_win);
        MPI_Win_sync(flag_win);
    }
}

static void rma_stream(long iterations)
{
    while (iterations--) {
        for (MPI_Aint at = 0; at < SIDE; at += STRIDE)
            PUT(at, PEER);
        MPI_Win_flush(PEER, data_win);
    }
}

static void rma_alltoall(long iterations)
{
    const int *const first = peers, *const end = peers + ranks - 1;
    while (iterations--) {
        for (const int *peer = first; peer < end; peer++) {
            PUT(0, *peer);
            MPI_Win_flush(*peer, data_win);
        }
    }
}

static void rma_overlap(long iterations)
{
    while (iterations--) {
        PUT(0, PEER);
        compute(no_work);
        MPI_Win_flush(PEER, data_win);
    }
}

/* With one-sided calls, rank 0 does the same whether or not its peer sends at that time. */
static const pattern PATTERNS[] = {
    {"mpi round trip", mpi_round_trip}, {"mpi exchange", mpi_exchange},
    {"mpi stream", mpi_stream},         {"mpi bistream", mpi_bistream},
    {"mpi collective", mpi_collective}, {"mpi overlap", mpi_overlap},
    {"rma single", rma_single},         {"rma round trip", rma_round_trip},
    {"rma exchange", rma_round_trip},   {"rma stream", rma_stream},
    {"rma bistream", rma_stream},       {"rma all-to-all", rma_alltoall},
    {"rma overlap", rma_overlap},       {NULL, NULL},
};

int main(int argc, char **argv)
{
    int rank = 0;
    char *exposed = NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    peers = calloc((size_t)ranks, sizeof *peers);
    for (int i = 1; peers && i < ranks; i++)
        peers[i - 1] = i;
    MPI_Win_allocate(SIDE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &data_win);
    MPI_Win_allocate(STRIDE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &flag, &flag_win);
    MPI_Win_lock_all(0, data_win);
    MPI_Win_lock_all(0, flag_win);

    const int status = rank == 0 ? time_patterns(PATTERNS, argc, argv) : 0;

    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock_all(flag_win);
    MPI_Win_unlock_all(data_win);
    MPI_Win_free(&flag_win);
    MPI_Win_free(&data_win);
    free(peers);
    MPI_Finalize();
    return status;
}
