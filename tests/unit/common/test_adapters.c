/* Adapters and their counters, on trees that are laid out as the kernel's sysfs is. */
#include "common/base/alloc.h"
#include "common/fabric/counters.h"
#include "support/tree.h"
#include "support/unit.h"

#define BRIDGE "devices/pci0000:3a/0000:3a:00.0"
#define CARD BRIDGE "/0000:3b:00.0"
#define GEN4_X16 "current_link_speed=16.0 GT/s PCIe|current_link_width=16"
#define UP "type=1|flags=0x1003|operstate=up|carrier=1|mtu=1500|ifindex=7|iflink=7"

#define assert_near(actual, expected) assert_in_range(llround(1000 * (actual) / (expected)), 999, 1001)

static const char *sysfs;
static ht_adapters found;

static void add_card(const char *driver)
{
    sysfs = new_tree();
    put_files(GEN4_X16, BRIDGE);
    put_files(GEN4_X16 "|max_link_speed=16.0 GT/s PCIe|max_link_width=16|numa_node=1", CARD);
    char *link = ht_format("driver>bus/pci/drivers/%s", driver);
    put_files(link, CARD);
    free(link);
}

static void add_ethernet(const char *driver)
{
    add_card(driver);
    put_files(UP "|speed=1000|device>" CARD, "class/net/fake0");
}

static void add_infiniband(const char *driver)
{
    add_card(driver);
    put_files("fw_ver=20.31.1014|device>" CARD, "class/infiniband/hca_0");
    put_files("state=4: ACTIVE|link_layer=InfiniBand|rate=100 Gb/sec (4X EDR)", "class/infiniband/hca_0/ports/1");
}

static void add_roce(void)
{
    add_infiniband("mlx5_core");
    put_files("link_layer=Ethernet|rate=40 Gb/sec (4X QDR)|gid_attrs/ndevs/0=fake0", "class/infiniband/hca_0/ports/1");
    put_files(UP "|speed=40000|device>" CARD, "class/net/fake0");
}

static const char *names(void)
{
    static ht_error list;
    free(found.items);
    found = ht_adapters_read(sysfs);
    list = (ht_error){""};
    for (size_t i = 0; i < found.count; i++)
        ht_error_append(&list, "%s%s", i ? " " : "", found.items[i].name);
    return list.message;
}

static const ht_adapter *named(const char *name)
{
    const char *all = names();
    for (size_t i = 0; i < found.count; i++)
        if (strcmp(found.items[i].name, name) == 0)
            return &found.items[i];
    fail_msg("%s is not among: %s", name, all);
    abort();
}

static void assert_virtual(const char *name)
{
    const ht_adapter *adapter = named(name);
    assert_true(adapter->is_virtual && isnan(ht_adapter_limit_mb_per_s(adapter)));
    assert_string_equal(adapter->link, "");
    assert_string_equal(adapter->pcie, "");
}

TEST(a_host_without_sysfs_has_no_adapters)
{
    sysfs = new_tree();
    assert_string_equal(names(), "");
}

TEST(an_infiniband_port_has_all_its_facts)
{
    add_infiniband("mlx5_core");
    const ht_adapter *port = named("hca_0");
    assert_true(port->kind == HT_INFINIBAND && port->is_up && !port->is_virtual && port->port == 1 && port->numa == 1);
    assert_string_equal(port->driver, "mlx5_core");
    assert_string_equal(port->firmware, "20.31.1014");
    assert_string_equal(port->pci_bus_id, "0000:3b:00.0");
    assert_string_equal(port->link, "100 Gb/sec (4X EDR)");
    assert_string_equal(port->pcie, "16 GT/s x16");
    assert_near(ht_adapter_limit_mb_per_s(port), 12421);
}

/* The data rates are those of the InfiniBand Trade Association's road map. */
TEST(each_generation_has_its_data_rate_and_not_its_signalling_rate)
{
    static const struct {
        const char *rate;
        double gb_per_s;
    } RATES[] = {{"2.5 Gb/sec (1X SDR)", 2},   {"10 Gb/sec (4X)", 8},        {"20 Gb/sec (4X DDR)", 16},
                 {"40 Gb/sec (4X QDR)", 32},   {"40 Gb/sec (4X FDR10)", 40}, {"56 Gb/sec (4X FDR)", 54.54},
                 {"100 Gb/sec (2X HDR)", 100}, {"400 Gb/sec (4X NDR)", 400}, {"800 Gb/sec (4X XDR)", 800}};
    add_infiniband("mlx5_core");
    for (size_t i = 0; i < HT_COUNT(RATES); i++) {
        put_file(RATES[i].rate, "class/infiniband/hca_0/ports/1/rate");
        assert_near(named("hca_0")->link_mb_per_s, RATES[i].gb_per_s * 125 * 0.9937);
    }
    const char *const wrong[] = {"", "0 GB/sec", "nan Gb/sec", "-4 Gb/sec", "100"};
    for (size_t i = 0; i < HT_COUNT(wrong); i++) {
        put_file(wrong[i], "class/infiniband/hca_0/ports/1/rate");
        assert_true(isnan(ht_adapter_limit_mb_per_s(named("hca_0"))));
    }
}

