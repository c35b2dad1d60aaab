/* The device behind an adapter: its driver, whether it is real, and its way through PCIe. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/base/names.h"
#include "common/fabric/readers.h"

static const char *const VIRTUAL_DRIVERS[] = {
    /* Paravirtual. */
    "virtio_net", "hv_netvsc", "vmxnet3", "vif", "ibmveth", "ibmvnic", "netdevsim",
    /* Cards that only emulators still have. */
    "e1000", "8139cp", "8139too", "pcnet32", "ne2k-pci", "tulip",
    /* Virtual functions, and the adapters of clouds. */
    "iavf", "i40evf", "ixgbevf", "igbvf", "cxgb4vf", "mlx5_core.sf", "ena", "efa", "gve", "gvnic", "mana",
    /* USB gadgets, such as the way to a management controller. */
    "cdc_ether", "cdc_ncm", "rndis_host"};

static bool is_pci_address(const char *name)
{
    int length = 0;
    sscanf(name, "%*[0-9a-f]:%*2[0-9a-f]:%*2[0-9a-f].%*1[0-7]%n", &length);
    return length > 0 && !name[length];
}

/* Only the host that owns the physical function shows `physfn`. Mellanox's drivers serve both kinds. */
static bool is_virtual_function(const char *device)
{
    enum { MELLANOX = 0x15b3 };
    static const int64_t FUNCTIONS[] = {0x1002, 0x1004, 0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e, 0xa2d3};
    const int64_t model = ht_sysfs_number(device, "vendor") == MELLANOX ? ht_sysfs_number(device, "device") : -1;
    for (size_t i = 0; i < HT_COUNT(FUNCTIONS); i++)
        if (model == FUNCTIONS[i])
            return true;
    return ht_sysfs_has(device, "physfn");
}

static double pcie_mb_per_s(double gt_per_s, double lanes)
{
    /* 8b/10b, then 128b/130b, then flits of 256 bytes of which 236 hold packets. */
    const double encoding = gt_per_s < 8 ? 8.0 / 10 : gt_per_s < 64 ? 128.0 / 130 : 236.0 / 256;
    /* A packet usually has 256 bytes of payload, and 24 of header, sequence number and CRC; in a flit, 16. */
    const double framing = 256.0 / (gt_per_s < 64 ? 280 : 272);
    return gt_per_s * 1000 / 8 * lanes * encoding * framing;
}

/* `which` is "current" or "max". It replaces `words` and `mb_per_s` where this link is slower, or they are unknown. */
static void take_slower_link(const char *device, const char *which, char *words, double *mb_per_s)
{
    enum { MAX_LANES = 32, MAX_GT_PER_S = 1024 };
    const double speed = strtod(ht_sysfs_line(device, ht_sysfs_path("%s_link_speed", which).text).text, NULL);
    const int64_t lanes = ht_sysfs_number(device, ht_sysfs_path("%s_link_width", which).text);
    if (!(speed > 0 && speed <= MAX_GT_PER_S) || lanes < 1 || lanes > MAX_LANES)
        return;
    const double rate = pcie_mb_per_s(speed, (double)lanes);
    if (isnan(*mb_per_s) || rate < *mb_per_s) {
        *mb_per_s = rate;
        snprintf(words, HT_FACT_BYTES, "%g GT/s x%d", speed, (int)lanes);
    }
}

/* A device's folder lies in that of the bridge above it. This shortens `device`. */
static void read_pcie(char *device, ht_adapter *adapter)
{
    take_slower_link(device, "max", adapter->best_pcie, &adapter->best_pcie_mb_per_s);
    for (char *slash; (slash = strrchr(device, '/')) && is_pci_address(slash + 1); *slash = '\0') {
        take_slower_link(device, "current", adapter->pcie, &adapter->pcie_mb_per_s);
        if (isnan(adapter->pcie_mb_per_s))
            return; /* its own link may be the slowest */
    }
}

void ht_read_device(const char *folder, ht_adapter *adapter)
{
    char *device = realpath(ht_sysfs_path("%s/device", folder).text, NULL);
    if (!device) {
        adapter->is_virtual = true;
        return;
    }
    HT_SET_TEXT(adapter->driver, ht_sysfs_link(device, "driver").text);
    const int64_t numa = ht_sysfs_number(device, "numa_node");
    adapter->numa = numa <= INT_MAX ? (int)numa : -1;
    adapter->is_virtual =
        ht_names_find(&(ht_names)HT_NAMES(VIRTUAL_DRIVERS), adapter->driver) >= 0 || is_virtual_function(device);
    const char *name = strrchr(device, '/') + 1;
    if (is_pci_address(name)) {
        HT_SET_TEXT(adapter->pci_bus_id, name);
        read_pcie(device, adapter);
    }
    free(device);
}
