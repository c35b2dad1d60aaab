/* The link scan's schedule, and its diagnosis on synthetic fabrics with noise and planted faults. */
#include "common/base/alloc.h"
#include "support/unit.h"
#include "worker/benchmarks/links/diagnosis.h"
#include "worker/benchmarks/links/schedule.h"

TEST(every_pair_meets_in_exactly_one_round)
{
    for (int count = 2; count <= 40; count++) {
        int *meetings = ht_new((size_t)count * (size_t)count, sizeof *meetings);
        for (int round = 0; round < ht_schedule_rounds(count); round++) {
            for (int one = 0; one < count; one++) {
                const int other = ht_schedule_partner(count, round, one);
                if (other < 0)
                    continue;
                assert_int_equal(ht_schedule_partner(count, round, other), one);
                assert_int_equal(ht_schedule_round_of(count, one, other), round);
                meetings[one * count + other]++;
            }
        }
        for (int i = 0; i < count * count; i++)
            assert_int_equal(meetings[i], i / count != i % count);
        assert_int_equal(ht_schedule_rounds(count), count - 1 + count % 2);
        free(meetings);
    }
}

TEST(blocks_cover_a_scan_and_are_neither_large_nor_short)
{
    for (int count = 2; count < 20000; count += 1 + count / 16) {
        const int rounds = ht_scan_rounds(count, false);
        int first = 0;
        for (int end = 0; first < rounds; first = end) {
            end = ht_scan_block_end(count, false, first);
            assert_true(count <= 128 ? end == rounds : 2 * (end - first + 1) >= 16384 / count);
            assert_true(end - first == 1 || (end - first) * count <= 16384);
        }
        assert_int_equal(first, rounds);
        assert_true(count > 2048 || ht_scan_block_end(count, true, 0) == ht_scan_rounds(count, true));
    }
}

enum { MAX_FAULTS = 3, MAX_PLANTED = 30 };

typedef struct {
    int hosts;
    bool quick;
    double noise; /* of a log speed */
    double crowd; /* how far any pair drops while others run, if it is one of those that share a link */
    double drop;  /* of each fault */
    ht_finding faults[MAX_PLANTED];
    int fault_count;
    int runs;                          /* of pairs alone */
    bool (*is_slow)(int from, int to); /* for faults that are too many to list */
} fabric;

static double normal(void)
{
    const double u = ((double)random_below(1 << 30) + 0.5) / (1 << 30), v = (double)random_below(1 << 30) / (1 << 30);
    return sqrt(-2 * log(u)) * cos(2 * M_PI * v);
}

static bool hits(const ht_finding *fault, int from, int to)
{
    if (fault->kind == HT_SLOW_LINK)
        return from == fault->from && to == fault->to;
    return (fault->kind != HT_SLOW_RECEIVER && from == fault->from) ||
           (fault->kind != HT_SLOW_SENDER && to == fault->to);
}

static double alone(void *context, int from, int to)
{
    const fabric *self = context;
    bool slow = self->is_slow && self->is_slow(from, to);
    for (int i = 0; i < self->fault_count; i++)
        slow |= hits(&self->faults[i], from, to);
    return self->noise * normal() - (slow ? self->drop : 0);
}

static double in_round(void *context, int from, int to)
{
    const fabric *self = context;
    const double log_speed = alone(context, from, to);
    return self->crowd > 0 && from / 8 != to / 8 ? fmin(log_speed, self->noise * normal() - self->crowd) : log_speed;
}

static bool any_pair(void *context, int from, int to)
{
    (void)context;
    return from != to;
}

static void diagnose_with(fabric *self, double floor, const ht_retester *retester, ht_diagnosis *diagnosis)
{
    ht_pair_list pairs = {0};
    for (int index = 0; index < ht_scan_rounds(self->hosts, self->quick); index++) {
        for (int host = 0; host < self->hosts; host++) {
            const int peer = ht_schedule_partner(self->hosts, ht_scan_round(self->hosts, self->quick, index), host);
            if (peer < host)
                continue;
            const float out = (float)retester->in_round(self, host, peer),
                        in = (float)retester->in_round(self, peer, host);
            ht_pair_list_add(&pairs, (ht_pair){host, peer, out, in, (float)self->noise});
            ht_pair_list_add(&pairs, (ht_pair){peer, host, in, out, (float)self->noise});
        }
    }
    free(diagnosis->groups);
    ht_diagnose(&(ht_pair_set){&pairs, .endpoints = self->hosts}, &(ht_rules){-log(0.8), .floor = floor}, retester,
                diagnosis);
    free(pairs.items);
}

/* `diagnosis` is static, and keeps its groups until the next call. */
static void diagnose(fabric *self, double floor, ht_diagnosis *diagnosis)
{
    diagnose_with(self, floor, &(ht_retester){self, any_pair, alone, .in_round = in_round}, diagnosis);
}

