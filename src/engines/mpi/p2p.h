/* What the files of engine mpi share: its set-up (engine.c), sends (p2p.c) and collectives. */
#ifndef HT_ENGINES_MPI_P2P_H
#define HT_ENGINES_MPI_P2P_H

#include "engines/mpi/runtime.h"

/* The arguments of the collectives that take one for each rank. */
typedef struct {
    int *counts, *displacements, *byte_displacements, *shares;
    MPI_Aint *addresses; /* the same bytes, for a neighbourhood collective */
    MPI_Datatype *types;
} ht_mpi_vectors;

/* A collective is timed a call at a time, so its loop only loads these. */
typedef struct {
    void *send, *recv;
    int count, root;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
    ht_mpi_vectors each;
    struct ht_mpi_pieces *pieces; /* of a composition, or NULL */
} ht_mpi_arguments;

typedef struct {
    ht_mpi_arguments collective;
    MPI_Comm topology; /* of a neighbourhood collective; made only where the plan has a `comm` */
    ht_region region;
    void *memory; /* from MPI_Alloc_mem */
    ht_mpi_message message;
    MPI_Request *requests; /* two windows */
    int persistent;        /* how many of them are persistent ones, to be freed */
} ht_p2p_state;

extern const ht_kernel HT_P2P_SENDS[], HT_P2P_COLLECTIVES[], HT_P2P_COMPOSITIONS[], HT_P2P_HALOS[];

/* Sets the state's `collective`. */
void ht_p2p_bind_collective(ht_job *job);

/* The kernel that a classic program runs in this one's place, or this one. */
const ht_kernel *ht_p2p_classic_kernel(const ht_kernel *kernel, const ht_plan *plan);

bool ht_p2p_sends_eagerly(ht_job *job);
void ht_p2p_make_persistent(ht_job *job);
void ht_p2p_free_persistent(ht_p2p_state *state);

/* The vectors start zeroed. */
void ht_mpi_vectors_set(ht_mpi_vectors *vectors, const ht_job *job, const ht_mpi_message *message);
void ht_mpi_vectors_free(ht_mpi_vectors *vectors);

#endif
