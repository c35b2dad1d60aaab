/* The launches that go past dead links, on fabrics whose dead pairs are known. */
#include "cli/links/cover.h"
#include "support/unit.h"

enum { MAX_DEAD = 3 };

typedef struct {
    int hosts;
    int dead_hosts[MAX_DEAD], dead_host_count, dead_pairs[MAX_DEAD][2], dead_pair_count;
    int split;        /* hosts below it do not reach the others; or 0 */
    bool names_pairs; /* as a library does that connects only when it sends */
    bool hangs_once, all_dead;
    int64_t lost_bytes;
    int stop_at, launches, failures;
} fabric;

static bool is_dead_host(const fabric *self, int host)
{
    bool found = false;
    for (int i = 0; i < self->dead_host_count; i++)
        found |= self->dead_hosts[i] == host;
    return found;
}

static bool is_dead(const fabric *self, int one, int other)
{
    bool found = self->all_dead || is_dead_host(self, one) || is_dead_host(self, other) ||
                 (one < self->split) != (other < self->split);
    for (int i = 0; i < self->dead_pair_count; i++)
        found |= (self->dead_pairs[i][0] == one && self->dead_pairs[i][1] == other) ||
                 (self->dead_pairs[i][0] == other && self->dead_pairs[i][1] == one);
    return found && !(self->hangs_once && self->failures > 0);
}

static ht_launch_outcome launch(void *context, const int *hosts, int count, ht_launch_purpose purpose)
{
    fabric *self = context;
    (void)purpose;
    assert_in_range(count, 2, self->hosts);
    if (++self->launches == self->stop_at)
        return (ht_launch_outcome){.kind = HT_MUST_STOP};
    for (int i = 0; i < count; i++) {
        assert_true(i == 0 || hosts[i - 1] < hosts[i]);
        for (int j = 0; j < i; j++) {
            if (is_dead(self, hosts[j], hosts[i])) {
                self->failures++;
                return (ht_launch_outcome){self->names_pairs ? HT_PAIR_HUNG : HT_JOB_BROKE, hosts[j], hosts[i],
                                           self->lost_bytes};
            }
        }
    }
    return (ht_launch_outcome){.kind = HT_GOT_THROUGH};
}

static void assert_names_exactly_the_dead(fabric *self)
{
    const ht_cover cover = ht_cover_rail(self->hosts, launch, self);
    for (int host = 0; host < self->hosts; host++)
        assert_int_equal(cover.hosts[host].state, is_dead_host(self, host) ? HT_DEAD : HT_SCANNED);
    assert_int_equal(cover.pair_count, self->dead_pair_count);
    for (int i = 0; i < cover.pair_count; i++)
        assert_true(is_dead(self, cover.pairs[i].from, cover.pairs[i].to));
    assert_false(cover.nothing_connects);
    free(cover.hosts);
}

static void add_dead_pair(fabric *self)
{
    int *ends = self->dead_pairs[self->dead_pair_count++];
    ends[0] = (int)random_below((uint64_t)self->hosts);
    ends[1] = (ends[0] + 1 + (int)random_below((uint64_t)self->hosts - 1)) % self->hosts;
}

TEST(a_healthy_rail_takes_one_launch)
{
    fabric healthy = {.hosts = 4096};
    assert_names_exactly_the_dead(&healthy);
    assert_int_equal(healthy.launches, 1);
}

TEST(a_dead_pair_is_named_after_two_timeouts_and_both_its_hosts_are_scanned)
{
    for (int trial = 0; trial < 300; trial++) {
        fabric one = {3 + (int)random_below(60), .names_pairs = true};
        add_dead_pair(&one);
        assert_names_exactly_the_dead(&one);
        assert_int_equal(one.failures, 2);
    }
}

TEST(a_dead_pair_is_found_by_halving_where_the_library_names_none)
{
    for (int trial = 0; trial < 300; trial++) {
        fabric one = {.hosts = 3 + (int)random_below(500)};
        add_dead_pair(&one);
        assert_names_exactly_the_dead(&one);
    }
}

TEST(a_dead_host_is_named_and_its_partners_are_not)
{
    for (int trial = 0; trial < 600; trial++) {
        fabric one = {3 + (int)random_below(trial % 3 ? 8 : 100), .dead_host_count = 1, .names_pairs = trial % 2};
        one.dead_hosts[0] = (int)random_below((uint64_t)one.hosts);
        assert_names_exactly_the_dead(&one);
    }
}

TEST(several_dead_hosts_are_named_and_no_living_one)
{
    for (int trial = 0; trial < 600; trial++) {
        fabric some = {8 + (int)random_below(20), .dead_host_count = 2 + trial % 2, .names_pairs = true};
        for (int i = 0; i < some.dead_host_count; i++)
            some.dead_hosts[i] = (int)random_below((uint64_t)some.hosts);
        assert_names_exactly_the_dead(&some);
    }
}

TEST(a_host_that_loses_only_large_messages_keeps_their_size)
{
    fabric jumbo = {6, {3}, 1, .names_pairs = true, .lost_bytes = 16384};
    const ht_cover cover = ht_cover_rail(jumbo.hosts, launch, &jumbo);
    assert_true(cover.hosts[3].state == HT_DEAD && cover.hosts[3].lost_bytes == 16384);
    free(cover.hosts);
}

TEST(two_halves_that_do_not_reach_each_other_have_no_dead_host)
{
    for (int trial = 0; trial < 100; trial++) {
        fabric parted = {6 + (int)random_below(30), .split = 3, .names_pairs = trial % 2};
        const ht_cover cover = ht_cover_rail(parted.hosts, launch, &parted);
        for (int host = 0; host < parted.hosts; host++)
            assert_int_not_equal(cover.hosts[host].state, HT_DEAD);
        assert_in_range(cover.pair_count, 1, HT_MAX_FAILED_LAUNCHES);
        assert_in_range(parted.failures, 1, HT_MAX_FAILED_LAUNCHES);
        free(cover.hosts);
    }
}

TEST(where_nothing_connects_nobody_is_blamed_and_it_ends_soon)
{
    for (int hosts = 3; hosts < 200; hosts++) {
        fabric none = {hosts, .names_pairs = hosts % 2, .all_dead = true};
        const ht_cover cover = ht_cover_rail(none.hosts, launch, &none);
        assert_true(cover.nothing_connects && cover.pair_count == 0);
        for (int host = 0; host < hosts; host++)
            assert_int_equal(cover.hosts[host].state, HT_UNSCANNED);
        assert_in_range(none.failures, 1, HT_MAX_FAILED_LAUNCHES);
        free(cover.hosts);
    }
}

TEST(a_pair_that_hangs_only_once_is_no_dead_pair)
{
    for (int hosts = 2; hosts < 9; hosts++) {
        fabric unlucky = {hosts, .dead_pairs = {{0, 1}}, .dead_pair_count = 1, .names_pairs = true, .hangs_once = true};
        const ht_cover cover = ht_cover_rail(unlucky.hosts, launch, &unlucky);
        assert_true(cover.pair_count == 0 && cover.recovered.from == 0 && cover.recovered.to == 1);
        free(cover.hosts);
    }
}

TEST(nothing_is_launched_after_a_stop)
{
    for (int stop_at = 1; stop_at < 5; stop_at++) {
        fabric stopped = {9, {4}, 1, .names_pairs = stop_at % 2, .stop_at = stop_at};
        const ht_cover cover = ht_cover_rail(stopped.hosts, launch, &stopped);
        assert_true(cover.was_stopped);
        assert_int_equal(stopped.launches, stop_at);
        free(cover.hosts);
    }
}
