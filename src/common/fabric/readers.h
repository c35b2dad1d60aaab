/* The parts of ht_adapters_read: one for each class in sysfs, and one for the device behind an adapter. */
#ifndef HT_COMMON_FABRIC_READERS_H
#define HT_COMMON_FABRIC_READERS_H

#include "common/fabric/adapters.h"
#include "common/fabric/sysfs.h"

/* Adds one of which nothing else is known. The pointer holds until the next is added. */
ht_adapter *ht_adapters_add(ht_adapters *adapters, const char *name, ht_adapter_kind kind);

void ht_add_interfaces(const char *sysfs, ht_adapters *adapters);
void ht_add_rdma_ports(const char *sysfs, ht_adapters *adapters);
void ht_add_slingshot_ports(const char *sysfs, ht_adapters *adapters);

/* Sets the driver, the PCI facts and `is_virtual`, from `device` in an adapter's folder. */
void ht_read_device(const char *folder, ht_adapter *adapter);

/* Of the interface with this folder. */
bool ht_interface_is_up(const char *folder);
/* Sets `link` and `mtu`, and `link_mb_per_s` to the rate before framing, where the interface has a speed. */
void ht_read_interface_link(const char *folder, ht_adapter *adapter);

/* What an InfiniBand port's `rate` can carry, less encoding and headers; NaN if it is no rate. */
double ht_infiniband_mb_per_s(const char *rate);

/* "mlx4_0" of "mlx4_0:2". */
ht_sysfs_text ht_adapter_device(const ht_adapter *adapter);

#endif
