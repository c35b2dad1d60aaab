/* The ports of RDMA devices, in class/infiniband, and Slingshot's, in class/cxi. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/fabric/readers.h"

enum {
    PORT_ACTIVE = 4, /* in `state`; 5 is active with deferred errors */
    MAX_RDMA_PAYLOAD = 4096,
    INFINIBAND_BYTES = 26, /* in each packet: local route 8, transport 12, two checksums 6 */
    ROCE_BYTES = 82,       /* Ethernet 38, IPv4 20, UDP 8, transport 12, checksum 4 */
    ROCE_RESERVE = 96,     /* what the kernel keeps of an interface's MTU for the longest headers */
};

/* The part of the stated rate that is data. From EDR on, and for FDR10, the kernel states the data rate. */
static const struct {
    const char *ending;
    double data;
} ENCODINGS[] = {
    {"X)", 8.0 / 10}, /* SDR, on old kernels */
    {" SDR)", 8.0 / 10}, {" DDR)", 8.0 / 10}, {" QDR)", 8.0 / 10}, {" FDR)", 14.0625 / 14 * 64 / 66},
};

static double stated_mb_per_s(const char *rate)
{
    char *unit;
    const double gb_per_s = strtod(rate, &unit);
    return gb_per_s > 0 && isfinite(gb_per_s) && strncmp(unit, " Gb/sec", strlen(" Gb/sec")) == 0 ? gb_per_s * 1000 / 8
                                                                                                  : NAN;
}

double ht_infiniband_mb_per_s(const char *rate)
{
    double data = 1;
    for (size_t i = 0; i < HT_COUNT(ENCODINGS); i++)
        if (strstr(rate, ENCODINGS[i].ending))
            data = ENCODINGS[i].data;
    return stated_mb_per_s(rate) * data * MAX_RDMA_PAYLOAD / (MAX_RDMA_PAYLOAD + INFINIBAND_BYTES);
}

/* The folder of the interface that shares a device's port, which is numbered from 1; or an empty text. */
static ht_sysfs_text interface_of(const char *device, int port)
{
    ht_sysfs_text found = {""};
    ht_words names = ht_sysfs_list(device, "device/net");
    for (size_t i = 0; i < names.count && !found.text[0]; i++) {
        const ht_sysfs_text folder = ht_sysfs_path("%s/device/net/%s", device, names.items[i]);
        if (names.count == 1 || ht_sysfs_number(folder.text, "dev_port") == port - 1)
            found = folder;
    }
    ht_words_free(&names);
    return found;
}

/* `rate` gives Ethernet's speed in InfiniBand's words, and some drivers round it, so the interface's comes first. */
static void read_roce_link(const char *sysfs, const char *device, const char *port, ht_adapter *adapter)
{
    const ht_sysfs_text name = ht_sysfs_line(port, "gid_attrs/ndevs/0");
    const ht_sysfs_text interface =
        name.text[0] ? ht_sysfs_path("%s/class/net/%s", sysfs, name.text) : interface_of(device, adapter->port);
    adapter->link_mb_per_s = stated_mb_per_s(adapter->link);
    ht_read_interface_link(interface.text, adapter);
    /* One RDMA device can stand for a bond of two ports. */
    adapter->is_virtual |= ht_sysfs_has(interface.text, "bonding") || strstr(adapter->name, "_bond");

    int payload = MAX_RDMA_PAYLOAD;
    while (adapter->mtu > 0 && payload > 256 && payload > adapter->mtu - ROCE_RESERVE)
        payload /= 2;
    adapter->link_mb_per_s *= (double)payload / (payload + ROCE_BYTES);
}

/* Omni-Path calls its link layer InfiniBand. */
static ht_adapter_kind kind_of(const char *driver, const char *port)
{
    if (strcmp(driver, "hfi1") == 0)
        return HT_OMNI_PATH;
    if (strcmp(driver, "efa") == 0)
        return HT_EFA;
    return strcmp(ht_sysfs_line(port, "link_layer").text, "InfiniBand") == 0 ? HT_INFINIBAND : HT_ROCE;
}

