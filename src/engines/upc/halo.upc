/* Engine upc's halo exchange: a put for each face, and behind them a flag for each. */
#include "engines/upc/runtime.h"
#include "worker/api/one_sided.h"

/* clang-format off */
/* Each thread has one for each of HT_MAX_FACES: the last exchange whose data has arrived by it. */
#define FLAGS 6
static strict shared [FLAGS] long flags[FLAGS * THREADS];
/* clang-format on */
static long exchanges;

typedef struct {
    char *volatile send; /* or the compiler may drop a copy that repeats the last */
    size_t recv_at;
    ht_upc_state *state;
    ht_peer_list all;
} view;

HT_INLINE view view_of(const ht_job *job)
{
    view v;
    v.send = ht_send_buffer(job);
    v.recv_at = job->recv_at;
    v.state = job->state;
    v.all = ht_peer_list_of(job);
    return v;
}

/* The flags are strict, so writing one is a fence too. */
HT_INLINE void exchange(const view *v, ht_op op)
{
    int face;
    exchanges++;
    for (face = 0; face < v->all.count; face++) {
        const ht_upc_address to =
            v->state->regions[v->all.peers[face]] + (v->recv_at + (size_t)(face ^ 1) * v->all.bytes);
        if (op == HT_OP_PUT)
            upc_memput(to, v->send + (size_t)face * v->all.bytes, v->all.bytes);
        else
            upc_memput_nbi(to, v->send + (size_t)face * v->all.bytes, v->all.bytes);
    }
    if (op == HT_OP_PUT_NBI)
        upc_synci();
    for (face = 0; face < v->all.count; face++)
        flags[v->all.peers[face] * FLAGS + (face ^ 1)] = exchanges;
    for (face = 0; face < v->all.count; face++)
        while (flags[MYTHREAD * FLAGS + face] < exchanges)
            POLL();
}

HT_LOOP(by_puts, exchange, HT_OP_PUT)
NON_BLOCKING(HT_LOOP(by_started_puts, exchange, HT_OP_PUT_NBI))

/* clang-format off */
const ht_kernel HT_UPC_HALOS[] = {
    HT_HALO_ROW(PUT, by_puts),
    NON_BLOCKING(HT_HALO_ROW(PUT_NBI, by_started_puts),)
    HT_LAST_ROW,
};
/* clang-format on */
