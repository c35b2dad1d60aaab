/* The diagnosis of fat trees, whose uplinks their hosts share, with a topology and with switches that latencies show.
 */
#include <stdio.h>

#include "common/base/alloc.h"
#include "support/unit.h"
#include "worker/benchmarks/links/diagnosis.h"
#include "worker/benchmarks/links/nearness.h"
#include "worker/benchmarks/links/pair_store.h"
#include "worker/benchmarks/links/schedule.h"

enum { LEAF = 16, NONE = -1 };

/* Speeds are in hosts' links. A route takes the spine that its destination's place gives. */
typedef struct {
    int hosts, spines;
    double uplink, noise;                 /* of a leaf, in all */
    int slow_host, slow_leaf, slow_spine; /* at 70%, and at 50% */
    int pod;                              /* leaves under one switch, or 0 */
    double far; /* what a route between pods, or without them between leaves, reaches; 0 for 1 */
    bool quick, has_topology, scattered;
    ht_switches switches;
    int turns, last_turn; /* after which no retest has a figure, as when data was corrupt; or 0 */
    bool is_retesting;
} tree;

static tree tree_of(int hosts, int spines, double uplink)
{
    return (tree){hosts, spines, uplink, 0.01, NONE, NONE, .slow_spine = 0};
}

static int leaf_of(const tree *self, int host)
{
    return self->scattered ? host % (self->hosts / LEAF) : host / LEAF;
}

static int place_of(const tree *self, int host)
{
    return self->scattered ? host / (self->hosts / LEAF) : host % LEAF;
}

static double noise_of(const tree *self)
{
    return self->noise * ((double)random_below(1000) + (double)random_below(1000) - 999) / 408;
}

static size_t cable_of(const tree *self, int host, int to, int way)
{
    return (size_t)(leaf_of(self, host) * self->spines + place_of(self, to) % self->spines) * 2 + (size_t)way;
}

static double share_of(const tree *self, const int *users, int host, int to, int way)
{
    const bool is_slow =
        leaf_of(self, host) == self->slow_leaf && place_of(self, to) % self->spines == self->slow_spine;
    return self->uplink / self->spines * (is_slow ? 0.5 : 1) / users[cable_of(self, host, to, way)];
}

static void together(void *context, ht_pair *pairs, size_t count)
{
    tree *self = context;
    int *users = ht_new((size_t)(self->hosts / LEAF * self->spines) * 2, sizeof *users);
    for (const ht_pair *pair = pairs; pair < pairs + count; pair++) {
        const bool crosses = leaf_of(self, pair->from) != leaf_of(self, pair->to);
        users[cable_of(self, pair->from, pair->to, 0)] += crosses;
        users[cable_of(self, pair->to, pair->to, 1)] += crosses;
    }
    for (ht_pair *pair = pairs; pair < pairs + count; pair++) {
        const int from = leaf_of(self, pair->from), to = leaf_of(self, pair->to), pod = self->pod ? self->pod : 1;
        double speed = pair->from == self->slow_host || pair->to == self->slow_host ? 0.7 : 1;
        if (from != to)
            speed = fmin(speed, fmin(share_of(self, users, pair->from, pair->to, 0),
                                     share_of(self, users, pair->to, pair->to, 1)));
        speed *= self->far > 0 && from / pod != to / pod ? self->far : 1;
        const bool has_stopped = self->is_retesting && self->last_turn > 0 && self->turns >= self->last_turn;
        pair->log_speed = has_stopped ? NAN : (float)(log(speed) + noise_of(self));
    }
    free(users);
    self->turns++;
}

static double alone(void *context, int from, int to)
{
    ht_pair pair = {from, .to = to};
    together(context, &pair, 1);
    return pair.log_speed;
}

