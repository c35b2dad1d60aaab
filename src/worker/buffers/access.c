/* Device memory is reached in chunks, through the pinned scratch buffer. Managed memory too, so that none migrates. */
#include "worker/buffers/access.h"

#include <string.h>

#include "common/base/arith.h"
#include "worker/system/cuda.h"

enum { CHUNK = HT_CUDA_SCRATCH_BYTES };

/* What follows the first `bytes`, which are whole words. */
static ht_payload past(ht_payload payload, size_t bytes)
{
    return (ht_payload){payload.first + bytes / sizeof payload.first * payload.step, payload.step};
}

static const unsigned char *fetch(const void *memory, size_t at, size_t bytes)
{
    ht_cuda_copy_out(ht_cuda_scratch(), (const char *)memory + at, bytes);
    ht_cuda_finish();
    return ht_cuda_scratch();
}

void ht_device_write(void *memory, size_t bytes, ht_payload payload)
{
    for (size_t at = 0; at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        ht_payload_write(ht_cuda_scratch(), length, past(payload, at));
        ht_cuda_copy_in((char *)memory + at, ht_cuda_scratch(), length);
        ht_cuda_finish();
    }
}

size_t ht_device_compare(const void *memory, size_t bytes, ht_payload payload)
{
    for (size_t at = 0; at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        const size_t right = ht_payload_compare(fetch(memory, at, length), length, past(payload, at));
        if (right < length)
            return at + right;
    }
    return bytes;
}

void ht_device_read(const void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CHUNK)
        fetch(memory, at, ht_min(bytes - at, CHUNK));
}

unsigned char ht_device_byte(const void *memory)
{
    return *fetch(memory, 0, 1);
}

void ht_access_store(bool on_device, void *memory, const void *from, size_t bytes)
{
    if (!on_device)
        memcpy(memory, from, bytes);
    for (size_t at = 0; on_device && at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        memcpy(ht_cuda_scratch(), (const char *)from + at, length);
        ht_cuda_copy_in((char *)memory + at, ht_cuda_scratch(), length);
        ht_cuda_finish();
    }
}

void ht_access_load(bool on_device, void *into, const void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CHUNK) {
        const size_t length = ht_min(bytes - at, CHUNK);
        memcpy((char *)into + at, on_device ? fetch(memory, at, length) : (const unsigned char *)memory + at, length);
    }
}
