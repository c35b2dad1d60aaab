/*
 * Wraps the neighbourhood collective that FAULT_CALL names, and waits for it if it is hit. `corrupt` flips a byte of
 * the result, `drop` loses its first block, and `swap` exchanges the first two.
 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "inject.h"

typedef struct {
    fault_action action;
    char *result, *first_before;
    size_t block_bytes;
} hit;

static hit before(const char *name, void *result, int count, MPI_Datatype type)
{
    int rank = 0;
    MPI_Aint lowest = 0, extent = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Type_get_extent(type, &lowest, &extent);
    const size_t bytes = (size_t)count * (size_t)extent;
    const fault_action action = fault_at((fault_call){name, rank, -1, bytes, NULL, (uintptr_t)result});
    return (hit){action, result, action ? memcpy(fault_scratch(bytes), result, bytes) : NULL, bytes};
}

static int after(hit it, MPI_Request *request, int code)
{
    if (it.action && request)
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    if (it.action == FAULT_CORRUPT)
        fault_flip(it.result);
    if (it.action == FAULT_DROP)
        memcpy(it.result, it.first_before, it.block_bytes);
    if (it.action == FAULT_SWAP) {
        memcpy(it.first_before, it.result, it.block_bytes);
        memcpy(it.result, it.result + it.block_bytes, it.block_bytes);
        memcpy(it.result + it.block_bytes, it.first_before, it.block_bytes);
    }
    return code;
}

/* clang-format off */
#define ONE(x) int x##_count, MPI_Datatype x##_type
#define EACH(x) const int x##_counts[], const int x##_offsets[], MPI_Datatype x##_type
#define TYPED(x) const int x##_counts[], const MPI_Aint x##_offsets[], const MPI_Datatype x##_type[]
#define PASS_ONE(x) x##_count, x##_type
#define PASS_EACH(x) x##_counts, x##_offsets, x##_type
#define PASS_TYPED PASS_EACH
#define FIRST_ONE into_count, into_type
#define FIRST_EACH into_counts[0], into_type
#define FIRST_TYPED into_counts[0], into_type[0]

#define WRAP(name, sent, received) \
    int MPI_Neighbor_##name(const void *from, sent(from), void *into, received(into), MPI_Comm comm) \
    { \
        const hit it = before(__func__, into, FIRST_##received); \
        return after(it, NULL, PMPI_Neighbor_##name(from, PASS_##sent(from), into, PASS_##received(into), comm)); \
    } \
    int MPI_Ineighbor_##name(const void *from, sent(from), void *into, received(into), MPI_Comm comm, MPI_Request *request) \
    { \
        const hit it = before(__func__, into, FIRST_##received); \
        return after(it, request, PMPI_Ineighbor_##name(from, PASS_##sent(from), into, PASS_##received(into), comm, request)); \
    }

WRAP(allgather, ONE, ONE)
WRAP(allgatherv, ONE, EACH)
WRAP(alltoall, ONE, ONE)
WRAP(alltoallv, EACH, EACH)
WRAP(alltoallw, TYPED, TYPED)
/* clang-format on */
