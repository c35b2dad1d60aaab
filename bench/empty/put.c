/* Preloaded into a real job, it makes a put and its flush do nothing. What is then timed is the benchmark's own work.
 */
#include <mpi.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int MPI_Put(const void *from, int count, MPI_Datatype type, int peer, MPI_Aint at, int peer_count,
            MPI_Datatype peer_type, MPI_Win win)
{
    return MPI_SUCCESS;
}

int MPI_Win_flush(int peer, MPI_Win win)
{
    return MPI_SUCCESS;
}