/* By sender. The caller frees it. */
static float *run_round(tree *self, int round)
{
    float *speeds = ht_new((size_t)self->hosts, sizeof *speeds);
    ht_pair *pairs = ht_new((size_t)self->hosts, sizeof *pairs);
    for (int downwards = 0; downwards < 2; downwards++) {
        size_t count = 0;
        for (int host = 0; host < self->hosts; host++)
            if ((host > ht_schedule_partner(self->hosts, round, host)) == downwards)
                pairs[count++] = (ht_pair){host, .to = ht_schedule_partner(self->hosts, round, host)};
        together(self, pairs, count);
        for (size_t i = 0; i < count; i++)
            speeds[pairs[i].from] = pairs[i].log_speed;
    }
    free(pairs);
    return speeds;
}

static double in_round(void *context, int from, int to)
{
    float *speeds = run_round(context, ht_schedule_round_of(((const tree *)context)->hosts, from, to));
    const double log_speed = speeds[from];
    free(speeds);
    return log_speed;
}

static bool any_pair(void *context, int from, int to)
{
    (void)context;
    return from != to;
}

static void read_topology(tree *self)
{
    ht_topology *topology = ht_topology_new();
    int *found = ht_new((size_t)self->hosts, sizeof *found);
    for (int host = 0; host < self->hosts; host++) {
        char name[16], address[64];
        snprintf(name, sizeof name, "n%d", host);
        snprintf(address, sizeof address, "top.pod%d.leaf%d.%s", self->pod ? leaf_of(self, host) / self->pod : 0,
                 leaf_of(self, host), name);
        ht_topology_add_address(topology, name, address, "switch.switch.switch.node");
        found[host] = ht_topology_find(topology, name, NULL);
    }
    assert_int_equal(ht_switches_of(topology, found, self->hosts, &self->switches, &(ht_error){""}), HT_OK);
    free(found);
}

/* It lasts until the next call, and the tree's switches until they are freed. */
static const ht_diagnosis *diagnose(tree *self)
{
    static ht_diagnosis diagnosis;
    const int rounds = ht_scan_rounds(self->hosts, self->quick);
    ht_pair_store store = ht_pair_store_of(self->hosts, rounds);
    ht_nearness nearness = {.endpoints = self->hosts};
    for (int index = 0; index < rounds; index++) {
        const int round = ht_scan_round(self->hosts, self->quick, index);
        float *speeds = run_round(self, round);
        for (int from = 0; from < self->hosts; from++) {
            const int to = ht_schedule_partner(self->hosts, round, from);
            ht_pair_store_add(&store, (ht_pair){from, to, speeds[from], speeds[to], (float)self->noise});
            if (from < to)
                ht_nearness_add(&nearness, (ht_route){from, to,
                                                      (float)((leaf_of(self, from) == leaf_of(self, to) ? 1000 : 1300) *
                                                              exp(noise_of(self)))});
        }
        free(speeds);
    }
    ht_pair_store_close(&store);
    assert_true(store.list.count <= HT_PAIRS_KEPT_WHOLE ||
                store.list.count * sizeof(ht_pair) <= 440 * (size_t)self->hosts);
    if (self->has_topology)
        read_topology(self);
    else if (!self->quick)
        self->switches = ht_nearness_switches(&nearness);
    free(diagnosis.groups);
    self->turns = 0;
    self->is_retesting = true;
    ht_diagnose(&(ht_pair_set){&store.list, self->hosts, false, false, self->quick, store.whole_below, &self->switches},
                &(ht_rules){-log(0.8), .floor = -INFINITY}, &(ht_retester){self, any_pair, alone, in_round, together},
                &diagnosis);
    ht_pair_store_free(&store);
    free(nearness.routes);
    return &diagnosis;
}

static void assert_names_exactly_the_faults(tree *self)
{
    const ht_diagnosis *diagnosis = diagnose(self);
    int hosts = 0, uplinks = 0;
    for (const ht_finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->count; finding++) {
        if (finding->kind != HT_SLOW_UPLINK) {
            if (finding->kind != HT_SLOW_HOST || finding->from != self->slow_host)
                fail_msg("%d hosts: a finding of kind %d, from %d to %d", self->hosts, finding->kind, finding->from,
                         finding->to);
            hosts++;
            continue;
        }
        for (int host = 0; host < self->hosts; host++)
            if (host != self->slow_host)
                assert_int_equal(ht_is_behind_uplink(diagnosis, &self->switches, finding, host),
                                 leaf_of(self, host) == self->slow_leaf);
        uplinks++;
    }
    assert_int_equal(hosts, self->slow_host != NONE);
    assert_int_equal(uplinks, self->slow_leaf != NONE);
    assert_int_equal(diagnosis->undecided, 0);
    ht_switches_free(&self->switches);
}

