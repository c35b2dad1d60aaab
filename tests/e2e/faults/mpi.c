/* Wraps MPI through its profiling interface. A dropped send goes out empty, so that its receive still returns. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inject.h"

static size_t bytes_of(int count, MPI_Datatype type)
{
    int each = 0;
    PMPI_Type_size(type, &each);
    return (size_t)count * (size_t)each;
}

static size_t extent_of(int count, MPI_Datatype type)
{
    MPI_Aint lowest = 0, each = 0;
    PMPI_Type_get_extent(type, &lowest, &each);
    return (size_t)count * (size_t)each;
}

static fault_action decide(const char *name, const void *local, size_t bytes, int peer, MPI_Aint remote)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return fault_at((fault_call){name, rank, peer, bytes, local, (uintptr_t)remote});
}

/* For a call that sends `*source`: swaps in a corrupt copy, or says to drop it. */
static int drops(const char *name, const void **source, int count, MPI_Datatype type, int peer, MPI_Aint remote)
{
    const fault_action action = decide(name, *source, bytes_of(count, type), peer, remote);
    *source = fault_source(action, *source, extent_of(count, type));
    return action == FAULT_DROP;
}

int MPI_Send(const void *source, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    if (drops(__func__, &source, count, type, peer, 0))
        count = 0;
    return PMPI_Send(source, count, type, peer, tag, comm);
}

int MPI_Ssend(const void *source, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    if (drops(__func__, &source, count, type, peer, 0))
        count = 0;
    return PMPI_Ssend(source, count, type, peer, tag, comm);
}

int MPI_Isend(const void *source, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request)
{
    if (drops(__func__, &source, count, type, peer, 0))
        count = fault_setting("FAULT_ERROR", 0) ? -1 : 0;
    return PMPI_Isend(source, count, type, peer, tag, comm, request);
}

/* A persistent request keeps its fault. */
int MPI_Send_init(const void *source, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    const int dropped = drops(__func__, &source, count, type, peer, 0);
    return PMPI_Send_init(source, dropped ? 0 : count, type, peer, tag, comm, request);
}

/* With FAULT_SWAP_SOURCES=N, it receives from rank N in place of N + 1, and the other way round. */
int MPI_Irecv(void *into, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request)
{
    decide(__func__, into, bytes_of(count, type), peer, 0);
    const int lower = (int)fault_setting("FAULT_SWAP_SOURCES", -1);
    if (lower >= 0 && (peer == lower || peer == lower + 1))
        peer = 2 * lower + 1 - peer;
    return PMPI_Irecv(into, count, type, peer, tag, comm, request);
}

