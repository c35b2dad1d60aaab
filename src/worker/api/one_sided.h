/* What the kernels of the one-sided engines share. */
#ifndef HT_WORKER_API_ONE_SIDED_H
#define HT_WORKER_API_ONE_SIDED_H

#include "worker/api/engine.h"

/* clang-format off */
/* Rows give every member, in order, since C++ and Berkeley UPC take no designated initializers. */
#define HT_FULL_ROW(pattern, op, origin, target, sync, by_element, concurrent, collective, start, finish, bind) \
    {HT_PATTERN_##pattern, op, origin, target, sync, NULL, by_element, concurrent, false, false, collective, start, finish, bind, NULL, NULL, false}

#define HT_ROW(pattern, op, origin, target, by_element) \
    HT_FULL_ROW(pattern, op, origin, target, HT_SYNC_NONE, by_element, false, HT_COLLECTIVE_NONE, NULL, NULL, NULL)
#define HT_OVERLAP_ROW(op, whole, start, finish) \
    HT_FULL_ROW(OVERLAP, op, whole, NULL, HT_SYNC_NONE, false, false, HT_COLLECTIVE_NONE, start, finish, NULL)
#define HT_COLLECTIVE_ROW(name, op, whole, start, finish, bind) \
    HT_FULL_ROW(COLLECTIVE, HT_OP_##op, whole, NULL, HT_SYNC_NONE, false, false, HT_COLLECTIVE_##name, start, finish, bind)
#define HT_BLOCKING_ROW(name, whole, bind) HT_COLLECTIVE_ROW(name, BLOCKING, whole, NULL, NULL, bind)
#define HT_HALO_ROW(op, whole) HT_COLLECTIVE_ROW(HALO, op, whole, NULL, NULL, NULL)
#define HT_LAST_ROW HT_ROW(NONE, HT_OP_NONE, NULL, NULL, false)

/* The rows of every test on pairs, from the loops single_NAME, stream_NAME, ping_NAME and pong_NAME. */
#define HT_PAIR_ROWS(op, name, by_element) \
    HT_ROW(SINGLE, op, single_##name, NULL, by_element), \
    HT_ROW(STREAM, op, stream_##name, NULL, by_element), \
    HT_ROW(BISTREAM, op, stream_##name, stream_##name, by_element), \
    HT_ROW(ROUND_TRIP, op, ping_##name, pong_##name, by_element), \
    HT_ROW(EXCHANGE, op, ping_##name, ping_##name, by_element)
/* clang-format on */

typedef struct {
    const int *peers;
    int count; /* at least 1 */
    size_t bytes;
} ht_peer_list;

static inline ht_peer_list ht_peer_list_of(const ht_job *job)
{
    ht_peer_list all = {job->peers, job->peer_count, job->payload_bytes};
    return all;
}

/*
 * The loops of the one-sided all-to-all, for any engine. The engine's `view` has an `ht_peer_list all`, and it defines:
 *
 *     move_with(v, op, peer, at, by_element, concurrent)   starts moving the element at `at`, or the whole message
 *     complete_with(v, op, peer, concurrent)               waits for that peer's transfers or, if concurrent, for all
 *
 * It then expands HT_ALLTOALL_LOOPS, and has HT_ALLTOALL_ROWS in its table of kernels. The counters are declared
 * apart, since Berkeley UPC 2.8's translator loses track of scopes when a `for` that declares one holds another.
 */
/* clang-format off */
#define HT_ALLTOALL_LOOPS \
    HT_INLINE void serial_peers(const view *v, ht_op op, bool by_element) \
    { \
        const size_t end = by_element ? v->all.bytes : 1; \
        size_t at; \
        const int *next = v->all.peers, *const past = next + v->all.count; \
        do { \
            const int peer = *next++; \
            for (at = 0; at < end; at += HT_ELEMENT_BYTES) \
                move_with(v, op, peer, at, by_element, false); \
            complete_with(v, op, peer, false); \
        } while (next != past); \
    } \
    HT_INLINE void concurrent_peers(const view *v, ht_op op, bool by_element) \
    { \
        const size_t end = by_element ? v->all.bytes : 1; \
        size_t at; \
        int i; \
        for (at = 0; at < end; at += HT_ELEMENT_BYTES) \
            for (i = 0; i < v->all.count; i++) \
                move_with(v, op, v->all.peers[i], at, by_element, true); \
        complete_with(v, op, -1, true); \
    } \
    HT_ALLTOALL_LOOPS_OF(PUT) \
    HT_ALLTOALL_LOOPS_OF(GET)

#define HT_ALLTOALL_LOOPS_OF(op) \
    HT_LOOP(serial_bulk_##op, serial_peers, HT_OP_##op, false) \
    HT_LOOP(serial_element_##op, serial_peers, HT_OP_##op, true) \
    HT_LOOP(concurrent_bulk_##op, concurrent_peers, HT_OP_##op, false) \
    HT_LOOP(concurrent_element_##op, concurrent_peers, HT_OP_##op, true)

#define HT_ALLTOALL_ROWS(sync) HT_ALLTOALL_ROWS_OF(PUT, sync), HT_ALLTOALL_ROWS_OF(GET, sync)

#define HT_ALLTOALL_ROWS_OF(op, sync) \
    HT_ALLTOALL_ROW(op, serial_bulk, sync, false, false), HT_ALLTOALL_ROW(op, concurrent_bulk, sync, false, true), \
    HT_ALLTOALL_ROW(op, serial_element, sync, true, false), HT_ALLTOALL_ROW(op, concurrent_element, sync, true, true)

#define HT_ALLTOALL_ROW(op, loop, sync, by_element, concurrent) \
    HT_FULL_ROW(ALLTOALL, HT_OP_##op, loop##_##op, NULL, sync, by_element, concurrent, HT_COLLECTIVE_NONE, NULL, NULL, NULL)
/* clang-format on */

#endif
