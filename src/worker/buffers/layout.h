/*
 * Where the messages of one size lie in a rank's memory. Every rank has the same layout:
 *
 *     | page | send area: sets of slots | page | receive area: sets of slots |
 *
 * With HT_SLOTS_ONE_ARRAY, the two areas are one. A set holds one window. There is one, unless buffers rotate. Guard
 * bytes lie around a set and between its slots.
 */
#ifndef HT_WORKER_BUFFERS_LAYOUT_H
#define HT_WORKER_BUFFERS_LAYOUT_H

#include "common/plan/plan.h"
#include "worker/system/limits.h"

enum { HT_DEFAULT_WINDOW = 64, HT_GUARD_BYTES = 64 };

/* Sizes saturate at UINT64_MAX. */
typedef struct {
    uint64_t window, slots; /* transfers in flight, and the distinct places for them */
    uint64_t stride;        /* between slots */
    uint64_t sets, set_stride;
    uint64_t origins;          /* of one target, in whose receive area each that sends has sets of its own */
    uint64_t send_at, recv_at; /* of the first slot, from the page-aligned base */
    uint64_t threads;          /* each has a set of its own in both areas */
    uint64_t unpacked_at;      /* from those sets to as many again, for blocks that are packed by hand; or 0 */
    uint64_t total_bytes;
} ht_layout;

ht_layout ht_layout_of(const ht_plan *plan, const ht_geometry *geometry, uint64_t payload_bytes);

#endif
