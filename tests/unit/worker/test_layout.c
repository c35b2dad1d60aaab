#include "support/unit.h"
#include "worker/buffers/layout.h"

static const ht_geometry SMALL = {.page_bytes = 4096, .cache_bytes = 1 << 20};

TEST(the_default_window_shrinks_at_large_sizes_and_a_given_one_never_does)
{
    const uint64_t cases[][2] = {{0, 64}, {256 << 10, 64}, {(256 << 10) + 1, 63}, {4 << 20, 4}, {1 << 30, 1}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_int_equal(ht_layout_of(plan_of("bandwidth --op send"), &SMALL, cases[i][0]).window, cases[i][1]);
        assert_int_equal(ht_layout_of(plan_of("rate --op put --window 100"), &SMALL, cases[i][0]).window, 100);
        assert_int_equal(ht_layout_of(plan_of("latency --op send"), &SMALL, cases[i][0]).window, 1);
    }
}

/* Checks that an area's guards and slots follow each other from `free_from` on, and returns where they end. */
static uint64_t walk_area(const ht_layout *layout, uint64_t first, uint64_t free_from, uint64_t bytes, uint64_t offset,
                          uint64_t page)
{
    const uint64_t kept_within = bytes >= page ? page : 64;
    for (uint64_t set = 0; set < layout->sets; set++) {
        const uint64_t start = first + set * layout->set_stride;
        assert_int_equal(start % page, offset % page);
        free_from += HT_GUARD_BYTES;
        for (uint64_t slot = 0; slot < layout->window; slot++) {
            const uint64_t at = start + slot * layout->stride;
            assert_true(at >= free_from);
            assert_int_equal(at % kept_within, offset % kept_within);
            free_from = at + bytes;
        }
        free_from += HT_GUARD_BYTES;
    }
    return free_from;
}

TEST(slots_and_guards_keep_their_offsets_never_overlap_and_stay_in_the_region)
{
    for (int round = 0; round < 2000; round++) {
        const ht_geometry geometry = {.page_bytes = round % 3 ? 4096 : 65536, .cache_bytes = 1 + random_magnitude(20)};
        const uint64_t bytes = random_magnitude(16) << random_below(8), page = geometry.page_bytes;
        const ht_plan *plan =
            plan_of("bandwidth --op put --window %d --offset %d,%d --buffers %s", 1 + (int)random_magnitude(7),
                    (int)random_magnitude(16), (int)random_magnitude(16), round % 2 ? "rotate" : "reuse");
        const ht_layout layout = ht_layout_of(plan, &geometry, bytes);
        const uint64_t sent = walk_area(&layout, layout.send_at, 0, bytes, plan->offsets.send, page);
        assert_true(walk_area(&layout, layout.recv_at, sent, bytes, plan->offsets.recv, page) <= layout.total_bytes);
        assert_true(round % 2 ? layout.sets * layout.set_stride > geometry.cache_bytes : layout.sets == 1);
    }
}

TEST(a_region_too_large_for_64_bits_saturates)
{
    for (int bits = 30; bits < 64; bits++) {
        const uint64_t bytes = (uint64_t)1 << bits;
        const ht_layout layout = ht_layout_of(plan_of("rate --op put --window 1M --buffers rotate"), &SMALL, bytes);
        const unsigned __int128 least = (unsigned __int128)bytes * 2000000;
        assert_true(least > UINT64_MAX ? layout.total_bytes == UINT64_MAX : layout.total_bytes >= least);
    }
}