/* `corrupt` flips a byte of the buffer, be it in a gap of the type. It is traced only if FAULT_CALL names it. */
int MPI_Recv(void *into, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status *status)
{
    const char *wanted = getenv("FAULT_CALL");
    const int code = PMPI_Recv(into, count, type, peer, tag, comm, status);
    if (wanted && strcmp(wanted, __func__) == 0 &&
        decide(__func__, into, bytes_of(count, type), peer, 0) == FAULT_CORRUPT)
        fault_flip(into);
    return code;
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
/* The request keeps its fault. Both ends must agree on the size, so `drop` sends from other memory. */
int MPI_Psend_init(const void *source, int partitions, MPI_Count count, MPI_Datatype type, int peer, int tag,
                   MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    const size_t bytes = bytes_of(partitions * (int)count, type);
    if (drops(__func__, &source, partitions * (int)count, type, peer, 0))
        source = memset(fault_scratch(bytes), 0, bytes);
    return PMPI_Psend_init(source, partitions, count, type, peer, tag, comm, info, request);
}
#endif

int MPI_Sendrecv(const void *source, int count, MPI_Datatype type, int to, int tag, void *into, int into_count,
                 MPI_Datatype into_type, int from, int into_tag, MPI_Comm comm, MPI_Status *status)
{
    if (drops(__func__, &source, count, type, to, 0))
        count = 0;
    return PMPI_Sendrecv(source, count, type, to, tag, into, into_count, into_type, from, into_tag, comm, status);
}

/* Only traced. */
int MPI_Alloc_mem(MPI_Aint bytes, MPI_Info info, void *base)
{
    const int code = PMPI_Alloc_mem(bytes, info, base);
    decide(__func__, *(void **)base, (size_t)bytes, -1, 0);
    return code;
}

int MPI_Put(const void *source, int count, MPI_Datatype type, int peer, MPI_Aint at, int peer_count,
            MPI_Datatype peer_type, MPI_Win win)
{
    if (drops(__func__, &source, count, type, peer, at))
        return MPI_SUCCESS;
    return PMPI_Put(source, count, type, peer, at, peer_count, peer_type, win);
}

/* `corrupt` waits for the data with a flush, so it is for passive targets. */
int MPI_Get(void *into, int count, MPI_Datatype type, int peer, MPI_Aint at, int peer_count, MPI_Datatype peer_type,
            MPI_Win win)
{
    const fault_action action = decide(__func__, into, bytes_of(count, type), peer, at);
    if (action == FAULT_DROP)
        return MPI_SUCCESS;
    const int code = PMPI_Get(into, count, type, peer, at, peer_count, peer_type, win);
    if (action == FAULT_CORRUPT) {
        PMPI_Win_flush(peer, win);
        fault_flip(into);
    }
    return code;
}

int MPI_Accumulate(const void *source, int count, MPI_Datatype type, int peer, MPI_Aint at, int peer_count,
                   MPI_Datatype peer_type, MPI_Op op, MPI_Win win)
{
    if (drops(__func__, &source, count, type, peer, at))
        return MPI_SUCCESS;
    return PMPI_Accumulate(source, count, type, peer, at, peer_count, peer_type, op, win);
}

int MPI_Fetch_and_op(const void *source, void *fetched, MPI_Datatype type, int peer, MPI_Aint at, MPI_Op op,
                     MPI_Win win)
{
    if (drops(__func__, &source, 1, type, peer, at))
        return MPI_SUCCESS;
    return PMPI_Fetch_and_op(source, fetched, type, peer, at, op, win);
}

int MPI_Compare_and_swap(const void *source, const void *comparand, void *fetched, MPI_Datatype type, int peer,
                         MPI_Aint at, MPI_Win win)
{
    if (drops(__func__, &source, 1, type, peer, at))
        return MPI_SUCCESS;
    return PMPI_Compare_and_swap(source, comparand, fetched, type, peer, at, win);
}

/* Only traced, once the library has started. */
pid_t fork(void)
{
    int started = 0;
    PMPI_Initialized(&started);
    if (started)
        decide(__func__, NULL, 0, -1, 0);
    return FAULT_NEXT(fork)();
}

int MPI_Init(int *argc, char ***argv)
{
    fault_in(__func__);
    return PMPI_Init(argc, argv);
}

/* With FAULT_SINGLE_THREAD, it is a library without threads. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return PMPI_Init_thread(argc, argv, fault_setting("FAULT_SINGLE_THREAD", 0) ? MPI_THREAD_SINGLE : required,
                            provided);
}

int MPI_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win)
{
    fault_in(__func__);
    return PMPI_Win_allocate(bytes, unit, info, comm, base, win);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *part)
{
    fault_in(__func__);
    return PMPI_Comm_split(comm, color, key, part);
}

int MPI_Finalize(void)
{
    fault_in(__func__);
    return PMPI_Finalize();
}

/* The flushes are only traced. */
int MPI_Win_flush(int peer, MPI_Win win)
{
    decide(__func__, NULL, 0, peer, 0);
    return PMPI_Win_flush(peer, win);
}

int MPI_Win_flush_all(MPI_Win win)
{
    decide(__func__, NULL, 0, -1, 0);
    return PMPI_Win_flush_all(win);
}