TEST(several_ports_are_numbered_and_only_an_active_one_has_a_rate)
{
    add_infiniband("mlx4_core");
    const char *const states[] = {"1: DOWN", "2: INIT", "3: ARMED"};
    put_files("link_layer=InfiniBand|rate=10 Gb/sec (4X SDR)", "class/infiniband/hca_0/ports/2");
    for (size_t i = 0; i < HT_COUNT(states); i++) {
        put_file(states[i], "class/infiniband/hca_0/ports/2/state");
        const ht_adapter *second = named("hca_0:2");
        assert_true(second->port == 2 && !second->is_up && !second->link[0] && isnan(second->link_mb_per_s));
    }
    assert_string_equal(names(), "hca_0:1 hca_0:2");
}

TEST(omni_path_and_efa_are_known_by_their_drivers)
{
    add_infiniband("hfi1");
    assert_int_equal(named("hca_0")->kind, HT_OMNI_PATH);
    add_infiniband("efa");
    assert_int_equal(named("hca_0")->kind, HT_EFA);
}

TEST(roce_has_the_speed_of_its_interface_and_packets_that_fit_its_mtu)
{
    add_roce();
    assert_int_equal(named("hca_0")->kind, HT_ROCE);
    assert_string_equal(named("hca_0")->link, "40000 Mb/s");
    assert_near(named("hca_0")->link_mb_per_s, 5000.0 * 1024 / 1106);
    put_files("mtu=9000", "class/net/fake0");
    assert_near(named("hca_0")->link_mb_per_s, 5000.0 * 4096 / 4178);
}

TEST(ip_over_infiniband_has_the_data_rate_of_its_port)
{
    add_card("mlx4_core");
    put_files("1/rate=10 Gb/sec (4X SDR)|2/rate=40 Gb/sec (4X QDR)", CARD "/infiniband/mlx4_0/ports");
    put_files(UP "|type=32|speed=40000|mtu=65520|dev_port=1|device>" CARD, "class/net/fakeib1");
    assert_int_equal(named("fakeib1")->kind, HT_ETHERNET);
    assert_near(named("fakeib1")->link_mb_per_s, 3972);
}

/* 941 and 990 Mbit/s are what iperf reaches on gigabit Ethernet. */
TEST(ethernet_loses_its_framing)
{
    add_ethernet("igb");
    assert_string_equal(named("fake0")->link, "1000 Mb/s");
    assert_near(named("fake0")->link_mb_per_s, 941.5 / 8);
    put_files("mtu=9000", "class/net/fake0");
    assert_near(named("fake0")->link_mb_per_s, 990.0 / 8);
}

TEST(an_unknown_speed_gives_no_limit_although_pcie_is_known)
{
    const char *const speeds[] = {"-1", "0", "65535", "4294967295", "", "99999999999999999999"};
    add_ethernet("igb");
    for (size_t i = 0; i < HT_COUNT(speeds); i++) {
        put_file(speeds[i], "class/net/fake0/speed");
        const ht_adapter *adapter = named("fake0");
        assert_true(isnan(ht_adapter_limit_mb_per_s(adapter)) && !adapter->link[0] && adapter->pcie_mb_per_s > 0);
    }
}

TEST(an_interface_is_up_only_with_a_carrier)
{
    static const struct {
        const char *files;
        bool is_up;
    } STATES[] = {{"operstate=up", true},
                  {"operstate=unknown", true},
                  {"operstate=unknown|carrier=0", false},
                  {"operstate=unknown|flags=0x1002", false},
                  {"operstate=lowerlayerdown|carrier=0", false},
                  {"operstate=dormant", false},
                  {"operstate=down|flags=0x1002|carrier=", false}};
    for (size_t i = 0; i < HT_COUNT(STATES); i++) {
        add_ethernet("igb");
        put_files(STATES[i].files, "class/net/fake0");
        assert_int_equal(named("fake0")->is_up, STATES[i].is_up);
        assert_string_equal(named("fake0")->network, "");
    }
}

TEST(the_slowest_bridge_limits_an_adapter)
{
    add_infiniband("mlx5_core");
    put_files("current_link_speed=8 GT/s|current_link_width=8", BRIDGE);
    const ht_adapter *port = named("hca_0");
    assert_string_equal(port->pcie, "8 GT/s x8");
    assert_string_equal(port->best_pcie, "16 GT/s x16");
    assert_near(ht_adapter_limit_mb_per_s(port), 7877 * 0.9143);
    assert_near(port->best_pcie_mb_per_s, 31508 * 0.9143);
    put_files("current_link_speed=5.0 GT/s PCIe|current_link_width=4", CARD);
    assert_near(named("hca_0")->pcie_mb_per_s, 2000 * 0.9143);
}

