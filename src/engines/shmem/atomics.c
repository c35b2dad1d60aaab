/* Engine shmem's atomics. They use the unsigned calls of each width, whose sums may wrap. */
#include <string.h>

#include "engines/shmem/runtime.h"
#include "worker/api/one_sided.h"

typedef struct {
    char *send, *recv;
    size_t stride;
    int peer, window;
    uint64_t comparand;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    return (view){ht_send_buffer(job), ht_recv_buffer(job), job->stride, job->peer, job->window, job->comparand};
}

/* One atomic on the slot that is `at` bytes past the first. What it fetches goes to the same place on this rank. */
#define ISSUE(name, type)                                                                  \
    HT_INLINE void issue_##name(const view *v, ht_op op, size_t at)                        \
    {                                                                                      \
        typedef type word;                                                                 \
        word *const slot = (void *)(v->recv + at), comparand = 0;                          \
        const word operand = *(const word *)(const void *)(v->send + at);                  \
        memcpy(&comparand, &v->comparand, sizeof comparand);                               \
        if (op == HT_OP_FETCH_ADD)                                                         \
            *slot = shmem_##name##_atomic_fetch_add(slot, operand, v->peer);               \
        else if (op == HT_OP_FETCH_INC)                                                    \
            *slot = shmem_##name##_atomic_fetch_inc(slot, v->peer);                        \
        else if (op == HT_OP_COMPARE_SWAP)                                                 \
            *slot = shmem_##name##_atomic_compare_swap(slot, comparand, operand, v->peer); \
        else if (op == HT_OP_SWAP)                                                         \
            *slot = shmem_##name##_atomic_swap(slot, operand, v->peer);                    \
        else if (op == HT_OP_FETCH)                                                        \
            *slot = shmem_##name##_atomic_fetch(slot, v->peer);                            \
        else if (op == HT_OP_ADD)                                                          \
            shmem_##name##_atomic_add(slot, operand, v->peer);                             \
        else if (op == HT_OP_INC)                                                          \
            shmem_##name##_atomic_inc(slot, v->peer);                                      \
        else                                                                               \
            shmem_##name##_atomic_set(slot, operand, v->peer);                             \
    }

ISSUE(uint, unsigned)
ISSUE(ulonglong, unsigned long long)

HT_INLINE void issue(const view *v, ht_op op, bool narrow, size_t at)
{
    if (narrow)
        issue_uint(v, op, at);
    else
        issue_ulonglong(v, op, at);
}

HT_INLINE void fetching(const view *v, ht_op op, bool narrow)
{
    issue(v, op, narrow, 0);
}

/* These return before they have taken effect. Without a window, it is 1. */
HT_INLINE void posted(const view *v, ht_op op, bool narrow)
{
    size_t at = 0;
    for (int slot = 0; slot < v->window; slot++, at += v->stride)
        issue(v, op, narrow, at);
    shmem_quiet();
}

#define LOOP(iteration, op)                                                          \
    HT_LOOP(narrow_##op, iteration, HT_OP_##op, true)                                \
    HT_LOOP(wide_##op, iteration, HT_OP_##op, false)                                 \
    static void loop_##op(ht_job *job, uint64_t iterations)                          \
    {                                                                                \
        (job->plan->type == HT_TYPE_INT ? narrow_##op : wide_##op)(job, iterations); \
    }

LOOP(fetching, FETCH_ADD)
LOOP(fetching, FETCH_INC)
LOOP(fetching, COMPARE_SWAP)
LOOP(fetching, SWAP)
LOOP(fetching, FETCH)
LOOP(posted, ADD)
LOOP(posted, INC)
LOOP(posted, SET)

#define ROW(pattern, op) HT_ROW(pattern, HT_OP_##op, loop_##op, NULL, false)

const ht_kernel HT_SHMEM_ATOMICS[] = {
    ROW(SINGLE, FETCH_ADD), ROW(SINGLE, FETCH_INC), ROW(SINGLE, COMPARE_SWAP), ROW(SINGLE, SWAP),
    ROW(SINGLE, FETCH),     ROW(SINGLE, ADD),       ROW(SINGLE, INC),          ROW(SINGLE, SET),
    ROW(STREAM, ADD),       ROW(STREAM, INC),       ROW(STREAM, SET),          HT_LAST_ROW,
};
