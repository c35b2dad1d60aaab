/* The operations of payload.h on a job's region, which may be a GPU's. Each is complete when it returns. */
#ifndef HT_WORKER_BUFFERS_ACCESS_H
#define HT_WORKER_BUFFERS_ACCESS_H

#include "worker/api/engine.h"
#include "worker/buffers/payload.h"

void ht_access_write(const ht_job *job, void *memory, size_t bytes, ht_payload payload);
size_t ht_access_compare(const ht_job *job, const void *memory, size_t bytes, ht_payload payload);
void ht_access_read(const ht_job *job, const void *memory, size_t bytes);
unsigned char ht_access_byte(const ht_job *job, const void *memory);

/* Copies from and to the host's own memory, of at most HT_CUDA_SCRATCH_BYTES. */
void ht_access_store(const ht_job *job, void *memory, const void *from, size_t bytes);
void ht_access_load(const ht_job *job, void *into, const void *memory, size_t bytes);

#endif
