/* The operations of payload.h, on memory that may be a GPU's. Each is complete when it returns. */
#ifndef HT_WORKER_BUFFERS_ACCESS_H
#define HT_WORKER_BUFFERS_ACCESS_H

#include <stdbool.h>

#include "worker/buffers/payload.h"

void ht_device_write(void *memory, size_t bytes, ht_payload payload);
size_t ht_device_compare(const void *memory, size_t bytes, ht_payload payload);
void ht_device_read(const void *memory, size_t bytes);
unsigned char ht_device_byte(const void *memory);

/* Copies from and to the host's own memory. */
void ht_access_store(bool on_device, void *memory, const void *from, size_t bytes);
void ht_access_load(bool on_device, void *into, const void *memory, size_t bytes);

static inline void ht_access_write(bool on_device, void *memory, size_t bytes, ht_payload payload)
{
    if (on_device)
        ht_device_write(memory, bytes, payload);
    else
        ht_payload_write(memory, bytes, payload);
}

static inline size_t ht_access_compare(bool on_device, const void *memory, size_t bytes, ht_payload payload)
{
    return on_device ? ht_device_compare(memory, bytes, payload) : ht_payload_compare(memory, bytes, payload);
}

static inline void ht_access_read(bool on_device, const void *memory, size_t bytes)
{
    if (on_device)
        ht_device_read(memory, bytes);
    else
        ht_payload_read(memory, bytes);
}

static inline unsigned char ht_access_byte(bool on_device, const void *memory)
{
    return on_device ? ht_device_byte(memory) : *(const unsigned char *)memory;
}

#endif
