#include "worker/buffers/layout.h"

#include "common/plan/collective.h"

enum {
    CACHE_LINE_BYTES = 64,
    SLOTS_TO_CHECK = 4,       /* of HT_SLOTS_SHARED, in the untimed pass */
    ONE_ARRAY_SPARE_PAGES = 3 /* for the leading page, the guard bytes and rounding up */
};

static uint64_t window_of(const ht_plan *plan, uint64_t bytes, uint64_t windows)
{
    if (!ht_plan_pattern(plan)->windowed)
        return 1;
    const uint64_t given = ht_plan_counts(plan, bytes).window;
    if (given != HT_AUTO)
        return given;
    return ht_clamp(HT_DEFAULT_WINDOW_BYTES / windows / ht_max(ht_spacing_extent(&plan->spacing, bytes), 1), 1,
                    HT_DEFAULT_WINDOW);
}

/* An aligned slot keeps the offset that was asked for: in its cache line, and from a page up, in its page. */
static uint64_t stride_of(const ht_plan *plan, uint64_t page, uint64_t bytes)
{
    if (plan->slots == HT_SLOTS_PACKED || plan->slots == HT_SLOTS_ONE_ARRAY)
        return ht_max(bytes, 1);
    return ht_round_up(ht_max(bytes, 1), bytes < page ? CACHE_LINE_BYTES : page);
}

static uint64_t slots_of(const ht_plan *plan, uint64_t page, const ht_layout *layout)
{
    if (plan->slots == HT_SLOTS_SHARED)
        return ht_min(layout->window, SLOTS_TO_CHECK);
    if (plan->slots == HT_SLOTS_ONE_ARRAY)
        return ht_clamp((HT_GLOBAL_MIB * HT_MIB - ONE_ARRAY_SPARE_PAGES * page) / layout->stride, 1, layout->window);
    return layout->window;
}

ht_layout ht_layout_of(const ht_plan *plan, const ht_geometry *geometry, uint64_t payload_bytes)
{
    const uint64_t page = geometry->page_bytes, bytes = ht_spacing_extent(&plan->spacing, payload_bytes),
                   threads = ht_max(plan->threads, 1);
    const uint64_t origins = (uint64_t)ht_pairs_origins_per_target(&plan->pairs, plan->ranks);
    ht_layout layout = {
        .window = window_of(plan, payload_bytes, origins * threads), .sets = 1, .origins = origins, .threads = threads};

    /* A collective's buffer is one slot, however many blocks it has. */
    const bool collective = ht_plan_collective(plan) != NULL;
    const uint64_t send_bytes = collective ? ht_collective_send_bytes(plan, bytes) : bytes;
    const uint64_t recv_bytes = collective ? ht_collective_recv_bytes(plan, bytes) : bytes;
    layout.stride = stride_of(plan, page, ht_max(send_bytes, recv_bytes));
    layout.slots = slots_of(plan, page, &layout);

    /* Sets are whole pages apart: they keep their offset, and prefetchers, which stop at a page, do not follow. */
    layout.set_stride = ht_round_up(ht_add(ht_mul(layout.slots, layout.stride), 2 * (uint64_t)HT_GUARD_BYTES), page);
    if (plan->buffers == HT_BUFFERS_ROTATE)
        layout.sets = ht_divide_up(2 * geometry->cache_bytes, layout.set_stride);
    if (plan->slots == HT_SLOTS_ONE_ARRAY)
        layout.sets = ht_clamp((HT_GLOBAL_MIB * HT_MIB - page) / layout.set_stride, 1, layout.sets);

    const uint64_t packed_bytes = ht_mul(ht_mul(layout.sets, layout.set_stride), threads);
    layout.unpacked_at = ht_plan_packs_by_hand(plan) ? packed_bytes : 0;
    const uint64_t sets_bytes = ht_add(packed_bytes, layout.unpacked_at);
    const uint64_t smaller = ht_round_up(ht_add(ht_min(send_bytes, recv_bytes), HT_GUARD_BYTES), page);
    const uint64_t send_area = layout.sets == 1 && send_bytes < recv_bytes ? smaller : sets_bytes;
    const uint64_t senders = ht_flows_to_origin(plan->pattern, plan->op) ? 1 : origins;
    const uint64_t recv_area = layout.sets == 1 && recv_bytes < send_bytes ? smaller : ht_mul(sets_bytes, senders);
    layout.send_at = page + plan->offsets.send;
    const uint64_t recv_start = ht_round_up(ht_add(layout.send_at, send_area), page);
    layout.recv_at = plan->slots == HT_SLOTS_ONE_ARRAY ? layout.send_at : ht_add(recv_start, page + plan->offsets.recv);
    layout.total_bytes =
        ht_round_up(ht_add(layout.recv_at, ht_add(recv_area, ht_collective_work_bytes(plan, bytes))), page);
    return layout;
}
