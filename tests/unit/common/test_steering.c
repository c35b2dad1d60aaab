/* Which adapters a library can use, and the variables that steer it. */
#include "common/base/alloc.h"
#include "common/fabric/steering.h"
#include "support/unit.h"

static const ht_adapter ETH0 = {"eth0", HT_ETHERNET, -1, .network = "10.0.0.0/24"},
                        ETH1 = {"eth1", HT_ETHERNET, .port = -1}, MLX4 = {"mlx4_0:2", HT_INFINIBAND, .port = 2},
                        MLX5 = {"mlx5_1", HT_ROCE, .port = 1};

/* Replaces the whole environment. */
static void set(const char *settings)
{
    clearenv();
    char *list = ht_format("%s", settings);
    for (char *rest = list, *name; (name = strsep(&rest, " ")) && *name;) {
        char *value = name;
        strsep(&value, "=");
        setenv(name, value, 1);
    }
    free(list);
}

/* Of the first `count` adapters. */
static const char *usable(const char *settings, size_t count)
{
    static ht_error names;
    ht_adapter items[] = {ETH0, ETH1, MLX4, MLX5};
    ht_adapters adapters = {items, count};
    set(settings);
    ht_adapters_keep_usable(&adapters);
    names = (ht_error){""};
    for (size_t i = 0; i < adapters.count; i++)
        ht_error_append(&names, "%s%s", i ? " " : "", items[i].name);
    return names.message;
}

static const char *value(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "(unset)";
}

TEST(ports_hide_interfaces_unless_the_library_is_confined_to_tcp)
{
    const char *const on_ports[] = {"",
                                    "UCX_TLS=rc,tcp",
                                    "UCX_TLS=all",
                                    "UCX_TLS=^tcp",
                                    "UCX_NET_DEVICES=mlx5_1:1",
                                    "OMPI_MCA_btl=tcp,self",
                                    "OMPI_MCA_pml=ucx OMPI_MCA_btl=^openib",
                                    "OMPI_MCA_pml=ob1 OMPI_MCA_btl=openib,tcp",
                                    "OMPI_MCA_btl_tcp_if_include=eth0",
                                    "FI_PROVIDER=verbs",
                                    "FI_PROVIDER=^tcp",
                                    "I_MPI_FABRICS=shm:ofi"};
    const char *const on_tcp[] = {"UCX_TLS=tcp,self,sm",
                                  "UCX_TLS=^ib",
                                  "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp",
                                  "OMPI_MCA_pml=^ucx OMPI_MCA_btl=^openib",
                                  "FI_PROVIDER=tcp;ofi_rxm",
                                  "I_MPI_OFI_PROVIDER=TCP",
                                  "I_MPI_FABRICS=shm:tcp",
                                  "UCX_TLS=tcp UCX_NET_DEVICES=eth0 OMPI_MCA_btl_tcp_if_include=eth0"};
    for (size_t i = 0; i < HT_COUNT(on_ports); i++)
        assert_string_equal(usable(on_ports[i], 4), "mlx4_0:2 mlx5_1");
    for (size_t i = 0; i < HT_COUNT(on_tcp); i++)
        assert_string_equal(usable(on_tcp[i], 4), "eth0 eth1");
    assert_string_equal(usable("", 2), "eth0 eth1");
}

TEST(what_the_user_excludes_is_left_out)
{
    assert_string_equal(usable("OMPI_MCA_btl_tcp_if_exclude=lo,eth1", 2), "eth0");
    assert_string_equal(usable("OMPI_MCA_btl_tcp_if_exclude=eth,eth10,", 2), "eth0 eth1");
    assert_string_equal(usable("OMPI_MCA_btl_tcp_if_exclude=10.0.0.0/24", 2), "eth1");
    assert_string_equal(usable("UCX_NET_DEVICES=^eth0", 2), "eth1");
    assert_string_equal(usable("UCX_NET_DEVICES=^mlx5_1:1", 4), "mlx4_0:2");
    assert_string_equal(usable("OMPI_MCA_btl_openib_if_exclude=mlx4_0", 4), "mlx5_1");
}

TEST(steering_to_an_interface_replaces_the_users_choice_and_what_conflicts)
{
    set("UCX_NET_DEVICES=eth0 OMPI_MCA_btl_tcp_if_exclude=lo MPIR_CVAR_CH3_INTERFACE_HOSTNAME=node1 "
        "OMPI_MCA_oob_tcp_if_include=eth0");
    ht_steer_to(&ETH1);
    const char *const names[] = {"UCX_NET_DEVICES",  "OMPI_MCA_btl_tcp_if_include",         "FI_TCP_IFACE",
                                 "FI_SOCKETS_IFACE", "MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE", "PSM3_NIC"};
    for (size_t i = 0; i < HT_COUNT(names); i++)
        assert_string_equal(value(names[i]), "eth1");
    assert_null(getenv("OMPI_MCA_btl_tcp_if_exclude"));
    assert_null(getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME"));
    assert_null(getenv("MV2_IBA_HCA"));
    assert_string_equal(value("OMPI_MCA_oob_tcp_if_include"), "eth0");
}

TEST(steering_to_a_port_names_it_as_each_library_does_and_leaves_tcp_alone)
{
    set("OMPI_MCA_btl_tcp_if_exclude=lo FI_TCP_IFACE=eth0 OMPI_MCA_btl_openib_if_exclude=mlx5_9 FI_VERBS_IFACE=ib0");
    ht_steer_to(&MLX4);
    assert_string_equal(value("UCX_NET_DEVICES"), "mlx4_0:2");
    assert_string_equal(value("OMPI_MCA_btl_openib_if_include"), "mlx4_0:2");
    assert_string_equal(value("FI_VERBS_DEVICE_NAME"), "mlx4_0");
    assert_string_equal(value("MV2_IBA_HCA"), "mlx4_0");
    assert_string_equal(value("MV2_DEFAULT_PORT"), "2");
    assert_true(!getenv("OMPI_MCA_btl_openib_if_exclude") && !getenv("FI_VERBS_IFACE"));
    assert_null(getenv("OMPI_MCA_btl_tcp_if_include"));
    assert_string_equal(value("OMPI_MCA_btl_tcp_if_exclude"), "lo");
    assert_string_equal(value("FI_TCP_IFACE"), "eth0");

    ht_steer_to(&MLX5);
    assert_string_equal(value("UCX_NET_DEVICES"), "mlx5_1:1");
}

TEST(omni_path_goes_by_unit_and_slingshot_by_name)
{
    set("MPICH_OFI_NIC_POLICY=USER MPICH_OFI_NIC_MAPPING=0:0;1:1");
    ht_steer_to(&(ht_adapter){"cxi2", HT_SLINGSHOT, .port = -1});
    assert_string_equal(value("FI_CXI_DEVICE_NAME"), "cxi2");
    assert_true(!getenv("MPICH_OFI_NIC_POLICY") && !getenv("MPICH_OFI_NIC_MAPPING") && !getenv("UCX_NET_DEVICES"));

    ht_steer_to(&(ht_adapter){"hfi1_0", HT_OMNI_PATH, .port = 1});
    assert_string_equal(value("HFI_UNIT"), "0");
    assert_string_equal(value("FI_OPX_HFI_SELECT"), "0");
    assert_string_equal(value("PSM2_MULTIRAIL"), "0");
}
