/* Device memory is reached in chunks, through the pinned scratch buffer. Managed memory too, so that none migrates. */
#include "worker/buffers/access.h"

#include <string.h>

#include "common/base/arith.h"
#include "worker/system/gpu.h"

enum { CHUNK = HT_CUDA_SCRATCH_BYTES };

/* What follows the first `bytes`, which are whole words. */
static ht_payload past(ht_payload payload, size_t bytes)
{
    return (ht_payload){payload.first + bytes / sizeof payload.first * payload.step, payload.step};
}

/* A chunk of the region, where the host can read it. */
static const unsigned char *fetch(const ht_job *job, const void *memory, size_t bytes)
{
    if (!job->device)
        return memory;
    const ht_cuda *gpu = ht_gpu_in_use(job->team);
    ht_cuda_copy_out(gpu, gpu->scratch, memory, bytes);
    ht_cuda_finish(gpu);
    return gpu->scratch;
}

/* Where the host writes a chunk of the region; `commit` then takes it there. */
static void *draft(const ht_job *job, void *memory)
{
    return job->device ? ht_gpu_in_use(job->team)->scratch : memory;
}

static void commit(const ht_job *job, void *memory, size_t bytes)
{
    if (!job->device)
        return;
    const ht_cuda *gpu = ht_gpu_in_use(job->team);
    ht_cuda_copy_in(gpu, memory, gpu->scratch, bytes);
    ht_cuda_finish(gpu);
}

void ht_access_write(const ht_job *job, void *memory, size_t bytes, ht_payload payload)
{
    for (size_t at = 0; at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        ht_payload_write(draft(job, (char *)memory + at), length, past(payload, at));
        commit(job, (char *)memory + at, length);
    }
}

size_t ht_access_compare(const ht_job *job, const void *memory, size_t bytes, ht_payload payload)
{
    for (size_t at = 0; at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        const size_t right =
            ht_payload_compare(fetch(job, (const char *)memory + at, length), length, past(payload, at));
        if (right < length)
            return at + right;
    }
    return bytes;
}

void ht_access_read(const ht_job *job, const void *memory, size_t bytes)
{
    if (!job->device)
        ht_payload_read(memory, bytes);
    for (size_t at = 0; job->device && at < bytes; at += CHUNK)
        fetch(job, (const char *)memory + at, ht_min(bytes - at, CHUNK));
}

unsigned char ht_access_byte(const ht_job *job, const void *memory)
{
    return *fetch(job, memory, 1);
}

void ht_access_store(const ht_job *job, void *memory, const void *from, size_t bytes)
{
    memcpy(draft(job, memory), from, bytes);
    commit(job, memory, bytes);
}

void ht_access_load(const ht_job *job, void *into, const void *memory, size_t bytes)
{
    memcpy(into, fetch(job, memory, bytes), bytes);
}
