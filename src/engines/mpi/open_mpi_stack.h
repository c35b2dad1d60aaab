/*
 * Sees which of Open MPI's functions run a collective. The library says nothing when an algorithm falls back, or when
 * another component serves the call. But a rank that waits calls the progress callbacks, and one of ours reads the
 * stack.
 */
#ifndef HT_ENGINES_MPI_OPEN_MPI_STACK_H
#define HT_ENGINES_MPI_OPEN_MPI_STACK_H

#include "worker/api/algorithms.h"

/* Plain data, and the same on every rank. */
typedef struct {
    bool failed;                            /* the library refused the call */
    bool has_waited;                        /* and so there is a stack */
    char component[32];                     /* that served it in place of `tuned`, as in han; or empty */
    char function[HT_ALGORITHM_NAME_BYTES]; /* the innermost algorithm of this collective, as in intra_ring; or empty */
} ht_open_mpi_call;

/* Every rank calls it. It runs the job's kernel, and again while there is no stack, or no name that is needed. */
ht_open_mpi_call ht_open_mpi_watch(ht_job *job, const char *collective, bool needs_name);

#endif
