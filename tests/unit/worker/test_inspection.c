/* What follows from the hosts' adapters alone, and from a good pair's speed beside their limit. */
#include <stdio.h>

#include "support/unit.h"
#include "worker/benchmarks/links/inspection.h"
#include "worker/benchmarks/links/link_rate.h"

enum { HOSTS = 4096 };

static char names[HOSTS][8];
static ht_words found;

static ht_host_facts usual(void)
{
    return (ht_host_facts){.has_choice = true,
                           .is_proven = true,
                           .numa_distance = 10,
                           .kernel = "6.1",
                           .adapter = {"mlx5_2", HT_INFINIBAND, .is_up = true, .firmware = "20.36",
                                       .link = "200 Gb/sec", .pcie = "16 GT/s x16", .best_pcie = "16 GT/s x16",
                                       .link_mb_per_s = 24000, .pcie_mb_per_s = 28000, .best_pcie_mb_per_s = 28000,
                                       .mtu = 4096}};
}

static void take(void *context, ht_note_record *finding)
{
    (void)context;
    ht_words_add(&found, "%s %s %s %s", finding->code, finding->host ? finding->host : "all",
                 finding->setting ? finding->setting : "-", finding->value ? finding->value : "-");
}

/* The first `changed` hosts have these facts. */
static void inspect(int hosts, int changed, const ht_host_facts *facts, const ht_words *slow)
{
    ht_inspection inspection = {0};
    const ht_host_facts others = usual();
    for (int host = 0; host < hosts; host++) {
        snprintf(names[host], sizeof names[host], "n%d", host % HOSTS);
        ht_inspection_add(&inspection, names[host], host < changed ? facts : &others);
    }
    ht_words_free(&found);
    ht_inspect(&inspection, slow ? slow : &(ht_words){0}, take, NULL);
    ht_inspection_free(&inspection);
}

static size_t row_of(const char *counter)
{
    size_t row = 0;
    while (strcmp(ht_counter_kinds(HT_INFINIBAND)[row].name, counter) != 0)
        row++;
    return row;
}

TEST(equal_hosts_have_no_finding_nor_do_old_errors_or_waits)
{
    ht_host_facts facts = usual();
    facts.before.values[row_of("symbol_error")] = facts.after.values[row_of("symbol_error")] = 500;
    facts.after.values[row_of("port_xmit_wait")] = 1000000;
    inspect(HOSTS, 1, &facts, NULL);
    assert_int_equal(found.count, 0);
}

TEST(errors_during_the_scan_are_a_finding_unless_its_bytes_allow_them)
{
    ht_host_facts facts = usual();
    facts.before.values[row_of("symbol_error")] = 5;
    facts.after.values[row_of("symbol_error")] = 8;
    inspect(HOSTS, 1, &facts, NULL);
    assert_int_equal(found.count, 1);
    assert_string_equal(*found.items, "link-errors n0 symbol_error 3");

    facts.after.received_bytes = 1000000000000;
    inspect(4, 1, &facts, NULL);
    assert_int_equal(found.count, 0);
}

TEST(a_host_is_odd_only_beside_a_majority)
{
    ht_host_facts facts = usual();
    strcpy(facts.adapter.firmware, "20.31");
    inspect(3, 1, &facts, NULL);
    assert_int_equal(found.count, 1);
    assert_string_equal(*found.items, "odd-host n0 firmware 20.31");
    inspect(4, 2, &facts, NULL);
    assert_int_equal(found.count, 0);
    inspect(HOSTS, 1000, &facts, NULL);
    assert_int_equal(found.count, 64);
}

TEST(a_narrow_slot_is_a_fault_of_its_host_or_once_of_all)
{
    ht_host_facts facts = usual();
    strcpy(facts.adapter.pcie, "16 GT/s x8");
    facts.adapter.pcie_mb_per_s = 14000;
    inspect(8, 1, &facts, NULL);
    assert_true(found.count == 2 && ht_words_have(&found, "below-link-rate n0 - -"));
    inspect(8, 1, &facts, &(ht_words){(char *[]){"n0"}, 1});
    assert_true(found.count == 1 && ht_words_have(&found, "odd-host n0 pcie 16 GT/s x8"));
    inspect(8, 8, &facts, NULL);
    assert_true(found.count == 1 && ht_words_have(&found, "below-link-rate all - -"));
}

TEST(a_link_that_came_up_slower_than_most_is_a_fault)
{
    ht_host_facts facts = usual();
    strcpy(facts.adapter.link, "100 Gb/sec");
    facts.adapter.link_mb_per_s = 12000;
    inspect(8, 1, &facts, NULL);
    assert_true(found.count == 2 && ht_words_have(&found, "below-link-rate n0 - -"));
    ht_words_free(&found);
}

static double one_core(void)
{
    return 5000;
}

TEST(half_the_link_rate_is_blamed_only_where_nothing_else_explains_it)
{
    const ht_rate_evidence half = {6000, 12000, 1 << 21, .latency_ns = 1000};
    ht_rate_evidence cases[] = {half, half, half, half, half, half, half, half, half};
    cases[1].mb_per_s = 11000;
    cases[2].limit_mb_per_s = NAN;
    cases[3].window_bytes = 1 << 15;
    cases[4].latency_ns = 1e5;
    cases[5].is_busy = cases[6].is_far = true;
    cases[7].one_core_mb_per_s = cases[8].one_core_mb_per_s = one_core;
    cases[8].mb_per_s = 590;
    const unsigned expected[] = {HT_RATE_MISSED,  HT_RATE_REACHED, HT_RATE_UNKNOWN, HT_RATE_EXCUSED, HT_RATE_EXCUSED,
                                 HT_RATE_EXCUSED, HT_RATE_EXCUSED, HT_RATE_EXCUSED, HT_RATE_MISSED};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(ht_judge_rate(&cases[i]).kind, expected[i]);
}
