/* Which ranks share a CPU, and which may wander. */
#include "support/unit.h"
#include "worker/system/placement.h"

enum { MAX_RANKS = 6 };

typedef struct {
    size_t host;
    uint64_t cpus; /* a mask; 0 ends a list */
    bool one_core; /* although it has several CPUs */
} assignment;

static ht_crowding crowding_of(const assignment ranks_cpus[MAX_RANKS])
{
    ht_cpus sets[MAX_RANKS] = {0};
    bool several_cores[MAX_RANKS];
    size_t host_of[MAX_RANKS];
    ht_placement placement = {.sets = sets, .several_cores = several_cores, .host_of = host_of, .free_rank = -1};
    for (size_t rank = 0; rank < MAX_RANKS && ranks_cpus[rank].cpus; rank++) {
        sets[rank].words[1] = ranks_cpus[rank].cpus;
        several_cores[rank] = __builtin_popcountll(ranks_cpus[rank].cpus) > 1 && !ranks_cpus[rank].one_core;
        host_of[rank] = ranks_cpus[rank].host;
        placement.cpus.count++;
        placement.hosts.count = ht_max(placement.hosts.count, ranks_cpus[rank].host + 1);
    }
    return ht_placement_crowding(&placement);
}

TEST(more_ranks_than_cpus_are_crowded_and_ranks_whose_cores_overlap_are_unbound)
{
    const struct {
        assignment ranks_cpus[MAX_RANKS];
        ht_crowding expected;
    } cases[] = {
        {{{.cpus = 0x1}, {.cpus = 0x2}}, {-1, 0, -1}},
        {{{.cpus = 0x1}, {.cpus = 0x1}}, {0, 2, -1}},
        {{{.cpus = 0x1}, {.host = 1, .cpus = 0x1}}, {-1, 0, -1}},
        {{{.cpus = 0x3}, {.cpus = 0xc}}, {-1, 0, -1}},
        {{{.cpus = 0x3}, {.cpus = 0x3}}, {-1, 0, 0}},
        {{{.cpus = 0x1}, {.cpus = 0x2}, {.cpus = 0x3}}, {2, 3, 2}},
        {{{.cpus = 0x11, .one_core = true}, {.cpus = 0x22, .one_core = true}}, {-1, 0, -1}},
        {{{.cpus = 0x1}, {.host = 1, .cpus = 0x4}, {.cpus = 0x4}, {.host = 1, .cpus = 0x4}}, {1, 2, -1}},
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const ht_crowding found = crowding_of(cases[i].ranks_cpus);
        assert_memory_equal(&found, &cases[i].expected, sizeof found);
    }
}

/* Tries every way to give each rank from `rank` on a CPU that is not `taken`. */
static bool each_gets_a_cpu(const assignment *ranks_cpus, size_t rank, uint64_t taken) /* NOLINT(misc-no-recursion) */
{
    if (rank == MAX_RANKS || !ranks_cpus[rank].cpus)
        return true;
    for (uint64_t cpu = 1; cpu <= ranks_cpus[rank].cpus; cpu <<= 1)
        if ((ranks_cpus[rank].cpus & cpu & ~taken) && each_gets_a_cpu(ranks_cpus, rank + 1, taken | cpu))
            return true;
    return false;
}

TEST(with_nested_sets_as_launchers_make_ranks_are_crowded_exactly_when_they_cannot_each_have_a_cpu)
{
    for (int round = 0; round < 3000; round++) {
        assignment ranks_cpus[MAX_RANKS] = {0};
        for (size_t rank = 2 + random_below(MAX_RANKS - 1); rank-- > 0;) {
            const uint64_t width = (uint64_t)1 << random_below(4);
            ranks_cpus[rank].cpus = (((uint64_t)1 << width) - 1) << (width * random_below(8 / width));
        }
        assert_int_equal(crowding_of(ranks_cpus).crowded_rank >= 0, !each_gets_a_cpu(ranks_cpus, 0, 0));
    }
}