/* Faults are on hosts of their own, so that each has one right name. */
static void plant(fabric *self, int count)
{
    const int first = (int)random_below((uint64_t)self->hosts), apart = self->hosts / (2 * count);
    for (int i = 0; i < count; i++) {
        const ht_finding_kind kind = (ht_finding_kind)random_below(self->quick ? HT_SLOW_LINK : HT_SLOW_UPLINK);
        const int from = (first + 2 * i * apart) % self->hosts;
        self->faults[self->fault_count++] =
            (ht_finding){kind, from, .to = kind == HT_SLOW_LINK ? (from + apart) % self->hosts : from};
    }
}

/* Returns how many findings are of contention. */
static int assert_names_exactly_the_faults(fabric *self)
{
    static ht_diagnosis diagnosis;
    diagnose(self, -INFINITY, &diagnosis);
    int named = 0, contention = 0;
    for (const ht_finding *finding = diagnosis.findings; finding < diagnosis.findings + diagnosis.count; finding++) {
        contention += finding->kind == HT_CONTENTION;
        for (const ht_finding *fault = self->faults; fault < self->faults + self->fault_count; fault++)
            named += finding->kind == fault->kind && finding->from == fault->from && finding->to == fault->to;
    }
    const bool exact = named == self->fault_count && diagnosis.count - contention == named;
    for (int i = 0; !exact && i < self->fault_count + diagnosis.count; i++) {
        const ht_finding *shown = i < self->fault_count ? &self->faults[i] : &diagnosis.findings[i - self->fault_count];
        print_error("%s: kind %d, from %d to %d\n", i < self->fault_count ? "planted" : "found", shown->kind,
                    shown->from, shown->to);
    }
    if (!exact)
        fail_msg("%d hosts, noise %g: of %d faults %d are named, among %d findings", self->hosts, self->noise,
                 self->fault_count, named, diagnosis.count - contention);
    return contention;
}

TEST(a_healthy_fabric_is_not_blamed_however_noisy)
{
    static const double NOISES[] = {0, 0.02, 0.1, 0.35};
    for (int trial = 0; trial < 400; trial++)
        assert_names_exactly_the_faults(&(fabric){2 + (int)random_below(30), .noise = NOISES[trial % 4]});
}

TEST(faults_at_70_percent_are_named_on_a_quiet_fabric)
{
    for (int trial = 0; trial < 200; trial++) {
        fabric quiet = {12 + (int)random_below(40), .noise = 0.02, .drop = -log(0.7)};
        plant(&quiet, 1 + trial % MAX_FAULTS);
        assert_int_equal(assert_names_exactly_the_faults(&quiet), 0);
    }
}

TEST(two_gross_faults_are_named_among_a_few_hosts_whose_links_vary_twofold)
{
    for (int trial = 0; trial < 400; trial++) {
        fabric noisy = {4 + trial % 3, .noise = 0.2, .drop = log(20)};
        plant(&noisy, 1 + trial % 2);
        assert_names_exactly_the_faults(&noisy);
    }
}

TEST(with_two_hosts_a_slow_direction_is_the_link)
{
    assert_names_exactly_the_faults(&(fabric){2, .drop = 1, .faults = {{HT_SLOW_LINK, 1, .to = 0}}, .fault_count = 1});
}

TEST(hosts_that_are_slow_one_way_are_named_though_they_are_most)
{
    for (int trial = 0; trial < 8; trial++) {
        const int bad = trial < 2 ? 2 : 3, hosts = trial < 2 ? 3 : 3 + trial / 2;
        fabric most = {hosts, .noise = 0.02, .drop = 1, .fault_count = bad};
        for (int i = 0; i < bad; i++)
            most.faults[i] = (ht_finding){trial % 2 ? HT_SLOW_SENDER : HT_SLOW_RECEIVER, i, .to = i};
        assert_names_exactly_the_faults(&most);
    }
}

TEST(a_shared_core_is_contention_and_hides_no_bad_host)
{
    for (int trial = 0; trial < 20; trial++) {
        fabric tree = {64,
                       .noise = 0.02,
                       .crowd = log(4),
                       .drop = log(2),
                       .faults = {{HT_SLOW_SENDER, trial, .to = trial}},
                       .fault_count = trial % 2};
        assert_int_equal(assert_names_exactly_the_faults(&tree), 1);
    }
}

TEST(a_shared_core_hides_no_bad_host_where_few_pairs_share_a_switch)
{
    fabric tree = {256,
                   .noise = 0.02,
                   .crowd = log(4),
                   .drop = log(2),
                   .faults = {{HT_SLOW_SENDER, 77, .to = 77}},
                   .fault_count = 1};
    assert_int_equal(assert_names_exactly_the_faults(&tree), 1);
}

