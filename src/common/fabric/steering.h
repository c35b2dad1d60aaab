/* Which adapters a library's transport can use, and the library's own settings that make it use one. */
#ifndef HT_COMMON_FABRIC_STEERING_H
#define HT_COMMON_FABRIC_STEERING_H

#include "common/fabric/adapters.h"

/*
 * Keeps those that the transport can use. They are the RDMA or Slingshot ports, where the host has any and this
 * process's environment does not confine the library to TCP; otherwise the IP interfaces, less those that the
 * environment excludes by name. A setting that picks some of them does not hide the others.
 */
void ht_adapters_keep_usable(ht_adapters *adapters);

/* Whether a library could send on it now. An interface needs an address for that. */
static inline bool ht_adapter_is_ready(const ht_adapter *adapter)
{
    return adapter->is_up && (adapter->kind != HT_ETHERNET || *adapter->network);
}

/* Before the runtime starts: sets the variables of every library that it knows, in place of the user's. */
void ht_steer_to(const ht_adapter *adapter);

#endif
