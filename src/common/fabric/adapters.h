/* A host's network adapters, as sysfs describes them. */
#ifndef HT_COMMON_FABRIC_ADAPTERS_H
#define HT_COMMON_FABRIC_ADAPTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HT_SYSFS "/sys"

typedef enum {
    HT_ETHERNET,
    HT_INFINIBAND,
    HT_ROCE,
    HT_OMNI_PATH,
    HT_SLINGSHOT,
    HT_EFA,
    HT_ADAPTER_KINDS
} ht_adapter_kind;

extern const char *const HT_ADAPTER_KIND_NAMES[HT_ADAPTER_KINDS]; /* "ethernet", "infiniband", "roce", ... */

enum { HT_ADAPTER_NAME_BYTES = 72, HT_FACT_BYTES = 48, HT_MAX_ADAPTERS = 256 };

/* Plain data, so that ranks can send it. What sysfs does not say is an empty text, -1 or NaN. */
typedef struct {
    char name[HT_ADAPTER_NAME_BYTES]; /* "eth1", "mlx5_2", "cxi0"; "mlx4_0:2" where a device has several ports */
    ht_adapter_kind kind;             /* HT_ETHERNET is any interface that the kernel's IP uses, IPoIB too */
    int port;                         /* of an RDMA device, from 1 */
    bool is_up;
    bool is_virtual;             /* its nominal speed says nothing, so it has neither `link` nor `link_mb_per_s` */
    char network[HT_FACT_BYTES]; /* "10.1.0.0/16", of an interface's first IPv4 address */
    char driver[HT_FACT_BYTES], firmware[HT_FACT_BYTES], pci_bus_id[HT_FACT_BYTES];
    char link[HT_FACT_BYTES];      /* "100 Gb/sec (4X EDR)", "25000 Mb/s" */
    char pcie[HT_FACT_BYTES];      /* "8 GT/s x8": the slowest link between it and the root complex */
    char best_pcie[HT_FACT_BYTES]; /* what the adapter itself is built for */
    double link_mb_per_s, pcie_mb_per_s, best_pcie_mb_per_s; /* of payload, less encoding and framing */
    int mtu, numa;
} ht_adapter;

typedef struct {
    ht_adapter *items; /* in the natural order of their names; the caller frees it */
    size_t count;
} ht_adapters;

/*
 * Those that can lead to another host, whether they are up or not: the ports of RDMA and Slingshot devices, and the IP
 * interfaces but for loopback, bridges with no physical port, tunnels, and the members of a bond or a bridge.
 */
ht_adapters ht_adapters_read(const char *sysfs);

/* The slower of its link and its PCIe link; NaN where its link's rate is not known. */
double ht_adapter_limit_mb_per_s(const ht_adapter *adapter);

/* From a NUMA node to the adapter's, where 10 is the same node; -1 if either is not known. */
int ht_adapter_numa_distance(const char *sysfs, const ht_adapter *adapter, int numa);

#endif