static void read_port(const char *sysfs, const char *device, ht_adapter *adapter)
{
    const ht_sysfs_text port = ht_sysfs_path("%s/ports/%d", device, adapter->port);
    ht_read_device(device, adapter);
    adapter->kind = kind_of(adapter->driver, port.text);
    adapter->is_up = ht_sysfs_number(port.text, "state") >= PORT_ACTIVE;
    /* Soft RoCE names the interface that it runs on, and soft iWARP has a description of its own. */
    adapter->is_virtual |=
        ht_sysfs_has(device, "parent") || strstr(ht_sysfs_line(device, "node_desc").text, "Software iWARP");
    HT_SET_TEXT(adapter->firmware, ht_sysfs_line(device, "fw_ver").text);
    HT_SET_TEXT(adapter->link, ht_sysfs_line(port.text, "rate").text);
    if (adapter->kind == HT_ROCE)
        read_roce_link(sysfs, device, port.text, adapter);
    else
        adapter->link_mb_per_s = ht_infiniband_mb_per_s(adapter->link);
}

void ht_add_rdma_ports(const char *sysfs, ht_adapters *adapters)
{
    ht_words devices = ht_sysfs_list(sysfs, "class/infiniband");
    for (size_t i = 0; i < devices.count; i++) {
        const char *name = devices.items[i];
        const ht_sysfs_text device = ht_sysfs_path("%s/class/infiniband/%s", sysfs, name);
        ht_words ports = ht_sysfs_list(device.text, "ports");
        for (size_t j = 0; j < ports.count; j++) {
            const long number = strtol(ports.items[j], NULL, 10);
            if (number < 1 || number > UINT16_MAX) /* port 0 manages a switch */
                continue;
            ht_adapter *adapter = ht_adapters_add(
                adapters, ports.count > 1 ? ht_sysfs_path("%s:%ld", name, number).text : name, HT_INFINIBAND);
            adapter->port = (int)number;
            read_port(sysfs, device.text, adapter);
        }
        ht_words_free(&ports);
    }
    ht_words_free(&devices);
}

/* The first generation has one file, and the second a folder. */
static bool slingshot_port_is_up(const char *device)
{
    return strcmp(ht_sysfs_line(device, "device/port/link").text, "up") == 0 ||
           strcmp(ht_sysfs_line(device, "device/port/0/link/state").text, "up") == 0;
}

/* Its state and speed are those of its Ethernet interface. Its framing is not published, and is not taken off. */
void ht_add_slingshot_ports(const char *sysfs, ht_adapters *adapters)
{
    ht_words devices = ht_sysfs_list(sysfs, "class/cxi");
    for (size_t i = 0; i < devices.count; i++) {
        const ht_sysfs_text device = ht_sysfs_path("%s/class/cxi/%s", sysfs, devices.items[i]);
        const ht_sysfs_text interface = interface_of(device.text, 1);
        ht_adapter *adapter = ht_adapters_add(adapters, devices.items[i], HT_SLINGSHOT);
        ht_read_device(device.text, adapter);
        ht_read_interface_link(interface.text, adapter);
        adapter->is_up = interface.text[0] ? ht_interface_is_up(interface.text) : slingshot_port_is_up(device.text);
        /* In PCIe's extended speed mode, the standard files do not have the speed. */
        if (ht_sysfs_number(device.text, "device/properties/current_esm_link_speed") > 0) {
            adapter->pcie[0] = adapter->best_pcie[0] = '\0';
            adapter->pcie_mb_per_s = adapter->best_pcie_mb_per_s = NAN;
        }
        HT_SET_TEXT(adapter->firmware, ht_sysfs_line(device.text, "device/uc/qspi_blob_version").text);
    }
    ht_words_free(&devices);
}
