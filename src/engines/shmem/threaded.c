/* Engine shmem's loops for --threads: those of kernels.c, on the thread's own context. */
#include "engines/shmem/runtime.h"
#include "worker/api/one_sided.h"

typedef struct {
    shmem_ctx_t context;
    char *send, *recv;
    size_t bytes, stride;
    int peer, window;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    const ht_shmem_state *state = job->state;
    return (view){state->context, ht_send_buffer(job), ht_recv_buffer(job), job->payload_bytes,
                  job->stride,    job->peer,           job->window};
}

HT_INLINE void transfer(const view *v, ht_op op, bool is_window)
{
    size_t at = 0;
    for (int left = is_window ? v->window : 1; left > 0; left--, at += v->stride) {
        if (op == HT_OP_PUT)
            shmem_ctx_putmem(v->context, v->recv + at, v->send + at, v->bytes, v->peer);
        else if (op == HT_OP_GET)
            shmem_ctx_getmem(v->context, v->recv + at, v->send + at, v->bytes, v->peer);
        else if (op == HT_OP_PUT_NBI)
            shmem_ctx_putmem_nbi(v->context, v->recv + at, v->send + at, v->bytes, v->peer);
        else
            shmem_ctx_getmem_nbi(v->context, v->recv + at, v->send + at, v->bytes, v->peer);
    }
    if (op != HT_OP_GET)
        shmem_ctx_quiet(v->context);
}

/* clang-format off */
#define EACH_OP(X) X(PUT) X(GET) X(PUT_NBI) X(GET_NBI)
#define LOOPS(op) HT_LOOP(single_##op, transfer, HT_OP_##op, false) HT_LOOP(stream_##op, transfer, HT_OP_##op, true)
#define ROWS(op) HT_ROW(SINGLE, HT_OP_##op, single_##op, NULL, false), HT_ROW(STREAM, HT_OP_##op, stream_##op, NULL, false),

EACH_OP(LOOPS)

const ht_kernel HT_SHMEM_THREADED[] = {EACH_OP(ROWS) HT_LAST_ROW};
/* clang-format on */
