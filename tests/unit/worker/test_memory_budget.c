/* The memory budget, on ranks whose heaps and hosts differ. */
#include <inttypes.h>
#include <stdio.h>

#include "support/ranks.h"
#include "support/unit.h"
#include "worker/buffers/memory_budget.h"

enum { RANKS = 3, REFUSED_BYTES = 77 };

static const ht_geometry GEOMETRY = {.page_bytes = 4096, .cache_bytes = 65536};

/* By rank. */
static uint64_t heap_bytes[RANKS];
static int neighbours[RANKS], opened[RANKS], closed[RANKS];
static ht_memory_budget rooms[RANKS];

static ht_status open_heap(ht_job *job, ht_error *error)
{
    const int rank = job->team->rank;
    opened[rank]++;
    if (job->region_bytes <= heap_bytes[rank])
        return HT_OK;
    return ht_fail(error, HT_FAILED, "the heap is small\n  ask for %zu", job->region_bytes);
}

static void close_heap(ht_job *job)
{
    closed[job->team->rank]++;
}

static const char *refuses(const ht_plan *plan, uint64_t bytes)
{
    (void)plan;
    return bytes == REFUSED_BYTES ? "not this size" : NULL;
}

static void find_as_rank(const ht_team *team, void *plan)
{
    static const ht_engine ENGINE = {.refuses = refuses, .open = open_heap, .close = close_heap};
    const ht_launch launch = {.team = team, .geometry = GEOMETRY, .node.ranks = neighbours[team->rank]};
    opened[team->rank] = closed[team->rank] = 0;
    rooms[team->rank] = ht_memory_budget_find(&launch, &ENGINE, &(ht_job){.team = team, .plan = plan}, plan);
}

/* Asserts that all ranks skip the same sizes for the same reasons. */
static const ht_memory_budget *find(ht_plan *plan)
{
    run_ranks(RANKS, find_as_rank, plan);
    for (int rank = 0; rank < RANKS; rank++) {
        assert_int_equal(rooms[rank].region_bytes, rooms[0].region_bytes);
        assert_int_equal(closed[rank], opened[0]);
        assert_int_equal(opened[rank], opened[0]);
        for (size_t i = 0; i < plan->sizes.count; i++) {
            ht_error own = {""}, first = {""};
            assert_int_equal(ht_memory_budget_skips(&rooms[rank], plan->sizes.bytes[i], &own),
                             ht_memory_budget_skips(&rooms[0], plan->sizes.bytes[i], &first));
            assert_string_equal(own.message, first.message);
        }
    }
    return &rooms[0];
}

static uint64_t need_of(const ht_plan *plan, uint64_t bytes)
{
    return ht_layout_of(plan, &GEOMETRY, bytes).total_bytes;
}

/* Its sizes are in no order, and the need does not grow with the size where the window shrinks. */
static ht_plan *random_plan(void)
{
    char sizes[400];
    int length = snprintf(sizes, sizeof sizes, "%d", REFUSED_BYTES);
    for (uint64_t left = 1 + random_below(30); left > 0; left--)
        length += snprintf(sizes + length, sizeof sizes - (size_t)length, ",%" PRIu64, random_magnitude(23));
    return plan_of("%s --op put --alloc heap --sizes %s", random_below(2) ? "bandwidth" : "latency", sizes);
}

TEST(a_size_is_kept_exactly_when_every_ranks_heap_holds_it)
{
    for (int round = 0; round < 150; round++) {
        ht_plan *plan = random_plan();
        /* The smallest heap is on, just under or far from some size's need. */
        const uint64_t edge = need_of(plan, plan->sizes.bytes[random_below(plan->sizes.count)]);
        const uint64_t least = round % 3 == 2 ? random_magnitude(26) : edge - (uint64_t)(round % 3);
        for (int rank = 0; rank < RANKS; rank++)
            heap_bytes[rank] = least + random_magnitude(26);
        heap_bytes[random_below(RANKS)] = least;

        const ht_memory_budget *budget = find(plan);
        uint64_t largest_kept = 0;
        for (size_t i = 0; i < plan->sizes.count; i++) {
            const uint64_t bytes = plan->sizes.bytes[i], need = need_of(plan, bytes);
            const bool fits = bytes != REFUSED_BYTES && need <= least;
            assert_int_equal(ht_memory_budget_skips(budget, bytes, &(ht_error){""}), !fits);
            largest_kept = ht_max(largest_kept, fits ? need : 0);
        }
        assert_int_equal(budget->region_bytes, largest_kept);
        assert_in_range(opened[0], 0, 27);
    }
}

TEST(the_reason_has_the_sizes_need_and_the_remedy_for_the_whole_sweep)
{
    heap_bytes[0] = heap_bytes[2] = UINT64_MAX;
    heap_bytes[1] = HT_MIB;
    const ht_memory_budget *budget = find(plan_of("latency --op put --alloc heap --sizes 8,77,1M,4M"));
    ht_error reason;
    assert_true(ht_memory_budget_skips(budget, HT_MIB, &reason));
    /* Two areas, each with a page before it and a page for the guards. */
    assert_string_equal(
        reason.message,
        "it needs 2064 KiB on each rank; the heap is small; ask for 8404992, or lower --window or --sizes");
    assert_true(ht_memory_budget_skips(budget, REFUSED_BYTES, &reason));
    assert_string_equal(reason.message, "not this size");
}

TEST(the_most_crowded_host_limits_every_rank_and_nothing_is_allocated_to_learn_it)
{
    neighbours[2] = 1000;
    const ht_memory_budget *budget = find(plan_of("latency --op send --alloc malloc --sizes 64G,8"));
    neighbours[2] = 0;
    ht_error reason;
    assert_false(ht_memory_budget_skips(budget, 8, &reason));
    assert_true(ht_memory_budget_skips(budget, 64 * HT_GIB, &reason));
    assert_contains(reason.message, "GiB on each rank; node2 has ");
    assert_int_equal(budget->region_bytes, 4 * 4096);
    assert_int_equal(opened[0], 0);
}

TEST(the_largest_need_that_can_be_asked_for_is_skipped)
{
    const ht_memory_budget *budget =
        find(plan_of("rate --op send --alloc malloc --sizes 1T --window 1M --buffers rotate"));
    assert_int_equal(budget->region_bytes, 0);
}
