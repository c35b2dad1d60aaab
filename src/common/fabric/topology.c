#include "common/fabric/topology.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/fabric/graph.h"

enum { SHARED_NAME = -2, KEY_BYTES = 320 };

typedef struct {
    char text[KEY_BYTES];
} key;

ht_topology *ht_topology_new(void)
{
    return ht_new(1, sizeof(ht_topology));
}

void ht_topology_free(ht_topology *topology)
{
    if (!topology)
        return;
    for (size_t i = 0; i < topology->switch_count; i++)
        free(topology->switches[i].name);
    for (size_t i = 0; i < topology->host_count; i++)
        free(topology->hosts[i].first_port);
    free(topology->switches);
    free(topology->cables);
    free(topology->hosts);
    ht_name_map_free(&topology->switch_by_key);
    ht_name_map_free(&topology->host_by_name);
    ht_name_map_free(&topology->host_by_short_name);
    ht_name_map_free(&topology->switch_by_port);
    ht_name_map_free(&topology->seen_addresses);
    free(topology);
}

size_t ht_topology_switches(const ht_topology *topology)
{
    return topology->switch_count;
}

const char *ht_topology_name(const ht_topology *topology, int index)
{
    return topology->switches[index].name;
}

static ht_status count_name(ht_topology *self, const char *name, ht_error *error)
{
    self->name_bytes += strlen(name);
    if (self->name_bytes > HT_MAX_NAME_MIB * HT_MIB)
        return ht_fail(error, HT_USAGE, "the names of hosts and switches take more than %d MiB", HT_MAX_NAME_MIB);
    return HT_OK;
}

static ht_status count_connection(ht_topology *self, ht_error *error)
{
    if (++self->connections > HT_MAX_CONNECTIONS)
        return ht_fail(error, HT_USAGE, "there are more than %d connections", HT_MAX_CONNECTIONS);
    return HT_OK;
}

ht_status ht_graph_switch(ht_topology *self, const char *name, int *index, ht_error *error)
{
    *index = ht_name_map_get(&self->switch_by_key, name);
    if (*index >= 0)
        return HT_OK;
    if (self->switch_count == HT_MAX_SWITCHES)
        return ht_fail(error, HT_USAGE, "there are more than %d switches", HT_MAX_SWITCHES);
    if (count_name(self, name, error))
        return HT_USAGE;
    self->switches = ht_grow(self->switches, self->switch_count, sizeof *self->switches);
    *index = *ht_name_map_at(&self->switch_by_key, name) = (int)self->switch_count++;
    self->switches[*index] = (ht_switch){ht_must(strdup(name)), -1};
    return HT_OK;
}

static void add_cable(ht_topology *self, int from, int to)
{
    self->cables = ht_grow(self->cables, self->cable_count, sizeof *self->cables);
    self->cables[self->cable_count] = (ht_cable){to, self->switches[from].first_cable};
    self->switches[from].first_cable = (int)self->cable_count++;
}

ht_status ht_graph_join(ht_topology *self, int one, int other, ht_error *error)
{
    if (count_connection(self, error))
        return HT_USAGE;
    add_cable(self, one, other);
    add_cable(self, other, one);
    return HT_OK;
}

/* Empty if it has no domain. An IPv4 address has none. */
static key without_domain(const char *host)
{
    key name = {""};
    const size_t length = strcspn(host, ".");
    if (host[length] && length < sizeof name.text && host[strspn(host, "0123456789.")])
        memcpy(name.text, host, length);
    return name;
}

static int add_host(ht_topology *self, const char *name, int to)
{
    int *index = ht_name_map_at(&self->host_by_name, name);
    if (*index >= 0)
        return *index;
    self->hosts = ht_grow(self->hosts, self->host_count, sizeof *self->hosts);
    *index = (int)self->host_count++;
    self->hosts[*index] = (ht_attached_host){.first_switch = to};
    const key short_name = without_domain(name);
    if (short_name.text[0]) {
        int *known = ht_name_map_at(&self->host_by_short_name, short_name.text);
        *known = *known == -1 ? *index : SHARED_NAME;
    }
    return *index;
}

static key port_key(int host, const char *device, size_t length, const char *port)
{
    key made;
    snprintf(made.text, sizeof made.text, "%d %.*s:%.16s", host, (int)ht_min(length, 255), device, port);
    return made;
}

