/* Engine shmem's symmetric memory. */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/environment/machine.h"
#include "engines/shmem/runtime.h"
#include "worker/buffers/host.h"

/* Open MPI 4 ignores the standard's variable, and Open MPI 5 ignores the other. */
#ifdef HT_OPEN_MPI_4
#define HEAP_VARIABLE "SHMEM_SYMMETRIC_HEAP_SIZE"
#else
#define HEAP_VARIABLE "SHMEM_SYMMETRIC_SIZE"
#endif

enum { LARGEST_PAGE = 65536, FLAG_BYTES = 64 };

/* Symmetric because it is in the executable's own data, at one address on every PE: hence no PIE. */
static char global_array[HT_GLOBAL_MIB * HT_MIB + LARGEST_PAGE];

static ht_status use_global(ht_job *job, ht_error *error)
{
    if (job->region_bytes > HT_GLOBAL_MIB * HT_MIB)
        return ht_fail(error, HT_FAILED,
                       "the global array is too small: the buffers need %s, and it has %d MiB\n"
                       "  use --alloc heap, lower --window or --sizes, or build with -DHALFTRIP_GLOBAL_MIB=%llu",
                       ht_label_memory(job->region_bytes).text, HT_GLOBAL_MIB,
                       (unsigned long long)ht_divide_up(job->region_bytes, HT_MIB));
    job->base = ht_host_align(global_array);
    return HT_OK;
}

static ht_status use_heap(ht_job *job, ht_error *error)
{
    ht_shmem_state *state = job->state;
    job->base = state->heap = shmem_align(ht_machine_page_bytes(), job->region_bytes);
    return state->heap ? HT_OK : ht_heap_too_small("symmetric", "set " HEAP_VARIABLE "=", job->region_bytes, error);
}

ht_status ht_shmem_open(ht_job *job, ht_error *error)
{
    ht_shmem_state *state = job->state = ht_new(1, sizeof *state);
    state->flag = ht_must(shmem_align(FLAG_BYTES, FLAG_BYTES));
    return job->plan->alloc == HT_ALLOC_GLOBAL ? use_global(job, error) : use_heap(job, error);
}

void ht_shmem_configure(ht_job *job)
{
    ht_shmem_state *state = job->state;
    *state->flag = state->turn = 0;
    shmem_barrier_all();
}

void ht_shmem_quiesce(ht_job *job)
{
    (void)job;
    shmem_barrier_all();
}

void ht_shmem_close(ht_job *job)
{
    ht_shmem_state *state = job->state;
    if (state->heap)
        shmem_free(state->heap);
    shmem_free(state->flag);
    free(state);
}