static void plant(tree *self)
{
    self->slow_host = (int)random_below((uint64_t)self->hosts);
    self->slow_leaf = (int)random_below((uint64_t)self->hosts / LEAF);
    self->slow_spine = (int)random_below((uint64_t)self->spines);
}

/* In turn: a full scan with no topology, a full one with it, and a quick one with it. */
static tree in_each_way(int trial, int spines)
{
    tree made = tree_of(LEAF * (4 + (int)random_below(13)), spines, 8);
    made.has_topology = trial % 3 > 0;
    made.quick = trial % 3 == 2;
    return made;
}

TEST(a_healthy_tree_with_half_the_uplinks_has_no_finding)
{
    for (int trial = 0; trial < 24; trial++) {
        tree healthy = in_each_way(trial, trial % 2 ? 8 : 1);
        assert_names_exactly_the_faults(&healthy);
    }
}

TEST(one_of_several_uplinks_and_one_host_are_two_findings)
{
    for (int trial = 0; trial < 45; trial++) {
        tree faulty = in_each_way(trial, 8);
        plant(&faulty);
        assert_names_exactly_the_faults(&faulty);
    }
}

TEST(an_uplink_that_is_slow_only_under_load_and_one_host_are_two_findings)
{
    for (int trial = 0; trial < 45; trial++) {
        tree faulty = in_each_way(trial, 1);
        faulty.scattered = trial % 2;
        plant(&faulty);
        assert_names_exactly_the_faults(&faulty);
    }
}

TEST(each_rail_of_4096_hosts_with_8_adapters_has_its_own_faults_named)
{
    for (int rail = 0; rail < 8; rail++) {
        tree large = tree_of(4096, rail % 2 ? 8 : 1, 8);
        large.quick = large.has_topology = true;
        large.pod = 16;
        if (rail >= 2)
            plant(&large);
        assert_names_exactly_the_faults(&large);
        assert_in_range(large.turns, 1, 3000);
    }
}

TEST(a_full_scan_of_1024_hosts_is_diagnosed_from_a_few_pairs_of_each)
{
    tree large = tree_of(1024, 8, 8);
    plant(&large);
    assert_names_exactly_the_faults(&large);
}

TEST(with_a_topology_routes_that_are_all_slower_for_their_length_are_no_fault)
{
    tree tiered = tree_of(12 * LEAF, 1, 16);
    tiered.pod = 3;
    tiered.far = 0.5;
    tiered.has_topology = true;
    tiered.slow_host = 7;
    assert_names_exactly_the_faults(&tiered);
    assert_true(fabs(diagnose(&tiered)->by_design - log(0.5)) < 0.05);
    ht_switches_free(&tiered.switches);
}

TEST(between_only_two_pods_a_slow_route_is_an_uplink_and_their_switch_is_named)
{
    tree tiered = tree_of(5 * LEAF, 1, 16);
    tiered.pod = 3;
    tiered.far = 0.5;
    tiered.has_topology = true;
    const ht_diagnosis *diagnosis = diagnose(&tiered);
    assert_true(diagnosis->count == 1 && diagnosis->findings->kind == HT_SLOW_UPLINK);
    assert_string_equal(ht_switch_above(&tiered.switches, (bool[]){false, false, false, true, true}), "pod1");
    assert_string_equal(ht_switch_above(&tiered.switches, (bool[]){false, true, false, false, false}), "leaf1");
    assert_null(ht_switch_above(&tiered.switches, (bool[]){true, false, false, true, false}));
    ht_switches_free(&tiered.switches);
}

