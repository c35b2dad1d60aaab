/* Moves a message with gaps: by one strided call where OpenSHMEM has one for its blocks, and else block by block. */
#ifndef HT_ENGINES_SHMEM_BLOCKS_H
#define HT_ENGINES_SHMEM_BLOCKS_H

#include "engines/shmem/runtime.h"

typedef void ht_strided_call(void *to, const void *from, ptrdiff_t to_stride, ptrdiff_t from_stride, size_t count,
                             int peer);

typedef struct {
    ht_strided_call *put, *get; /* or NULL */
    size_t bytes, stride_bytes, count;
    ptrdiff_t stride; /* in blocks */
} ht_blocks;

static inline ht_blocks ht_blocks_of(const ht_job *job)
{
    const size_t bytes = job->plan->spacing.block_bytes, stride = job->plan->spacing.stride_bytes;
    if (bytes == 0)
        return (ht_blocks){0};
    ht_blocks blocks = {NULL, NULL, bytes, stride, job->payload_bytes / bytes, (ptrdiff_t)(stride / bytes)};
    const bool is_aligned = stride % bytes == 0 && job->send_at % bytes == 0 && job->recv_at % bytes == 0;
    if (is_aligned && (bytes == 4 || bytes == 8 || bytes == 16)) {
        blocks.put = bytes == 4 ? shmem_iput32 : bytes == 8 ? shmem_iput64 : shmem_iput128;
        blocks.get = bytes == 4 ? shmem_iget32 : bytes == 8 ? shmem_iget64 : shmem_iget128;
    }
    return blocks;
}

/* `op` is HT_OP_PUT or HT_OP_GET: there are no strided calls that do not block. */
HT_INLINE void ht_blocks_move(const ht_blocks *blocks, ht_op op, char *to, const char *from, int peer)
{
    if (blocks->put) {
        (op == HT_OP_PUT ? blocks->put : blocks->get)(to, from, blocks->stride, blocks->stride, blocks->count, peer);
        return;
    }
    for (size_t at = 0, left = blocks->count; left > 0; left--, at += blocks->stride_bytes)
        (op == HT_OP_PUT ? shmem_putmem : shmem_getmem)(to + at, from + at, blocks->bytes, peer);
}

#endif
