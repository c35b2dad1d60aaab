#include "common/fabric/adapters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/fabric/readers.h"

const char *const HT_ADAPTER_KIND_NAMES[HT_ADAPTER_KINDS] = {
    [HT_ETHERNET] = "ethernet",   [HT_INFINIBAND] = "infiniband", [HT_ROCE] = "roce",
    [HT_OMNI_PATH] = "omni-path", [HT_SLINGSHOT] = "slingshot",   [HT_EFA] = "efa",
};

/* How the firmware's maker starts, in a virtual machine. */
static const char *const HYPERVISORS[] = {"QEMU",      "VMware",     "Microsoft", "Xen",           "innotek",
                                          "Parallels", "Amazon EC2", "Google",    "Bochs",         "Red Hat",
                                          "OpenStack", "Nutanix",    "oVirt",     "Alibaba Cloud", "Cloud Hypervisor"};

ht_adapter *ht_adapters_add(ht_adapters *adapters, const char *name, ht_adapter_kind kind)
{
    adapters->items = ht_grow(adapters->items, adapters->count, sizeof *adapters->items);
    ht_adapter *adapter = &adapters->items[adapters->count++];
    memset(adapter, 0, sizeof *adapter); /* the padding too, since ranks send it */
    HT_SET_TEXT(adapter->name, name);
    adapter->kind = kind;
    adapter->port = adapter->mtu = adapter->numa = -1;
    adapter->link_mb_per_s = adapter->pcie_mb_per_s = adapter->best_pcie_mb_per_s = NAN;
    return adapter;
}

ht_sysfs_text ht_adapter_device(const ht_adapter *adapter)
{
    return ht_sysfs_path("%.*s", (int)strcspn(adapter->name, ":"), adapter->name);
}

/* A guest cannot tell an emulated adapter, or a share of one, from a whole one; and its PCIe bridges are made up. */
static bool is_guest(const char *sysfs)
{
    const ht_sysfs_text maker = ht_sysfs_line(sysfs, "class/dmi/id/sys_vendor");
    for (size_t i = 0; i < HT_COUNT(HYPERVISORS); i++)
        if (strncmp(maker.text, HYPERVISORS[i], strlen(HYPERVISORS[i])) == 0)
            return true;
    return false;
}

/* A port that is down shows a default rate, or its last one. */
static void forget_nominal_rates(ht_adapter *adapter)
{
    if (adapter->is_virtual || !adapter->is_up) {
        adapter->link[0] = '\0';
        adapter->link_mb_per_s = NAN;
    }
    if (adapter->is_virtual) {
        adapter->pcie[0] = adapter->best_pcie[0] = '\0';
        adapter->pcie_mb_per_s = adapter->best_pcie_mb_per_s = NAN;
    }
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const ht_adapter *)left)->name, ((const ht_adapter *)right)->name);
}

/* A host of containers has hundreds of interfaces that lead nowhere. */
static int importance(const ht_adapter *adapter)
{
    return 2 * !adapter->is_virtual + (adapter->kind != HT_ETHERNET || adapter->network[0]);
}

static int by_importance(const void *left, const void *right)
{
    const int order = importance(right) - importance(left);
    return order ? order : by_name(left, right);
}

ht_adapters ht_adapters_read(const char *sysfs)
{
    ht_adapters adapters = {0};
    ht_add_interfaces(sysfs, &adapters);
    ht_add_rdma_ports(sysfs, &adapters);
    ht_add_slingshot_ports(sysfs, &adapters);

    const bool guest = is_guest(sysfs);
    for (size_t i = 0; i < adapters.count; i++) {
        adapters.items[i].is_virtual |= guest;
        forget_nominal_rates(&adapters.items[i]);
    }
    if (adapters.count > HT_MAX_ADAPTERS) {
        qsort(adapters.items, adapters.count, sizeof *adapters.items, by_importance);
        adapters.count = HT_MAX_ADAPTERS;
    }
    if (adapters.count > 1)
        qsort(adapters.items, adapters.count, sizeof *adapters.items, by_name);
    return adapters;
}

double ht_adapter_limit_mb_per_s(const ht_adapter *adapter)
{
    return adapter->pcie_mb_per_s < adapter->link_mb_per_s ? adapter->pcie_mb_per_s : adapter->link_mb_per_s;
}

/* A row of distances has a column for each node that is online, and their numbers may have gaps. */
static int column_of(const char *nodes, int numa)
{
    ht_words names = ht_sysfs_list(nodes, ".");
    const ht_sysfs_text wanted = ht_sysfs_path("node%d", numa);
    int column = -1, seen = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], wanted.text) == 0)
            column = seen;
        seen += strncmp(names.items[i], "node", strlen("node")) == 0;
    }
    ht_words_free(&names);
    return column;
}

int ht_adapter_numa_distance(const char *sysfs, const ht_adapter *adapter, int numa)
{
    if (numa < 0 || adapter->numa < 0)
        return -1;
    const ht_sysfs_text nodes = ht_sysfs_path("%s/devices/system/node", sysfs);
    ht_sysfs_text row = ht_sysfs_line(nodes.text, ht_sysfs_path("node%d/distance", numa).text);
    long distance = -1;
    char *at = row.text;
    for (int left = column_of(nodes.text, adapter->numa); left >= 0; left--)
        distance = strtol(at, &at, 10);
    return distance > 0 && distance <= UINT8_MAX ? (int)distance : -1;
}
