/* Message buffers in the host's memory. */
#ifndef HT_WORKER_BUFFERS_HOST_H
#define HT_WORKER_BUFFERS_HOST_H

#include <stddef.h>

#include "common/base/status.h"

/* Page-aligned and untouched; the caller frees it with free(). */
ht_status ht_host_allocate(size_t bytes, void **memory, ht_error *error);

/* For allocators that promise no alignment: ask for ht_host_padded(bytes), and use it from ht_host_align(memory). */
size_t ht_host_padded(size_t bytes);
char *ht_host_align(void *memory);

/* The error for an allocator, named by `from`, that is out of memory. */
ht_status ht_out_of_memory(const char *from, size_t bytes, ht_error *error);

/* The error for a runtime's heap, of the `kind` that it calls it. The size to ask for follows `remedy` directly. */
ht_status ht_heap_too_small(const char *kind, const char *remedy, size_t bytes, ht_error *error);

#endif