static bool leaves_the_last_switch(int from, int to)
{
    return from >= 120 && to < 120;
}

static void assert_one_uplink_with_hosts_from(fabric *self, int first)
{
    static ht_diagnosis diagnosis;
    diagnose(self, -INFINITY, &diagnosis);
    assert_int_equal(diagnosis.count, 1);
    assert_int_equal(diagnosis.findings[0].kind, HT_SLOW_UPLINK);
    const int behind = diagnosis.groups[self->hosts - 1];
    assert_true(diagnosis.findings[0].group == behind || 2 * first == self->hosts);
    for (int host = 0; host < self->hosts; host++)
        assert_int_equal(diagnosis.groups[host] == behind, host >= first);
}

TEST(an_uplink_that_is_slow_one_way_is_one_finding_even_in_a_quick_scan)
{
    for (int quick = 0; quick < 2; quick++)
        assert_one_uplink_with_hosts_from(
            &(fabric){128, quick, .noise = 0.02, .drop = log(2), .is_slow = leaves_the_last_switch}, 120);
}

static bool crosses_after_the_fourth(int from, int to)
{
    return (from < 4) != (to < 4);
}

TEST(a_slow_uplink_is_one_finding_among_a_few_hosts_whose_links_vary_twofold)
{
    for (int trial = 0; trial < 300; trial++)
        assert_one_uplink_with_hosts_from(
            &(fabric){6 + trial % 3, .noise = 0.2, .drop = log(14), .is_slow = crosses_after_the_fourth}, 4);
}

TEST(slow_hosts_are_named_as_long_as_one_pair_is_good)
{
    for (int trial = 0; trial < 300; trial++) {
        const bool noisy = trial % 2;
        fabric most = {3 + trial % 29, .noise = noisy ? 0.2 : 0.02, .drop = noisy ? log(14) : log(2)};
        for (int host = 1; host < most.hosts - 1; host++)
            most.faults[most.fault_count++] = (ht_finding){HT_SLOW_HOST, host, .to = host};
        assert_names_exactly_the_faults(&most);
    }
}

TEST(a_host_at_the_edge_of_the_tolerance_brings_no_blame_on_its_partners)
{
    static ht_diagnosis diagnosis;
    for (int trial = 0; trial < 100; trial++) {
        diagnose(&(fabric){40, .noise = 0.01, .drop = -log(0.79), .faults = {{HT_SLOW_SENDER, 7, .to = 7}},
                           .fault_count = 1},
                 -INFINITY, &diagnosis);
        for (int i = 0; i < diagnosis.count; i++)
            assert_int_not_equal(diagnosis.findings[i].kind, HT_SLOW_LINK);
    }
}

/* After the first few runs alone, which set what is expected, other work slows every pair to a tenth. */
static double alone_on_a_machine_that_gets_busy(void *context, int from, int to)
{
    fabric *self = context;
    (void)from;
    (void)to;
    return self->runs++ < 5 ? 0 : -log(10);
}

TEST(a_suspect_is_not_blamed_or_cleared_while_a_good_pair_is_as_slow)
{
    static ht_diagnosis diagnosis;
    fabric unlucky = {6, .drop = 1, .faults = {{HT_SLOW_LINK, 1, .to = 4}}, .fault_count = 1};
    diagnose_with(&unlucky, -INFINITY,
                  &(ht_retester){&unlucky, any_pair, alone_on_a_machine_that_gets_busy, .in_round = in_round},
                  &diagnosis);
    for (int i = 0; i < diagnosis.count; i++)
        assert_int_equal(diagnosis.findings[i].kind, HT_CONTENTION);
    assert_int_equal(diagnosis.undecided, 1);
    assert_true(diagnosis.detectable < -log(9));
}

static bool is_from_the_first_300(int from, int to)
{
    (void)to;
    return from < 300;
}

TEST(bad_hosts_past_the_limit_on_retests_bring_no_blame_on_their_partners)
{
    static ht_diagnosis diagnosis;
    diagnose(&(fabric){1000, true, .noise = 0.02, .drop = 1, .is_slow = is_from_the_first_300}, -0.5, &diagnosis);
    assert_int_equal(diagnosis.count, HT_MAX_FAULTS);
    assert_int_equal(diagnosis.undecided, 300 - HT_MAX_FAULTS);
    for (int i = 0; i < diagnosis.count; i++)
        assert_int_equal(diagnosis.findings[i].kind, HT_SLOW_SENDER);
}

