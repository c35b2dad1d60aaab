/* Which adapters carried a test, and their limit. */
#include <stdio.h>

#include "common/fabric/carriers.h"
#include "support/unit.h"

enum { ADMIN, IPOIB, FIRST, SAME_CARD, OTHER_CARD, VLAN, COUNT };

static ht_adapter adapter(const char *name, const char *at, ht_adapter_kind kind, double link, double pcie)
{
    ht_adapter made = {.kind = kind, .link_mb_per_s = link, .pcie_mb_per_s = pcie};
    snprintf(made.name, sizeof made.name, "%s", name);
    snprintf(made.pci_bus_id, sizeof made.pci_bus_id, "%s", at);
    snprintf(made.link, sizeof made.link, "%g", link);
    snprintf(made.pcie, sizeof made.pcie, "%g", pcie);
    return made;
}

static ht_carriers after_sending(const int64_t *bytes, bool over_tcp)
{
    ht_adapter items[COUNT] = {
        adapter("eno1", "0000:01:00.0", HT_ETHERNET, 100, 400),
        adapter("ib0", "0000:3b:00.0", HT_ETHERNET, 900, 1500),
        adapter("mlx5_0", "0000:3b:00.0", HT_INFINIBAND, 1000, 1500),
        adapter("mlx5_1", "0000:3b:00.1", HT_INFINIBAND, 1000, 1500),
        adapter("mlx5_2", "0000:5e:00.0", HT_INFINIBAND, 1000, 700),
        adapter("vlan7", "", HT_ETHERNET, NAN, NAN),
    };
    ht_counters before[COUNT], after[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        before[i] = (ht_counters){.sent_bytes = 5000, .received_bytes = -1};
        after[i] = (ht_counters){.sent_bytes = 5000 + bytes[i], .received_bytes = 1000000};
    }
    return ht_carriers_find(&(ht_adapters){items, COUNT}, before, after, over_tcp);
}

#define SENT(...) ((int64_t[COUNT]){__VA_ARGS__})

TEST(a_trickle_and_a_counter_that_was_reset_carried_nothing)
{
    const ht_carriers found = after_sending(SENT([ADMIN] = 10, [FIRST] = 1000, [OTHER_CARD] = -4000), false);
    assert_string_equal(found.names, "mlx5_0");
    assert_string_equal(found.limited_by, "link at 1000");
    assert_real_equal(found.limit_mb_per_s, 1000);
    assert_real_equal(found.bytes, 1000);
    assert_true(isnan(after_sending(SENT(0), false).limit_mb_per_s));
}

TEST(rails_add_up_but_the_ports_of_one_card_share_its_pcie_link)
{
    ht_carriers found = after_sending(SENT([FIRST] = 1000, [OTHER_CARD] = 700), false);
    assert_string_equal(found.names, "mlx5_0+mlx5_2");
    assert_string_equal(found.limited_by, "link at 1000 and PCIe at 700");
    assert_real_equal(found.limit_mb_per_s, 1700);

    found = after_sending(SENT([FIRST] = 1000, [SAME_CARD] = 1000), false);
    assert_string_equal(found.limited_by, "PCIe at 1500");
    assert_real_equal(found.limit_mb_per_s, 1500);
}

TEST(bytes_that_a_port_and_its_interface_both_count_are_taken_once)
{
    assert_string_equal(after_sending(SENT([IPOIB] = 1000, [FIRST] = 1020), true).names, "ib0");
    assert_string_equal(after_sending(SENT([IPOIB] = 1000, [FIRST] = 1020), false).names, "mlx5_0");
}

TEST(a_virtual_carrier_leaves_the_limit_unknown)
{
    assert_true(isnan(after_sending(SENT([ADMIN] = 1000, [VLAN] = 1000), true).limit_mb_per_s));
}
