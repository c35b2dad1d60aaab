/* Topologies from Slurm and from ibnetdiscover. The sample of the latter is its own output, with -g, on ibsim. */
#include "common/base/alloc.h"
#include "common/fabric/host_range.h"
#include "common/fabric/topology.h"
#include "support/tree.h"
#include "support/unit.h"

static ht_topology *topology;
static ht_error error;

static void read_path(const char *path)
{
    ht_topology_free(topology);
    if (ht_topology_read(path, &topology, &error) != HT_OK)
        fail_msg("%s", error.message);
}

static const char *written(const char *contents)
{
    new_tree();
    return put_file(contents, "topology.conf");
}

static const char *refusal_of_path(const char *path)
{
    ht_topology *none;
    assert_int_equal(ht_topology_read(path, &none, &error), HT_USAGE);
    assert_null(none);
    return error.message;
}

static const char *refusal(const char *contents)
{
    return refusal_of_path(written(contents));
}

static const char *switch_of(const char *host, const char *adapter)
{
    const int index = ht_topology_find(topology, host, adapter);
    return index < 0 ? "none" : ht_topology_name(topology, index);
}

static int cables_between(const char *one, const char *other)
{
    const int from = ht_topology_find(topology, one, NULL), to = ht_topology_find(topology, other, NULL);
    assert_true(from >= 0 && to >= 0);
    int *cables = ht_new(ht_topology_switches(topology), sizeof *cables);
    ht_topology_distances(topology, from, cables);
    const int count = cables[to];
    free(cables);
    return count;
}

static ht_status list_name(void *list, const char *name, ht_error *unused)
{
    (void)unused;
    ht_error_append(list, "%s ", name);
    return HT_OK;
}

/* As `scontrol show hostnames` expands them, though older ones refuse text after the last bracket. */
TEST(ranges_keep_their_padding_and_the_last_bracket_turns_fastest)
{
    const char *const cases[][2] = {{"n[8-10]", "n8 n9 n10 "},
                                    {"n[098-100,7],login", "n098 n099 n100 n7 login "},
                                    {"r[1-2]n[01,3]", "r1n01 r1n3 r2n01 r2n3 "},
                                    {"a,,b[0]-ib", "a b0-ib "}};
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        ht_error list = {""};
        assert_int_equal(ht_host_range_expand(cases[i][0], list_name, &list, &error), HT_OK);
        assert_string_equal(list.message, cases[i][1]);
    }
}

static void check_slurm_sample(void)
{
    assert_int_equal(ht_topology_switches(topology), 4);
    assert_string_equal(switch_of("r2n09", "mlx5_3"), "leaf1");
    assert_string_equal(switch_of("R1N20.example.org", NULL), "leaf1");
    assert_string_equal(switch_of("gpu3", NULL), "leaf2");
    assert_string_equal(switch_of("r2n9", NULL), "none");
    assert_int_equal(cables_between("login", "r1n08"), 0);
    assert_int_equal(cables_between("login", "gpu1"), 2);
}

static void check_ibnetdiscover_sample(void)
{
    const char *const cases[][3] = {
        {"node1", "mlx5_0", "leaf1"}, {"node1", "mlx5_1", "leaf2"},  {"node1", "mlx5_2", "none"},
        {"node1", "ib0", "none"},     {"node2", "mlx5_0", "leaf1"},  {"node2", "mlx5_1", "leaf2"},
        {"node2", "mlx5_2", "none"},  {"node3", "mlx5_7", "leaf1"},  {"node3", NULL, "leaf1"},
        {"node4", "mlx4_0", "leaf2"}, {"node4", "mlx4_0:2", "edge"}, {"Mellanox", NULL, "none"},
        {"gateway", NULL, "none"},    {"node1", NULL, "leaf1"},      {"node2", NULL, "leaf1"}};
    assert_int_equal(ht_topology_switches(topology), 4);
    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_string_equal(switch_of(cases[i][0], cases[i][1]), cases[i][2]);
    assert_int_equal(cables_between("node3", "node4"), 2);
}

static void check_as_saved(const char *sample, void (*check)(void))
{
    static const struct {
        const char *start, *newline;
        bool ends_line;
    } FORMS[] = {{"", "\n", true}, {"\xEF\xBB\xBF", "\r\n", true}, {"", "\r", true}, {"\n", " \t\n", false}};
    for (size_t i = 0; i < HT_COUNT(FORMS); i++) {
        ht_text text;
        FILE *in = ht_must(fopen(sample, "r")), *out = ht_text_open(&text);
        const char *before = FORMS[i].start;
        for (char line[256]; fgets(line, sizeof line, in); before = FORMS[i].newline)
            fprintf(out, "%s%.*s", before, (int)strcspn(line, "\n"), line);
        fputs(FORMS[i].ends_line ? before : "", out);
        fclose(in);
        read_path(written(ht_text_close(&text)));
        free(text.data);
        check();
    }
}