TEST(a_bridge_does_not_stand_in_for_an_unknown_pcie_link)
{
    add_infiniband("mlx5_core");
    put_files("current_link_speed=Unknown|current_link_width=0|numa_node=-1", CARD);
    const ht_adapter *port = named("hca_0");
    assert_true(!port->pcie[0] && port->numa == -1);
    assert_near(ht_adapter_limit_mb_per_s(port), 12421);
}

TEST(no_virtual_adapter_has_a_rate)
{
    const char *const drivers[] = {"virtio_net", "hv_netvsc", "vmxnet3", "vif", "e1000", "iavf", "ena"};
    for (size_t i = 0; i < HT_COUNT(drivers); i++) {
        add_ethernet(drivers[i]);
        assert_virtual("fake0");
    }
    const char *const functions[] = {"physfn>" BRIDGE, "vendor=0x15b3|device=0x101e"};
    for (size_t i = 0; i < HT_COUNT(functions); i++) {
        add_roce();
        put_files(functions[i], CARD);
        assert_virtual("fake0");
        assert_virtual("hca_0");
    }
    const char *const soft[] = {"parent=fake0", "node_desc=Software iWARP stack"};
    for (size_t i = 0; i < HT_COUNT(soft); i++) {
        add_roce();
        put_files(soft[i], "class/infiniband/hca_0");
        assert_virtual("hca_0");
    }
    add_roce();
    put_files("bonding/mode=802.3ad 4", "class/net/fake0");
    assert_virtual("hca_0");
}

TEST(every_adapter_of_a_virtual_machine_is_virtual)
{
    add_ethernet("e1000e");
    put_files("sys_vendor=Dell Inc.", "class/dmi/id");
    assert_false(named("fake0")->is_virtual);
    put_files("sys_vendor=VMware, Inc.", "class/dmi/id");
    assert_virtual("fake0");
}

TEST(only_interfaces_that_can_lead_to_another_host_are_listed)
{
    add_ethernet("igb");
    put_files("master>class/net/fakebond|bonding_slave/state=active", "class/net/fake0");
    put_files(UP "|speed=2000|bonding/mode=1|lower_fake0>class/net/fake0", "class/net/fakebond");
    put_files(UP "|speed=2000|uevent=DEVTYPE=vlan|lower_fakebond>class/net/fakebond", "class/net/fakevlan9");
    put_files(UP "|brport/state=3|lower_fakebond>class/net/fakebond", "class/net/fakevlan2");
    put_files(UP "|bridge/stp_state=0|lower_fakevlan2>class/net/fakevlan2", "class/net/fakebridge");
    put_files(UP "|bridge/stp_state=0|lower_fakeport>class/net/fakeport", "class/net/fakedocker");
    put_files(UP "|brport/state=3", "class/net/fakeport");
    put_files(UP "|master>class/net/fakebond|device>" CARD, "class/net/fakemember");
    put_files(UP "|speed=10000", "class/net/fakeveth10");
    put_files(UP "|operstate=down|flags=0x1002", "class/net/fakeveth9");
    put_files(UP "|type=772", "class/net/lo");
    put_files(UP "|type=768", "class/net/faketunnel");
    put_files(UP "|uevent=DEVTYPE=vxlan", "class/net/fakevxlan");
    put_files(UP "|tun_flags=0x1002", "class/net/faketap");
    put_files(UP "|flags=0x83", "class/net/fakedummy");
    put_file("fakebond\n", "class/net/bonding_masters");
    assert_string_equal(names(), "fakebond fakebridge fakeveth9 fakeveth10 fakevlan9");
    assert_virtual("fakebond");
    assert_virtual("fakevlan9");
    assert_virtual("fakeveth10");
}

TEST(past_the_limit_physical_adapters_are_kept)
{
    add_infiniband("mlx5_core");
    for (int i = 0; i < HT_MAX_ADAPTERS + 10; i++)
        put_files("type=1", "class/net/fake%d", i);
    assert_true(named("hca_0")->is_up);
    assert_int_equal(found.count, HT_MAX_ADAPTERS);
}

