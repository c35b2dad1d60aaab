/* What the files of halftrip-shmem share. It uses only calls that OpenSHMEM 1.4 and 1.5 both have. */
#ifndef HT_ENGINES_SHMEM_RUNTIME_H
#define HT_ENGINES_SHMEM_RUNTIME_H

#include <shmem.h>

#include "worker/api/engine.h"

#if SHMEM_MAJOR_VERSION == 1 && SHMEM_MINOR_VERSION < 4
#error "halftrip-shmem needs OpenSHMEM 1.4 or later"
#endif

#if defined(OSHMEM_MAJOR_VERSION) && OSHMEM_MAJOR_VERSION < 5
#define HT_OPEN_MPI_4
#endif

/* A collective is timed a call at a time, so its loop only loads these. */
typedef struct {
    ht_loop *loop; /* for the plan's type and reduction */
    void *send, *recv, *work;
    size_t count;
    int root, ranks;
} ht_shmem_arguments;

typedef struct {
    ht_shmem_arguments collective;
    void *heap;
    long *flag;          /* symmetric: the last turn whose data has arrived here; in a halo, for each face */
    shmem_ctx_t context; /* of a thread, where `has_context` */
    bool has_context;
    long turn;
} ht_shmem_state;

/* One serves every collective, since a barrier comes between any two. */
extern long ht_shmem_psync[SHMEM_SYNC_SIZE];

extern const ht_engine HT_SHMEM_ENGINE;
extern const ht_kernel HT_SHMEM_TRANSFERS[], HT_SHMEM_ATOMICS[], HT_SHMEM_COLLECTIVES[], HT_SHMEM_HALOS[];

/* These stand in for the rows above, in a plan with threads or with gaps. */
extern const ht_kernel HT_SHMEM_THREADED[], HT_SHMEM_STRIDED[], HT_SHMEM_STRIDED_HALOS[];

#endif
