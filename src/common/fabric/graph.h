/* A topology from the inside, for the readers that build one. */
#ifndef HT_COMMON_FABRIC_GRAPH_H
#define HT_COMMON_FABRIC_GRAPH_H

#include <stdbool.h>

#include "common/fabric/name_map.h"
#include "common/fabric/topology.h"

enum {
    HT_MAX_SWITCHES = 1 << 18,
    HT_MAX_CONNECTIONS = 1 << 22, /* each mention of a host or a switch on a switch */
    HT_MAX_NAME_MIB = 64,         /* of the names in those mentions */
};

typedef struct {
    char *name;
    int first_cable; /* or -1 */
} ht_switch;

/* One direction of a cable, in the list of the switch that it leaves. */
typedef struct {
    int to, next;
} ht_cable;

typedef struct {
    int first_switch;
    char *first_port; /* the lowest in natural order, and the one on `first_switch`; NULL where none is named */
    bool has_several_switches;
} ht_attached_host;

struct ht_topology {
    ht_switch *switches;
    ht_cable *cables;
    ht_attached_host *hosts;
    size_t switch_count, cable_count, host_count, connections, name_bytes;
    ht_name_map switch_by_key, host_by_name;
    ht_name_map host_by_short_name; /* of those with a domain; below -1 where several share it */
    ht_name_map switch_by_port;     /* "HOST DEVICE:PORT", and "HOST DEVICE:" for its first; HOST is a number */
    ht_name_map seen_addresses;
};

/* These fail with HT_USAGE past a limit. The first adds the switch, if it is new. */
ht_status ht_graph_switch(ht_topology *self, const char *name, int *index, ht_error *error);
ht_status ht_graph_join(ht_topology *self, int one, int other, ht_error *error);
/* `device` is NULL where the topology names no adapters. */
ht_status ht_graph_attach(ht_topology *self, int to, const char *host, const char *device, int port, ht_error *error);

#endif
