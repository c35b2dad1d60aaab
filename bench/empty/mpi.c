/* As much of MPI as halftrip-mpi needs to run alone: see count.h. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "count.h"

enum { RANKS = 2, MAX_WINDOWS = 4 };

static char *windows[MAX_WINDOWS], *last_window;
static int window_count;

/* clang-format off */
#define DOES(name, parameters, ...) int name parameters { __VA_ARGS__; return MPI_SUCCESS; }
#define IDLE(name, ...) DOES(name, (__VA_ARGS__), (void)0)
#define COUNTED(name, ...) DOES(name, (__VA_ARGS__), empty_calls++)
#define SENT const void *from, int count, MPI_Datatype type
#define RECEIVED void *to, int room, MPI_Datatype to_type

/* NOLINTBEGIN(readability-non-const-parameter): MPI's types */
COUNTED(MPI_Send, SENT, int peer, int tag, MPI_Comm comm)
COUNTED(MPI_Isend, SENT, int peer, int tag, MPI_Comm comm, MPI_Request *request)
COUNTED(MPI_Recv, RECEIVED, int peer, int tag, MPI_Comm comm, MPI_Status *status)
COUNTED(MPI_Irecv, RECEIVED, int peer, int tag, MPI_Comm comm, MPI_Request *request)
COUNTED(MPI_Sendrecv, SENT, int peer, int tag, RECEIVED, int source, int source_tag, MPI_Comm comm, MPI_Status *status)
COUNTED(MPI_Wait, MPI_Request *request, MPI_Status *status)
COUNTED(MPI_Waitall, int count, MPI_Request requests[], MPI_Status statuses[])
COUNTED(MPI_Allreduce, const void *from, RECEIVED, MPI_Op op, MPI_Comm comm)
COUNTED(MPI_Win_flush, int peer, MPI_Win win)
COUNTED(MPI_Win_sync, MPI_Win win)

/* One byte is a flag, whose window is made last. The peer answers at once, so that nothing polls. */
DOES(MPI_Put, (SENT, int peer, MPI_Aint at, int peer_count, MPI_Datatype peer_type, MPI_Win win),
     empty_calls++; if (count == 1) *last_window = *(const char *)from)

DOES(MPI_Finalize, (void), while (window_count) free(windows[--window_count]))
DOES(MPI_Comm_rank, (MPI_Comm comm, int *rank), *rank = 0)
DOES(MPI_Comm_size, (MPI_Comm comm, int *size), *size = RANKS)
DOES(MPI_Get_processor_name, (char *name, int *length), *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "alone"))
DOES(MPI_Win_allocate, (MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
     if (window_count == MAX_WINDOWS) abort();
     *(char **)base = windows[window_count++] = last_window = calloc(1, (size_t)bytes))
DOES(MPI_Allgather, (SENT, RECEIVED, MPI_Comm comm), /* of displacements */
     for (int rank = 0; rank < RANKS; rank++) ((MPI_Aint *)to)[rank] = *(const MPI_Aint *)from)
DOES(PMPI_Gatherv, (SENT, void *to, const int bytes[], const int at[], MPI_Datatype to_type, int root, MPI_Comm comm),
     for (int rank = 0; rank < RANKS; rank++) memcpy((char *)to + at[rank], from, (size_t)bytes[rank]))
DOES(PMPI_Sendrecv, (SENT, int peer, int tag, RECEIVED, int source, int source_tag, MPI_Comm comm, MPI_Status *status),
     *(double *)to = *(const double *)from)

IDLE(MPI_Init, int *argc, char ***argv)
IDLE(MPI_Barrier, MPI_Comm comm)
IDLE(PMPI_Barrier, MPI_Comm comm)
IDLE(PMPI_Bcast, RECEIVED, int root, MPI_Comm comm)
IDLE(PMPI_Allreduce, const void *from, RECEIVED, MPI_Op op, MPI_Comm comm)
IDLE(MPI_Op_create, MPI_User_function *function, int commutes, MPI_Op *op)
IDLE(MPI_Op_free, MPI_Op *op)
IDLE(MPI_Comm_create_errhandler, MPI_Comm_errhandler_function *function, MPI_Errhandler *handler)
IDLE(MPI_Win_create_errhandler, MPI_Win_errhandler_function *function, MPI_Errhandler *handler)
IDLE(MPI_Comm_set_errhandler, MPI_Comm comm, MPI_Errhandler handler)
IDLE(MPI_Win_set_errhandler, MPI_Win win, MPI_Errhandler handler)
IDLE(MPI_Errhandler_free, MPI_Errhandler *handler)
IDLE(MPI_Win_lock_all, int assertions, MPI_Win win)
IDLE(MPI_Win_unlock_all, MPI_Win win)
IDLE(MPI_Win_free, MPI_Win *win)
/* NOLINTEND(readability-non-const-parameter) */
/* clang-format on */