static void set_once(ht_name_map *map, const char *name, int number)
{
    int *kept = ht_name_map_at(map, name);
    *kept = *kept < 0 ? number : *kept;
}

/* The length of "mlx5_" in "mlx5_2". */
static size_t stem_length(const char *device, size_t length)
{
    while (length > 0 && isdigit((unsigned char)device[length - 1]))
        length--;
    return length;
}

/* So that all hosts stand on the same rail, in whatever order their adapters were found. */
static void keep_first_port(ht_attached_host *host, const char *port, int to)
{
    if (host->first_port && strverscmp(host->first_port, port) <= 0)
        return;
    free(host->first_port);
    host->first_port = ht_must(strdup(port));
    host->first_switch = to;
}

ht_status ht_graph_attach(ht_topology *self, int to, const char *host, const char *device, int port, ht_error *error)
{
    if (count_connection(self, error) || count_name(self, host, error) || (device && count_name(self, device, error)))
        return HT_USAGE;
    const int index = add_host(self, host, to);
    self->hosts[index].has_several_switches |= self->hosts[index].first_switch != to;
    if (device) {
        const size_t length = strlen(device);
        char number[16];
        snprintf(number, sizeof number, "%d", port);
        const key port_name = port_key(index, device, length, number);
        keep_first_port(&self->hosts[index], port_name.text, to);
        set_once(&self->switch_by_port, port_name.text, to);
        set_once(&self->switch_by_port, port_key(index, device, length, "").text, to);
        set_once(&self->switch_by_port, port_key(index, device, stem_length(device, length), "*").text, to);
    }
    return HT_OK;
}

/* Two names with different domains are different hosts. */
static int find_host(const ht_topology *self, const char *name)
{
    const int exact = ht_name_map_get(&self->host_by_name, name);
    if (exact >= 0)
        return exact;
    const key short_name = without_domain(name);
    return short_name.text[0] ? ht_name_map_get(&self->host_by_name, short_name.text)
                              : ht_name_map_get(&self->host_by_short_name, name);
}

static int find_port(const ht_topology *self, int host, const char *device, size_t length, const char *port)
{
    return ht_name_map_get(&self->switch_by_port, port_key(host, device, length, port).text);
}

static int find_adapter(const ht_topology *self, int host, const char *adapter)
{
    const size_t length = strcspn(adapter, ":"), stem = stem_length(adapter, length);
    const char *port = adapter[length] ? adapter + length + 1 : "";
    /* Where the topology has its siblings and not this one, it has no cable. */
    if (find_port(self, host, adapter, stem, "*") >= 0)
        return find_port(self, host, adapter, length, port);

    /* OFED describes a host's devices as HCA-1, HCA-2 and so on, and the kernel numbers them from 0. */
    const bool is_numbered = stem > 0 && stem < length && length - stem < 4 && adapter[stem - 1] == '_';
    if (is_numbered && find_port(self, host, "HCA-", strlen("HCA-"), "*") >= 0) {
        char described[32];
        snprintf(described, sizeof described, "HCA-%ld", strtol(adapter + stem, NULL, 10) + 1);
        return find_port(self, host, described, strlen(described), port);
    }
    return self->hosts[host].has_several_switches ? -1 : self->hosts[host].first_switch;
}

int ht_topology_find(const ht_topology *topology, const char *host, const char *adapter)
{
    const int index = find_host(topology, host);
    if (index < 0)
        return -1;
    const ht_attached_host *found = &topology->hosts[index];
    return adapter && *adapter && found->first_port ? find_adapter(topology, index, adapter) : found->first_switch;
}

void ht_topology_distances(const ht_topology *topology, int from, int *cables)
{
    for (size_t i = 0; i < topology->switch_count; i++)
        cables[i] = -1;
    if (from < 0)
        return;
    int *queue = ht_new(topology->switch_count, sizeof *queue);
    size_t queued = 0;
    queue[queued++] = from;
    cables[from] = 0;
    for (size_t done = 0; done < queued; done++) {
        for (int i = topology->switches[queue[done]].first_cable; i >= 0; i = topology->cables[i].next) {
            const int to = topology->cables[i].to;
            if (cables[to] < 0) {
                cables[to] = cables[queue[done]] + 1;
                queue[queued++] = to;
            }
        }
    }
    free(queue);
}