TEST(a_few_hosts_just_under_the_floor_are_not_taken_for_the_fabric)
{
    static ht_diagnosis diagnosis;
    fabric slightly = {16, .drop = 0.1, .fault_count = MAX_FAULTS};
    for (int i = 0; i < MAX_FAULTS; i++)
        slightly.faults[i] = (ht_finding){HT_SLOW_SENDER, 3 * i, .to = 3 * i};
    diagnose(&slightly, -0.05, &diagnosis);
    assert_int_equal(diagnosis.count, MAX_FAULTS);
    for (int i = 0; i < MAX_FAULTS; i++)
        assert_int_equal(diagnosis.findings[i].from, 3 * i);
}

TEST(faults_are_named_among_thousands_of_hosts)
{
    fabric whole = {511, .noise = 0.03, .drop = -log(0.6)}, quick = {4096, true, .noise = 0.03, .drop = -log(0.6)};
    plant(&whole, MAX_FAULTS);
    plant(&quick, MAX_FAULTS);
    assert_names_exactly_the_faults(&whole);
    assert_names_exactly_the_faults(&quick);
}

TEST(a_floor_names_the_fabric_once_or_else_what_is_under_it)
{
    static ht_diagnosis diagnosis;
    fabric slightly = {16, .drop = 0.1, .faults = {{HT_SLOW_RECEIVER, 3, .to = 3}}, .fault_count = 1};
    diagnose(&slightly, 0.5, &diagnosis);
    assert_int_equal(diagnosis.count, 1);
    assert_int_equal(diagnosis.findings[0].kind, HT_SLOW_FABRIC);

    diagnose(&slightly, -0.05, &diagnosis);
    assert_int_equal(diagnosis.count, 1);
    assert_int_equal(diagnosis.findings[0].kind, HT_SLOW_RECEIVER);
    assert_true(diagnosis.findings[0].expected == -0.05);
}

/* The one fault is a hundred times slower than it should be, and its way back twice. */
static double dragged(void *context, int from, int to)
{
    const ht_finding *fault = ((const fabric *)context)->faults;
    return hits(fault, from, to) ? -log(100) : hits(fault, to, from) ? -log(2) : 0;
}

static void assert_only_the_slow_way_is_named(ht_finding fault)
{
    static ht_diagnosis diagnosis;
    fabric five = {5, .faults = {fault}};
    diagnose_with(&five, -INFINITY, &(ht_retester){&five, any_pair, dragged, .in_round = dragged}, &diagnosis);
    assert_int_equal(diagnosis.count, 1);
    assert_int_equal(diagnosis.findings[0].kind, fault.kind);
    assert_int_equal(diagnosis.findings[0].from, fault.from);
}

TEST(a_direction_that_is_dragged_down_by_a_far_slower_one_is_not_named)
{
    assert_only_the_slow_way_is_named((ht_finding){HT_SLOW_RECEIVER, 1, .to = 1});
    assert_only_the_slow_way_is_named((ht_finding){HT_SLOW_LINK, 3, .to = 0});
}

/* The cores of one host move, which makes every pair `drop` slower, or faster, from one measurement on. */
typedef struct {
    int runs, moves_at;
    double drop;
} moving_cores;

static double across_a_move(void *context, int from, int to)
{
    moving_cores *self = context;
    (void)from, (void)to;
    return self->runs++ < self->moves_at ? 0 : -self->drop;
}

/* Returns how many measurements the scan and its retests took. */
static int assert_no_finding_across(moving_cores cores, int ranks)
{
    ht_pair_list pairs = {0};
    for (int from = 0; from < ranks; from++) {
        for (int to = from + 1; to < ranks; to++) {
            const float out = (float)across_a_move(&cores, from, to), in = (float)across_a_move(&cores, to, from);
            ht_pair_list_add(&pairs, (ht_pair){from, to, out, in, 0});
            ht_pair_list_add(&pairs, (ht_pair){to, from, in, out, 0});
        }
    }
    static ht_diagnosis diagnosis;
    ht_diagnose(&(ht_pair_set){&pairs, ranks, .within_hosts = true}, &(ht_rules){-log(0.8), .floor = -INFINITY},
                &(ht_retester){&cores, any_pair, across_a_move, .in_round = across_a_move}, &diagnosis);
    free(diagnosis.groups);
    free(pairs.items);
    assert_int_equal(diagnosis.count, 0);
    return cores.runs;
}

TEST(cores_that_move_at_any_moment_of_a_scan_or_its_retests_bring_no_finding)
{
    const double drops[] = {log(1.5), log(5), -log(1.5), -log(5)};
    for (int ranks = 2; ranks <= 6; ranks++)
        for (size_t i = 0; i < sizeof drops / sizeof *drops; i++)
            for (int at = 0; assert_no_finding_across((moving_cores){0, at, drops[i]}, ranks) > at;)
                at++;
}
