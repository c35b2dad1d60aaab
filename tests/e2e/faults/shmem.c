/* Wraps OpenSHMEM by symbol, since its profiling interface is optional. So this needs no runtime to build. */
#include "inject.h"

void shmem_init(void);
void shmem_finalize(void);
void *shmem_align(size_t alignment, size_t bytes);
int shmem_my_pe(void);
void shmem_putmem(void *remote, const void *source, size_t bytes, int peer);
void shmem_getmem(void *into, const void *remote, size_t bytes, int peer);
void shmem_putmem_nbi(void *remote, const void *source, size_t bytes, int peer);
void shmem_getmem_nbi(void *into, const void *remote, size_t bytes, int peer);
void shmem_ctx_putmem(void *context, void *remote, const void *source, size_t bytes, int peer);
void shmem_iput64(void *remote, const void *source, ptrdiff_t remote_stride, ptrdiff_t stride, size_t count, int peer);
void shmem_quiet(void);
void shmem_barrier_all(void);
unsigned long long shmem_ulonglong_atomic_fetch_add(unsigned long long *remote, unsigned long long value, int peer);
void shmem_fcollect32(void *into, const void *source, size_t words, int first, int log_stride, int pes, long *sync);
void shmem_int_sum_to_all(int *into, const int *source, int count, int first, int log_stride, int pes, int *work,
                          long *sync);
void shmem_uint_atomic_inc(unsigned *remote, int peer);
void shmem_uint_atomic_set(unsigned *remote, unsigned value, int peer);
unsigned shmem_uint_atomic_fetch(const unsigned *remote, int peer);

static fault_action decide(const char *name, const void *local, size_t bytes, int peer, const void *remote)
{
    return fault_at((fault_call){name, FAULT_NEXT(shmem_my_pe)(), peer, bytes, local, (uintptr_t)remote});
}

void shmem_putmem(void *remote, const void *source, size_t bytes, int peer)
{
    const fault_action action = decide(__func__, source, bytes, peer, remote);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_putmem)(remote, fault_source(action, source, bytes), bytes, peer);
}

void shmem_ctx_putmem(void *context, void *remote, const void *source, size_t bytes, int peer)
{
    const fault_action action = decide(__func__, source, bytes, peer, remote);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_ctx_putmem)(context, remote, fault_source(action, source, bytes), bytes, peer);
}

void shmem_iput64(void *remote, const void *source, ptrdiff_t remote_stride, ptrdiff_t stride, size_t count, int peer)
{
    const fault_action action = decide(__func__, source, 8 * count, peer, remote);
    source = fault_source(action, source, 8 * count * (size_t)stride);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_iput64)(remote, source, remote_stride, stride, count, peer);
}

void shmem_getmem(void *into, const void *remote, size_t bytes, int peer)
{
    const fault_action action = decide(__func__, into, bytes, peer, remote);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_getmem)(into, remote, bytes, peer);
    if (action == FAULT_CORRUPT)
        fault_flip(into);
}

/* `corrupt` spoils the fetched word, and `drop` loses the addition. */
unsigned long long shmem_ulonglong_atomic_fetch_add(unsigned long long *remote, unsigned long long value, int peer)
{
    const fault_action action = decide(__func__, NULL, sizeof value, peer, remote);
    value = FAULT_NEXT(shmem_ulonglong_atomic_fetch_add)(remote, action == FAULT_DROP ? 0 : value, peer);
    if (action == FAULT_CORRUPT)
        fault_flip(&value);
    return value;
}

void shmem_uint_atomic_inc(unsigned *remote, int peer)
{
    if (decide(__func__, NULL, sizeof *remote, peer, remote) != FAULT_DROP)
        FAULT_NEXT(shmem_uint_atomic_inc)(remote, peer);
}

void shmem_uint_atomic_set(unsigned *remote, unsigned value, int peer)
{
    if (decide(__func__, NULL, sizeof value, peer, remote) != FAULT_DROP)
        FAULT_NEXT(shmem_uint_atomic_set)(remote, value, peer);
}

unsigned shmem_uint_atomic_fetch(const unsigned *remote, int peer)
{
    unsigned value = FAULT_NEXT(shmem_uint_atomic_fetch)(remote, peer);
    if (decide(__func__, NULL, sizeof value, peer, remote) == FAULT_CORRUPT)
        fault_flip(&value);
    return value;
}

/* The barrier waits for whatever the other ranks still write here, or read. */
static void spoil_result(const char *name, void *into, size_t bytes)
{
    FAULT_NEXT(shmem_barrier_all)();
    if (decide(name, into, bytes, -1, NULL) == FAULT_CORRUPT)
        fault_flip(into);
}

void shmem_fcollect32(void *into, const void *source, size_t words, int first, int log_stride, int pes, long *sync)
{
    FAULT_NEXT(shmem_fcollect32)(into, source, words, first, log_stride, pes, sync);
    spoil_result(__func__, into, words * 4);
}

void shmem_int_sum_to_all(int *into, const int *source, int count, int first, int log_stride, int pes, int *work,
                          long *sync)
{
    FAULT_NEXT(shmem_int_sum_to_all)(into, source, count, first, log_stride, pes, work, sync);
    spoil_result(__func__, into, (size_t)count * sizeof *into);
}

void shmem_init(void)
{
    fault_in(__func__);
    FAULT_NEXT(shmem_init)();
}

void *shmem_align(size_t alignment, size_t bytes)
{
    fault_in(__func__);
    return FAULT_NEXT(shmem_align)(alignment, bytes);
}

void shmem_finalize(void)
{
    fault_in(__func__);
    FAULT_NEXT(shmem_finalize)();
}

void shmem_putmem_nbi(void *remote, const void *source, size_t bytes, int peer)
{
    const fault_action action = decide(__func__, source, bytes, peer, remote);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_putmem_nbi)(remote, fault_source(action, source, bytes), bytes, peer);
}

void shmem_getmem_nbi(void *into, const void *remote, size_t bytes, int peer)
{
    const fault_action action = decide(__func__, into, bytes, peer, remote);
    if (action != FAULT_DROP)
        FAULT_NEXT(shmem_getmem_nbi)(into, remote, bytes, peer);
    if (action == FAULT_CORRUPT) {
        FAULT_NEXT(shmem_quiet)();
        fault_flip(into);
    }
}

/* Only traced. */
void shmem_quiet(void)
{
    decide(__func__, NULL, 0, -1, NULL);
    FAULT_NEXT(shmem_quiet)();
}
