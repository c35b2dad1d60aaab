/* SLURM_TOPOLOGY_ADDR, as in "core.spine[1-2].leaf3.node17", whose pattern is "switch.switch.switch.node". */
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/fabric/graph.h"
#include "common/fabric/host_range.h"

typedef struct {
    ht_topology *topology;
    int *switches;
    size_t count;
} tier;

static ht_status add_to_tier(void *context, const char *name, ht_error *error)
{
    tier *self = context;
    self->switches = ht_grow(self->switches, self->count, sizeof *self->switches);
    return ht_graph_switch(self->topology, name, &self->switches[self->count++], error);
}

/* An address does not say which switches of two tiers are joined, so all are. Many hosts repeat the same two. */
static ht_status join_tiers(const tier *upper, const tier *lower, const char *both, ht_error *error)
{
    int *seen = ht_name_map_at(&upper->topology->seen_addresses, both);
    ht_status status = HT_OK;
    for (size_t i = 0; *seen < 0 && !status && i < upper->count * lower->count; i++)
        status =
            ht_graph_join(upper->topology, upper->switches[i / lower->count], lower->switches[i % lower->count], error);
    *seen = status ? -1 : 1;
    return status;
}

/* The switch that ends `tiers`, or -1. A tier is empty where a branch of the tree is shorter than others. */
static int add_tiers(ht_topology *topology, char *tiers)
{
    ht_error error;
    ht_status status = HT_OK;
    tier upper = {.topology = topology};
    const char *upper_names = "";
    for (char *rest, *names = strtok_r(tiers, ".", &rest); names && !status; names = strtok_r(NULL, ".", &rest)) {
        tier lower = {.topology = topology};
        char *both = ht_format("%s.%s", upper_names, names);
        status = ht_host_range_expand(names, add_to_tier, &lower, &error);
        status = status ? status : join_tiers(&upper, &lower, both, &error);
        free(both);
        free(upper.switches);
        upper = lower;
        upper_names = names;
    }
    const int leaf = !status && upper.count ? upper.switches[0] : -1;
    free(upper.switches);
    return leaf;
}

/* The length of the part before the node, whose own name may have dots; 0 if the two do not fit together. */
static size_t length_of_tiers(const char *address, const char *pattern)
{
    const char *at = address;
    while (strncmp(pattern, "switch.", strlen("switch.")) == 0 || strncmp(pattern, "block.", strlen("block.")) == 0) {
        if (!(at = strchr(at, '.')))
            return 0;
        at++;
        pattern += strcspn(pattern, ".") + 1;
    }
    return strcmp(pattern, "node") == 0 ? (size_t)(at - address) : 0;
}

void ht_topology_add_address(ht_topology *topology, const char *host, const char *address, const char *pattern)
{
    if (!address || !pattern)
        return;
    char *tiers = ht_must(strndup(address, length_of_tiers(address, pattern)));
    const int leaf = add_tiers(topology, tiers);
    ht_error ignored; /* past a limit, the host is on no switch */
    if (leaf >= 0)
        ht_graph_attach(topology, leaf, host, NULL, 0, &ignored);
    free(tiers);
}
