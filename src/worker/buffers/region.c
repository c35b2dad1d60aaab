#include "worker/buffers/region.h"

#include <stdlib.h>
#include <string.h>

#include "worker/buffers/host.h"
#include "worker/buffers/payload.h"
#include "worker/system/gpu.h"

/* Up to this size, OSU brings managed memory to the host by touching it, and above by a prefetch. */
enum { MAX_TOUCHED_BYTES = 128 * 1024 };

static const ht_cuda *gpu_of(const ht_job *job)
{
    return ht_gpu_in_use(job->team);
}

static ht_memory own_memory(const ht_job *job)
{
    return ht_plan_memory(job->plan, job->team->size, job->team->rank);
}

static ht_status allocate(ht_region *region, ht_job *job, ht_error *error)
{
    const ht_memory memory = own_memory(job);
    if (!ht_memory_is_device(memory)) {
        const ht_status status = ht_host_allocate(job->region_bytes, &region->host, error);
        job->base = region->host;
        return status;
    }

    const size_t padded = ht_host_padded(job->region_bytes);
    if (ht_cuda_allocate(gpu_of(job), padded, ht_memory_is_managed(memory), &region->device, error) ||
        (job->plan->stage && ht_cuda_allocate_pinned(gpu_of(job), padded, &region->pinned, error))) {
        ht_error_prefix(error, "on rank %d (%s), ", job->team->rank, job->team->host);
        return HT_FAILED;
    }
    job->device = ht_host_align(region->device);
    job->base = region->pinned ? ht_host_align(region->pinned) : job->device;
    ht_region_make_resident(job);
    return HT_OK;
}

ht_status ht_region_allocate(ht_region *region, ht_job *job, ht_error *error)
{
    const ht_status status = allocate(region, job, error);
    if (status)
        ht_plan_advise_smaller(job->plan, error);
    return status;
}

void ht_region_free(ht_region *region, const ht_job *job)
{
    free(region->host);
    ht_cuda_free(gpu_of(job), region->device);
    ht_cuda_free_pinned(gpu_of(job), region->pinned);
}

void ht_region_make_resident(const ht_job *job)
{
    if (job->device && ht_memory_is_managed(own_memory(job))) {
        ht_cuda_prefetch(gpu_of(job), job->device, job->region_bytes, own_memory(job) == HT_MEMORY_MANAGED_HOST);
        ht_cuda_finish(gpu_of(job));
    }
}

static void migrate(const ht_job *job, size_t at)
{
    const ht_memory memory = own_memory(job);
    if (!ht_memory_is_managed(memory))
        return;
    const bool to_host = memory == HT_MEMORY_MANAGED_HOST, touches = to_host && job->extent_bytes <= MAX_TOUCHED_BYTES;
    for (int slot = 0; slot < job->window; slot++, at += job->stride) {
        if (touches)
            ht_payload_read(job->device + at, job->extent_bytes);
        else
            ht_cuda_prefetch(gpu_of(job), job->device + at, job->extent_bytes, to_host);
    }
    if (!touches)
        ht_cuda_finish(gpu_of(job));
}

/* With a constant length, each copy is a load and a store, as in a loop over an application's own elements. */
HT_INLINE void copy_blocks(char *to, size_t to_stride, const char *from, size_t from_stride, size_t count, size_t bytes)
{
    for (; count > 0; count--, to += to_stride, from += from_stride)
        memcpy(to, from, bytes);
}

HT_INLINE void pack_message(const ht_job *job, char *packed, char *spread, bool outward, size_t block)
{
    const size_t stride = job->plan->spacing.stride_bytes, count = job->payload_bytes / block;
    if (outward)
        copy_blocks(packed, block, spread, stride, count, block);
    else
        copy_blocks(spread, stride, packed, block, count, block);
}

/* A halo's packed faces follow each other, as one collective's blocks do. */
static void pack(const ht_job *job, size_t at, bool outward)
{
    const size_t block = job->plan->spacing.block_bytes;
    char *packed = job->base + at, *spread = packed + job->unpacked_at;
    for (int left = job->neighbours ? job->neighbours->out : job->window; left > 0; left--) {
        if (block == sizeof(float))
            pack_message(job, packed, spread, outward, sizeof(float));
        else if (block == sizeof(double))
            pack_message(job, packed, spread, outward, sizeof(double));
        else if (block == 2 * sizeof(double))
            pack_message(job, packed, spread, outward, 2 * sizeof(double));
        else
            pack_message(job, packed, spread, outward, block);
        packed += job->neighbours ? job->payload_bytes : job->stride;
        spread += job->neighbours ? job->extent_bytes : job->stride;
    }
}

static void stage(const ht_job *job, size_t at, bool outward)
{
    if (job->unpacked_at)
        pack(job, at, outward);
    if (!job->device || job->extent_bytes == 0)
        return;
    if (job->plan->classic.migrates) {
        migrate(job, at);
        return;
    }
    for (int slot = 0; slot < job->window; slot++, at += job->stride) {
        if (outward)
            ht_cuda_copy_out(gpu_of(job), job->base + at, job->device + at, job->extent_bytes);
        else
            ht_cuda_copy_in(gpu_of(job), job->device + at, job->base + at, job->extent_bytes);
    }
    ht_cuda_finish(gpu_of(job));
}

void ht_stage_out(const ht_job *job)
{
    stage(job, job->send_at, true);
}

void ht_stage_in(const ht_job *job)
{
    stage(job, job->recv_at, false);
}