TEST(both_formats_read_alike_however_they_were_saved)
{
    check_as_saved(SAMPLES "/topology.conf", check_slurm_sample);
    check_as_saved(SAMPLES "/ibnetdiscover.txt", check_ibnetdiscover_sample);
}

TEST(scontrol_lists_the_nodes_below_a_spine_which_are_not_on_it)
{
    read_path(written("SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=s[0-2]\n"
                      "SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[3-4]\n"
                      "SwitchName=s2 Level=0 LinkSpeed=1 Nodes=(null)\n"));
    assert_string_equal(switch_of("n3", NULL), "s1");
    assert_int_equal(cables_between("n1", "n4"), 2);
}

TEST(blocks_are_switches_that_nothing_joins)
{
    read_path(written("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 BlockIndex=1 Nodes=n[3-4] BlockSize=2\nBlockName=spare\n"
                      "AggregatedBlock=b[1-2] BlockIndex=2 Nodes=n[1-4] BlockSize=4\nBlockSizes=2,4\n"));
    assert_string_equal(switch_of("n4", NULL), "b2");
    assert_int_equal(cables_between("n1", "n4"), -1);
}

TEST(a_host_under_several_leaves_is_on_the_first)
{
    read_path(written("SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[2-3]\n"));
    assert_string_equal(switch_of("n2", "eth1"), "a");
}

TEST(hosts_in_different_domains_are_different)
{
    read_path(written("SwitchName=a Nodes=n1.east,n2.east,10.0.0.1\nSwitchName=b Nodes=n1.west\n"));
    assert_string_equal(switch_of("n1.west", NULL), "b");
    assert_string_equal(switch_of("n2", NULL), "a");
    const char *const unknown[] = {"n1", "n2.west", "10.0.0.2", "10", ""};
    for (size_t i = 0; i < HT_COUNT(unknown); i++)
        assert_string_equal(switch_of(unknown[i], NULL), "none");
}

TEST(an_included_file_is_read_in_place_and_has_its_own_lines)
{
    new_tree();
    put_file("SwitchName=b Nodes=n2\n", "etc/racks/b.conf");
    const char *first = "SwitchName=a Nodes=n1\ninclude racks/b.conf\nSwitchName=top Switches=a,B\n";
    read_path(put_file(first, "etc/topology.conf"));
    assert_string_equal(switch_of("n2", NULL), "b");
    assert_int_equal(cables_between("n1", "n2"), 2);

    put_file("\n\n\nSwitchName=b\n", "etc/racks/b.conf");
    assert_contains(refusal_of_path(put_file(first, "etc/topology.conf")), "racks/b.conf, line 4: ");
}

TEST(switches_that_are_described_alike_are_told_apart)
{
    read_path(
        written("Chassis 1 (guid 0x1)\n# Spine Nodes\nsysimgguid=0x1\t\t# Chassis 1\n"
                "Switch 36 \"S-01\" # \"Quantum #1\" base port 0\n[1][ext 6] \"S-02\"[1][ext 2] # \"x\"\n"
                "Switch 36 \"S-02\" # \"Quantum #1\" base port 0\n[1] \"S-01\"[1]\n"
                "Ca 1 \"H-0a\" # \" a mlx5_0 \"\n[1](b) \"S-01\"[2]\nCa 1 \"H-0b\" # \"b mlx5_0\"\n[1] \"S-02\"[2]\n"));
    assert_string_equal(switch_of("a", "mlx5_0"), "Quantum #1 (S-01)");
    assert_string_equal(switch_of("b", "ib0"), "Quantum #1 (S-02)");
    assert_string_equal(switch_of("b", "mlx5_1"), "none");
    assert_int_equal(cables_between("a", "b"), 1);
}

