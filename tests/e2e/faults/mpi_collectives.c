/*
 * Wraps the collective that FAULT_CALL names; halftrip's own go by their PMPI_ names. `corrupt` flips a
 * byte of the result; `drop` gives zeros to a reduction, and skips a barrier. In the trace, the peer is the root, the
 * addresses are the source (0 for MPI_IN_PLACE) and the result, and halftrip's own barriers are `line-up`.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "inject.h"

enum { NO_ROOT = -1, MAX_DROPPED_BYTES = 4096 };

static bool any_seen;

static fault_action decide(const char *name, const void *source, const void *result, int root)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return fault_at((fault_call){name, rank, root, 0, source == MPI_IN_PLACE ? NULL : source, (uintptr_t)result});
}

/* halftrip gives each algorithm a communicator of that name. */
static bool is_spared(MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    const char *wanted = getenv("FAULT_COMM"), *unless = getenv("FAULT_UNLESS");
    if (wanted)
        PMPI_Comm_get_name(comm, name, &length);
    return (wanted && strcmp(wanted, name) != 0) || (unless && getenv(unless));
}

static fault_action before(const char *name, MPI_Comm comm, const void **source, const void *result, int root)
{
    static const double ZEROS[MAX_DROPPED_BYTES / sizeof(double)];
    const char *wanted = getenv("FAULT_CALL");
    if (!wanted || strcmp(wanted, name) != 0 || is_spared(comm))
        return FAULT_NONE;
    any_seen = true;
    const fault_action action = decide(name, *source, result, root);
    if (action == FAULT_DROP)
        *source = ZEROS;
    return action;
}

static int after(fault_action action, void *result, int code)
{
    if (action == FAULT_CORRUPT)
        fault_flip(result);
    return code;
}

int PMPI_Barrier(MPI_Comm comm)
{
    if (any_seen)
        decide("line-up", NULL, NULL, NO_ROOT);
    return FAULT_NEXT(PMPI_Barrier)(comm);
}

int PMPI_Gatherv(const void *from, int count, MPI_Datatype type, void *into, const int counts[], const int offsets[],
                 MPI_Datatype into_type, int root, MPI_Comm comm)
{
    fault_in(__func__);
    return FAULT_NEXT(PMPI_Gatherv)(from, count, type, into, counts, offsets, into_type, root, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    return before(__func__, comm, &(const void *){NULL}, NULL, NO_ROOT) == FAULT_DROP ? MPI_SUCCESS
                                                                                      : FAULT_NEXT(MPI_Barrier)(comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const fault_action action = before(__func__, comm, &(const void *){data}, data, root);
    return after(action, data, PMPI_Bcast(data, count, type, root, comm));
}

/* `corrupt` waits for the result. */
int MPI_Iallreduce(const void *from, void *into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request *request)
{
    const fault_action action = before(__func__, comm, &from, into, NO_ROOT);
    const int code = PMPI_Iallreduce(from, into, count, type, op, comm, request);
    if (action == FAULT_CORRUPT)
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    return after(action, into, code);
}

/* clang-format off */
#define LIST(...) __VA_ARGS__
#define WRAP(name, its_root, parameters, arguments) \
    int name(const void *from, LIST parameters, MPI_Comm comm) \
    { \
        const fault_action action = before(__func__, comm, &from, into, its_root); \
        return after(action, into, FAULT_NEXT(name)(from, LIST arguments, comm)); \
    }

#define ONE(x) int x##_count, MPI_Datatype x##_type
#define EACH(x) const int x##_counts[], const int x##_offsets[], MPI_Datatype x##_type
#define TYPED(x) const int x##_counts[], const int x##_offsets[], const MPI_Datatype x##_type[]
#define PASS_ONE(x) x##_count, x##_type
#define PASS_EACH(x) x##_counts, x##_offsets, x##_type
#define PASS_TYPED PASS_EACH

#define ROOTED(name, sent, received) \
    WRAP(name, root, (sent(from), void *into, received(into), int root), (PASS_##sent(from), into, PASS_##received(into), root))
#define AMONG_ALL(name, sent, received) \
    WRAP(name, NO_ROOT, (sent(from), void *into, received(into)), (PASS_##sent(from), into, PASS_##received(into)))

ROOTED(MPI_Gather, ONE, ONE)
ROOTED(MPI_Gatherv, ONE, EACH)
ROOTED(MPI_Scatter, ONE, ONE)
ROOTED(MPI_Scatterv, EACH, ONE)
AMONG_ALL(MPI_Allgather, ONE, ONE)
AMONG_ALL(MPI_Allgatherv, ONE, EACH)
AMONG_ALL(MPI_Alltoall, ONE, ONE)
AMONG_ALL(MPI_Alltoallv, EACH, EACH)
AMONG_ALL(MPI_Alltoallw, TYPED, TYPED)
WRAP(MPI_Reduce, root, (void *into, ONE(all), MPI_Op op, int root), (into, PASS_ONE(all), op, root))
WRAP(MPI_Allreduce, NO_ROOT, (void *into, ONE(all), MPI_Op op), (into, PASS_ONE(all), op))
WRAP(MPI_Reduce_scatter_block, NO_ROOT, (void *into, ONE(own), MPI_Op op), (into, PASS_ONE(own), op))
WRAP(MPI_Reduce_scatter, NO_ROOT, (void *into, const int counts[], MPI_Datatype type, MPI_Op op), (into, counts, type, op))
/* clang-format on */