TEST(every_group_is_found_however_many_there_are_and_whatever_their_names)
{
    tree parted = tree_of(9 * LEAF, 1, 16);
    parted.far = 0.1;
    parted.scattered = parted.quick = true;
    const ht_diagnosis *diagnosis = diagnose(&parted);
    int uplinks = 0, hosts = 0;
    for (int i = 0; i < diagnosis->count; i++) {
        uplinks += diagnosis->findings[i].kind == HT_SLOW_UPLINK;
        hosts += diagnosis->findings[i].kind <= HT_SLOW_HOST;
    }
    assert_int_equal(hosts, 0);
    assert_int_equal(uplinks, 8);
}

TEST(latencies_with_no_clear_step_show_no_switches)
{
    for (int trial = 0; trial < 100; trial++) {
        ht_nearness nearness = {.endpoints = 6 + trial % 30};
        for (int one = 0; one < nearness.endpoints; one++)
            for (int other = 0; other < one; other++)
                ht_nearness_add(&nearness, (ht_route){one, other, 1000 + (float)random_below(300)});
        assert_int_equal(ht_nearness_switches(&nearness).leaves, 0);
        free(nearness.routes);
    }
}

TEST(an_address_that_was_inherited_from_another_host_is_not_used)
{
    assert_true(ht_address_is_own("top.s1.node1", "node1", "node1.example.org"));
    assert_true(ht_address_is_own("top.s1.node1", NULL, "node1.example.org"));
    assert_true(ht_address_is_own("s1.node1.example.org", "node1.example.org", "node1"));
    assert_false(ht_address_is_own("top.s1.node1", "node1", "node10"));
    assert_false(ht_address_is_own("top.s1.node10", "node1", "node1"));
    assert_false(ht_address_is_own("top.s1.node1", NULL, "node2"));
    assert_false(ht_address_is_own("node1", "node1", "node1"));
}

TEST(a_diagnosis_ends_within_its_bounds_wherever_the_retests_stop)
{
    for (int last_turn = 1; last_turn < 160; last_turn++) {
        tree stopped = tree_of(64, 4, 8);
        stopped.slow_host = 40;
        stopped.slow_leaf = 1;
        stopped.quick = last_turn % 2;
        stopped.has_topology = last_turn % 4 < 2;
        stopped.last_turn = last_turn;
        const ht_diagnosis *diagnosis = diagnose(&stopped);
        assert_in_range(diagnosis->count, 0, HT_MAX_FAULTS);
        assert_in_range(diagnosis->passed_count, 0, HT_MAX_PASSED);
        ht_switches_free(&stopped.switches);
    }
}

static double across_a_slow_uplink(void *context, int from, int to)
{
    (void)context;
    return (from < 4) == (to < 4) ? 0 : -log(10);
}

static double with_one_pair_held_up(void *context, int from, int to)
{
    return from == 0 && to == 1 ? -log(2) : across_a_slow_uplink(context, from, to);
}

TEST(pairs_that_a_slow_uplink_explains_are_no_sign_of_contention)
{
    enum { HOSTS = 7 };
    static ht_diagnosis diagnosis;
    ht_pair_list pairs = {0};
    for (int from = 0; from < HOSTS; from++)
        for (int to = 0; to < HOSTS; to++)
            if (from != to)
                ht_pair_list_add(&pairs, (ht_pair){from, to, (float)with_one_pair_held_up(NULL, from, to),
                                                   (float)with_one_pair_held_up(NULL, to, from), 0.01F});
    ht_diagnose(&(ht_pair_set){&pairs, .endpoints = HOSTS}, &(ht_rules){-log(0.8), .floor = -INFINITY},
                &(ht_retester){NULL, any_pair, across_a_slow_uplink, .in_round = with_one_pair_held_up}, &diagnosis);
    assert_int_equal(diagnosis.passed_count, 1);
    assert_int_equal(diagnosis.count, 1);
    assert_int_equal(diagnosis.findings->kind, HT_SLOW_UPLINK);
    free(diagnosis.groups);
    free(pairs.items);
}
