/* What shmem.c has of OpenSHMEM. A library's own shmem.h is known only to its compiler wrapper. */
#ifndef BENCH_EMPTY_SHMEM_CALLS_H
#define BENCH_EMPTY_SHMEM_CALLS_H

#include <stddef.h>

void shmem_init(void);
void shmem_finalize(void);
int shmem_my_pe(void);
int shmem_n_pes(void);
void shmem_info_get_version(int *major, int *minor);
void shmem_info_get_name(char *name);
void *shmem_malloc(size_t bytes);
void *shmem_align(size_t alignment, size_t bytes);
void shmem_free(void *memory);
void shmem_barrier_all(void);
void shmem_get64(void *to, const void *from, size_t words, int peer);

void shmem_putmem(void *to, const void *from, size_t bytes, int peer);
void shmem_putmem_nbi(void *to, const void *from, size_t bytes, int peer);
void shmem_quiet(void);
void shmem_fence(void);
void shmem_long_atomic_set(long *to, long value, int peer);
void shmem_long_wait_until(volatile long *flag, int comparison, long value);
void shmem_int_sum_to_all(int *to, const int *from, int count, int first, int log_stride, int ranks, int *work,
                          long *sync);

#endif