TEST(numa_distances_allow_for_gaps_between_nodes)
{
    add_infiniband("mlx5_core");
    put_files("online=0,8,10|node0/distance=10 40 80|node8/distance=40 10 70|node10/distance=80 70 10",
              "devices/system/node");
    put_files("numa_node=10", CARD);
    const ht_adapter *port = named("hca_0");
    const int nodes[] = {0, 8, 10, 3, -1}, distances[] = {80, 70, 10, -1, -1};
    for (size_t i = 0; i < HT_COUNT(nodes); i++)
        assert_int_equal(ht_adapter_numa_distance(sysfs, port, nodes[i]), distances[i]);
    put_files("numa_node=1", CARD);
    assert_int_equal(ht_adapter_numa_distance(sysfs, named("hca_0"), 0), -1);
}

static int64_t counter(const char *adapter, const char *name, bool is_error)
{
    const ht_counters counters = ht_counters_read(sysfs, named(adapter));
    const ht_counter_kind *kinds = ht_counter_kinds(named(adapter)->kind);
    size_t row = 0;
    while (kinds[row].name && strcmp(kinds[row].name, name) != 0)
        row++;
    assert_non_null(kinds[row].name);
    assert_int_equal(kinds[row].is_error, is_error);
    return counters.values[row];
}

TEST(infiniband_counts_words_and_load_is_no_error)
{
    add_infiniband("mlx5_core");
    put_files("counters/port_xmit_data=5000000000|counters/port_rcv_data=25|counters/symbol_error=3|"
              "counters/port_xmit_wait=9|counters/link_downed=N/A (no PMA)|hw_counters/out_of_buffer=2",
              "class/infiniband/hca_0/ports/1");
    const ht_counters counters = ht_counters_read(sysfs, named("hca_0"));
    assert_true(counters.sent_bytes == 20000000000 && counters.received_bytes == 100);
    assert_int_equal(counter("hca_0", "symbol_error", true), 3);
    assert_int_equal(counter("hca_0", "port_xmit_wait", false), 9);
    assert_int_equal(counter("hca_0", "out_of_buffer", false), 2);
    assert_int_equal(counter("hca_0", "link_downed", true), -1);
    assert_int_equal(counter("hca_0", "port_xmit_discards", false), -1);
}

TEST(a_byte_counter_that_has_stopped_or_overflows_is_not_known)
{
    add_infiniband("mlx4_core");
    put_files("port_xmit_data=4294967295|port_rcv_data=9223372036854775807", "class/infiniband/hca_0/ports/1/counters");
    const ht_counters counters = ht_counters_read(sysfs, named("hca_0"));
    assert_true(counters.sent_bytes == -1 && counters.received_bytes == -1);
}

TEST(ethernet_counts_bytes_and_a_drop_is_no_error)
{
    add_ethernet("igb");
    put_files("tx_bytes=4294967295|rx_bytes=7|rx_crc_errors=010|rx_dropped=4", "class/net/fake0/statistics");
    put_files("carrier_down_count=2", "class/net/fake0");
    const ht_counters counters = ht_counters_read(sysfs, named("fake0"));
    assert_true(counters.sent_bytes == 4294967295 && counters.received_bytes == 7);
    assert_int_equal(counter("fake0", "rx_crc_errors", true), 10);
    assert_int_equal(counter("fake0", "rx_dropped", false), 4);
    assert_int_equal(counter("fake0", "carrier_down_count", true), 2);
}

TEST(slingshot_has_the_link_of_its_interface_and_counters_with_a_time)
{
    add_card("cxi_ss1");
    put_files("device>" CARD, "class/cxi/cxi0");
    put_files("uc/qspi_blob_version=1.5.41|port/0/link/state=up|properties/current_esm_link_speed=Disabled|"
              "telemetry/hni_sts_tx_ok_octets=123@1700000000.5|telemetry/hni_sts_rx_ok_octets=45@1700000000.5",
              CARD);
    assert_true(named("cxi0")->is_up && isnan(named("cxi0")->link_mb_per_s));

    put_files(UP "|speed=200000", CARD "/net/hsn0");
    const ht_adapter *port = named("cxi0");
    const ht_counters counters = ht_counters_read(sysfs, port);
    assert_true(port->kind == HT_SLINGSHOT && port->is_up && counters.sent_bytes == 123 &&
                counters.received_bytes == 45);
    assert_string_equal(port->firmware, "1.5.41");
    assert_near(ht_adapter_limit_mb_per_s(port), 25000);
    assert_string_equal(port->pcie, "16 GT/s x16");

    put_files("properties/current_esm_link_speed=25.0 GT/s", CARD);
    assert_string_equal(named("cxi0")->pcie, "");
}

TEST(every_kind_has_a_name_and_few_enough_counters)
{
    for (ht_adapter_kind kind = 0; kind < HT_ADAPTER_KINDS; kind++) {
        size_t count = 0;
        while (ht_counter_kinds(kind)[count].name)
            count++;
        assert_in_range(count, 1, HT_MAX_COUNTERS - 1);
        assert_non_null(HT_ADAPTER_KIND_NAMES[kind]);
    }
}
