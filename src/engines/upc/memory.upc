/* Engine upc's shared memory. */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "engines/upc/runtime.h"
#include "worker/buffers/host.h"

#ifdef __BERKELEY_UPC__
#define HEAP_REMEDY "give upcrun -shared-heap="
#else
#define HEAP_REMEDY "start with -fupc-heap-"
#endif

/* Each element lies with its own thread. */
static ht_upc_address shared region_of[THREADS];
static strict shared long flag_of[THREADS];

/* A collective takes one address for all threads, so their regions must be the blocks of one array. */
static ht_upc_address allocate(const ht_job *job)
{
    const size_t bytes = ht_host_padded(job->region_bytes);
    if (!job->kernel->collective)
        return (ht_upc_address)upc_alloc(bytes);
    shared char *blocks = (shared char *)upc_all_alloc(THREADS, bytes);
    return blocks == NULL ? (ht_upc_address)blocks : (ht_upc_address)(blocks + MYTHREAD);
}

ht_status ht_upc_open(ht_job *job, ht_error *error)
{
    ht_upc_state *state = ht_new(1, sizeof *state);
    job->state = state;
    state->regions = ht_new((size_t)THREADS, sizeof(ht_upc_address));
    state->allocation = allocate(job);
    if (state->allocation == NULL)
        return ht_heap_too_small("shared", HEAP_REMEDY, job->region_bytes, error);

    char *start = (char *)state->allocation;
    long padding = ht_host_align(start) - start;
    if (job->kernel->collective)
        job->team->broadcast(job->team, &padding, sizeof padding, 0);
    job->base = start + padding;
    region_of[MYTHREAD] = state->regions[MYTHREAD] = state->allocation + padding;
    return HT_OK;
}

void ht_upc_configure(ht_job *job)
{
    ht_upc_state *state = job->state;
    for (int i = 0; i < job->peer_count; i++)
        state->regions[job->peers[i]] = region_of[job->peers[i]];
    if (job->role != HT_ROLE_IDLE) {
        state->regions[job->peer] = region_of[job->peer];
        state->peer_flag = (ht_upc_flag)&flag_of[job->peer];
    }
    state->own_flag = (ht_upc_flag)&flag_of[MYTHREAD];
    state->turn = 0;
    *state->own_flag = 0;
    upc_barrier;
}

void ht_upc_quiesce(ht_job *job)
{
    (void)job;
    upc_barrier;
}

void ht_upc_close(ht_job *job)
{
    ht_upc_state *state = job->state;
    upc_barrier;
    if (!job->kernel->collective || MYTHREAD == 0)
        upc_free(state->allocation);
    free(state->regions);
    free(state);
}
