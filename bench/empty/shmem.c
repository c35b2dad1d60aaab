/* As much of OpenSHMEM as halftrip-shmem needs to run alone: see count.h. */
#include <stdlib.h>
#include <string.h>

#include "count.h"
#include "shmem_calls.h"

/* clang-format off */
#define COUNTED(name, ...) void name(__VA_ARGS__) { empty_calls++; }

/* NOLINTBEGIN(readability-non-const-parameter): OpenSHMEM's types */
COUNTED(shmem_putmem, void *to, const void *from, size_t bytes, int peer)
COUNTED(shmem_putmem_nbi, void *to, const void *from, size_t bytes, int peer)
COUNTED(shmem_quiet, void)
COUNTED(shmem_fence, void)
COUNTED(shmem_long_atomic_set, long *to, long value, int peer)
COUNTED(shmem_long_wait_until, volatile long *flag, int comparison, long value)
COUNTED(shmem_int_sum_to_all, int *to, const int *from, int count, int first, int log_stride, int ranks, int *work, long *sync)
/* NOLINTEND(readability-non-const-parameter) */

void shmem_init(void) {}
void shmem_finalize(void) {}
int shmem_my_pe(void) { return 0; }
int shmem_n_pes(void) { return 2; }
void shmem_info_get_version(int *major, int *minor) { *major = 1, *minor = 4; }
void shmem_info_get_name(char *name) { *name = '\0'; }
void *shmem_malloc(size_t bytes) { return calloc(1, bytes); }
void *shmem_align(size_t alignment, size_t bytes) { return aligned_alloc(alignment, (bytes / alignment + 1) * alignment); }
void shmem_free(void *memory) { free(memory); }
void shmem_barrier_all(void) {}
void shmem_get64(void *to, const void *from, size_t words, int peer) { memmove(to, from, 8 * words); }
/* clang-format on */
