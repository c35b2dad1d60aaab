/* A job's region, in the memory that the plan gives this rank, and the copies of --stage. */
#ifndef HT_WORKER_BUFFERS_REGION_H
#define HT_WORKER_BUFFERS_REGION_H

#include "worker/api/engine.h"

/* What was allocated. It starts zeroed. */
typedef struct {
    void *host, *device, *pinned;
} ht_region;

/* Sets the job's `base` and `device`. Free the region also after a failure. */
ht_status ht_region_allocate(ht_region *region, ht_job *job, ht_error *error);
void ht_region_free(ht_region *region, const ht_job *job);

/* Moves managed memory to its side, device or host, wherever its pages have gone. It leaves other memory alone. */
void ht_region_make_resident(const ht_job *job);

/*
 * For staged kernels: the window's sources from the device to pinned memory, and its destinations back. The copies
 * are complete on return. A rank whose buffers are in host memory has nothing to copy. Where the plan `migrates`,
 * managed buffers are moved to their side instead; and where the job has `unpacked_at`, blocks are packed and unpacked.
 */
void ht_stage_out(const ht_job *job);
void ht_stage_in(const ht_job *job);

#endif
