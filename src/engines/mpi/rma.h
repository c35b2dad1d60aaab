/* What engine rma's windows (rma.c) and its loops (rma_kernels.c) share. */
#ifndef HT_ENGINES_MPI_RMA_H
#define HT_ENGINES_MPI_RMA_H

#include "engines/mpi/runtime.h"

/* A one-byte flag that says "it has arrived", where the synchronisation itself does not tell the target. */
typedef struct {
    MPI_Win win;                 /* of its own, locked throughout, whatever the data's window does */
    volatile unsigned char *own; /* a halo has one for each face */
    unsigned char turn;
} ht_rma_flag;

typedef struct {
    MPI_Win win;
    ht_region region;                           /* where halftrip allocated it */
    bool ready;                                 /* every rank has the window, and it is open for the loops */
    MPI_Aint *bases;                            /* by rank: the displacement of its region */
    int distinct[HT_MAX_FACES], distinct_count; /* the peer, or a halo's neighbours, each once */
    MPI_Group peer_group;
    ht_mpi_message message;
    ht_rma_flag flag;
} ht_rma_state;

#define HT_RMA_IS_ACTIVE(sync) ((sync) == HT_SYNC_PSCW || (sync) == HT_SYNC_FENCE)

extern const ht_kernel HT_RMA_KERNELS[], HT_RMA_STAGED_KERNELS[], HT_RMA_HALOS[];

#endif