TEST(a_wrong_file_names_its_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"# a\nSwitchName=a Node=n1", "line 2: unknown keyword 'Node'; did you mean 'Nodes'?"},
        {"SwitchName=a \\\n Nodes=n1\nSwitchName=b Nodes=n[4-2]", "line 3: in 'n[4-2]', a range runs backwards"},
        {"SwitchName=a Nodes=n[1-4", "line 1: in 'n[1-4', a [ is not closed"},
        {"SwitchName=a Nodes=n1]", "a ] has no ["},
        {"SwitchName=a Nodes=n[a-d]", "only numbers"},
        {"SwitchName=a Nodes=n[]", "only numbers"},
        {"SwitchName=a Nodes=n1, n2", "line 1: 'n2' is not of the form Keyword=value"},
        {"SwitchName=a Nodes=\"n1", "is not closed"},
        {"SwitchName=a Nodes= LinkSpeed=1", "Nodes has no value"},
        {"SwitchName=a Nodes=n1 nodes=n2", "Nodes is given twice"},
        {"SwitchName=a Nodes=n1\nNodes=n2", "line 2: it has no SwitchName"},
        {"SwitchName=a Nodes=n1\n\nSwitchName=a Nodes=n2", "line 3: a is already defined, on line 1"},
        {"SwitchName=s[1-2] Nodes=n1", "not the name of one switch"},
        {"SwitchName=a Nodes=n1\nSwitchName=t Switches=a,b\n#", "line 2: no line defines the switch b"},
        {"SwitchName=a Switches=a", "among its own"},
        {"SwitchName=a Nodes=n1 Switches=b", "both Nodes and Switches"},
        {"\nInclude missing.conf", "line 2: cannot read the topology"},
        {"Include topology.conf", "does a file include itself?"},
        {"Include .", "not a plain file"},
        {"---\n- topology: main", "line 1: '---' is not of the form"},
        {"# nothing\n", "names no host"},
        {"vendid=0x2\n[1] \"S-1\"[1]", "line 2: a port comes before"},
        {"vendid=0x2\nSwitch 8 S-1 # \"a\"", "line 2: it lacks a node's identifier"},
        {"Switch 8 \"S-1\"\n[x] \"H-1\"[1]", "line 2: '[x]"},
        {"Switch 8 \"S-1\"\nSwitch 8 \"S-1\"", "line 2: the node S-1 is already described, on line 1"},
        {"Switch 8 \"S-1\"\n[1] \"H-1\"[1]\n\n", "line 2: no line describes the node H-1; is the file cut short?"},
        {"Switch 8 \"S-1\"\nSwitchName=a", "line 2: ibnetdiscover prints no line like"},
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_contains(refusal(cases[i][0]), cases[i][1]);
    assert_contains(refusal_of_path("/dev/zero"), "line 1: it has a zero byte");
    assert_contains(refusal_of_path(new_tree()), "Is a directory");
}

TEST(a_range_cannot_exhaust_memory)
{
    assert_contains(refusal("SwitchName=a Nodes=n[0-999999999999999999]"), "more than 1048576 names");
    assert_contains(refusal("SwitchName=a Nodes=[1-65536][1-65536][1-65536][1-65536]"), "more than 1048576 names");
    assert_contains(refusal("SwitchName=a Switches=s[1-300000]"), "more than 262144 switches");

    ht_text text;
    FILE *out = ht_text_open(&text);
    for (int i = 0; i < 300; i++)
        fprintf(out, "SwitchName=s%d Nodes=%0250d[1-1000]\n", i, 0);
    assert_contains(refusal(ht_text_close(&text)), "more than 64 MiB");
    free(text.data);
    char *long_name = ht_format("SwitchName=a Nodes=%0255d[1]", 0);
    assert_contains(refusal(long_name), "more than 255 bytes");
    free(long_name);
}

TEST(a_tree_of_131072_hosts_is_read)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (int leaf = 0; leaf < 4096; leaf++)
        fprintf(out, "SwitchName=leaf%d Nodes=n[%06d-%06d]\n", leaf, 32 * leaf, 32 * leaf + 31);
    for (int pod = 0; pod < 64; pod++)
        fprintf(out, "SwitchName=pod%d Switches=leaf[%d-%d]\n", pod, 64 * pod, 64 * pod + 63);
    fputs("SwitchName=core Switches=pod[0-63]\n", out);
    read_path(written(ht_text_close(&text)));
    free(text.data);
    assert_string_equal(switch_of("n131071", NULL), "leaf4095");
    assert_int_equal(cables_between("n000000", "n000032"), 2);
    assert_int_equal(cables_between("n000000", "n131071"), 4);
}

TEST(addresses_make_a_tree)
{
    const char *const hosts[][3] = {{"a", "core.pod[1-2].leaf1.a", "switch.switch.switch.node"},
                                    {"b.lab", "core.pod[1-2].leaf2.b.lab", "switch.switch.switch.node"},
                                    {"c", "core..leaf[3-4].c", "switch.switch.switch.node"},
                                    {"d", "block7.d", "block.node"},
                                    {"flat", "flat", "node"},
                                    {"outside", "..outside", "switch.switch.node"},
                                    {"short", "leaf1.short", "switch.switch.node"},
                                    {"wrong", "core.leaf[1.wrong", "switch.switch.node"},
                                    {"unset", NULL, NULL}};
    ht_topology_free(topology);
    topology = ht_topology_new();
    for (size_t i = 0; i < HT_COUNT(hosts); i++)
        ht_topology_add_address(topology, hosts[i][0], hosts[i][1], hosts[i][2]);
    const char *const switches[] = {"leaf1", "leaf2", "leaf3", "block7", "none", "none", "none", "none", "none"};
    for (size_t i = 0; i < HT_COUNT(hosts); i++)
        assert_string_equal(switch_of(hosts[i][0], NULL), switches[i]);
    assert_int_equal(cables_between("a", "b"), 2);
    assert_int_equal(cables_between("a", "c"), 3);
    assert_int_equal(cables_between("a", "d"), -1);
}
