/*
 * Preloaded into a ping-pong, it makes round trips of 16 to 64 KiB longer by the share in HALFTRIP_SLOWDOWN, whatever
 * they take. With a share of 0 it still reads the clock, so that two sides differ in nothing else.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MIN_BYTES = 16384, MAX_BYTES = 65536 };

static double share, sent_s;

__attribute__((constructor)) static void read_share(void)
{
    const char *given = getenv("HALFTRIP_SLOWDOWN");
    share = given ? strtod(given, NULL) : 0;
}

static bool is_slowed(int bytes, int peer)
{
    return peer == 1 && bytes >= MIN_BYTES && bytes <= MAX_BYTES;
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    if (is_slowed(count, peer))
        sent_s = PMPI_Wtime();
    return PMPI_Send(data, count, type, peer, tag, comm);
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status *status)
{
    const int code = PMPI_Recv(data, count, type, peer, tag, comm, status);
    if (is_slowed(count, peer)) {
        const double now_s = PMPI_Wtime(), until_s = now_s + share * (now_s - sent_s);
        while (PMPI_Wtime() < until_s)
            continue;
    }
    return code;
}
