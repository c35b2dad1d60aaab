/* The whole job's messenger. Like the team, it uses the PMPI_ names, so that a profiler sees only measured calls. */
#include "engines/mpi/runtime.h"

/* The highest tags that every MPI must have. Kernels count theirs from 0. */
enum { TAG_TRANSFER = 32766, TAG_POSTED };

static void transfer(bool sends, int peer, void *data, size_t bytes, void (*while_waiting)(void))
{
    MPI_Request request;
    if (sends)
        PMPI_Isend(data, (int)bytes, MPI_BYTE, peer, TAG_TRANSFER, MPI_COMM_WORLD, &request);
    else
        PMPI_Irecv(data, (int)bytes, MPI_BYTE, peer, TAG_TRANSFER, MPI_COMM_WORLD, &request);
    if (!while_waiting) {
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    int done = 0;
    for (PMPI_Test(&request, &done, MPI_STATUS_IGNORE); !done; PMPI_Test(&request, &done, MPI_STATUS_IGNORE))
        while_waiting();
}

static void post(int peer, const void *data, size_t bytes)
{
    MPI_Request request;
    PMPI_Isend(data, (int)bytes, MPI_BYTE, peer, TAG_POSTED, MPI_COMM_WORLD, &request);
    PMPI_Request_free(&request);
}

static bool take(void *data, size_t bytes)
{
    int arrived = 0;
    MPI_Status status;
    PMPI_Iprobe(MPI_ANY_SOURCE, TAG_POSTED, MPI_COMM_WORLD, &arrived, &status);
    if (arrived)
        PMPI_Recv(data, (int)bytes, MPI_BYTE, status.MPI_SOURCE, TAG_POSTED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return arrived;
}

const ht_messenger HT_MPI_MESSENGER = {transfer, post, take};
