#include "worker/benchmarks/links/switches.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

/* Up to a spine, and down again. */
enum { USUAL_CABLES = 2 };

ht_status ht_switches_of(ht_topology *topology, const int *found, int endpoints, ht_switches *switches, ht_error *error)
{
    const size_t all = ht_topology_switches(topology);
    *switches = (ht_switches){0, ht_new((size_t)endpoints, sizeof(int)), NULL, topology, ht_new(all, sizeof(int))};
    int *numbers = ht_new(all, sizeof *numbers); /* from 1 */
    for (int i = 0; i < endpoints; i++) {
        if (found[i] >= 0 && numbers[found[i]] == 0) {
            switches->switch_of[switches->leaves] = found[i];
            numbers[found[i]] = ++switches->leaves;
        }
        switches->leaf_of[i] = found[i] < 0 ? -1 : numbers[found[i]] - 1;
    }
    const size_t leaves = (size_t)switches->leaves;
    switches->cables = leaves <= HT_MAX_LEAVES ? ht_new(leaves * leaves, 1) : NULL;
    for (size_t from = 0; switches->cables && from < leaves; from++) {
        ht_topology_distances(topology, switches->switch_of[from], numbers);
        for (size_t to = 0; to < leaves; to++) {
            const int cables = numbers[switches->switch_of[to]];
            switches->cables[from * leaves + to] =
                (uint8_t)(cables < 0 || cables > HT_MAX_CABLES ? HT_MAX_CABLES : cables);
        }
    }
    free(numbers);
    return switches->cables
               ? HT_OK
               : ht_fail(error, HT_USAGE, "the job's hosts are on %zu switches, and a scan takes at most %d", leaves,
                         HT_MAX_LEAVES);
}

void ht_switches_free(ht_switches *switches)
{
    free(switches->leaf_of);
    free(switches->cables);
    free(switches->switch_of);
    if (switches->topology)
        ht_topology_free(switches->topology);
    *switches = (ht_switches){0};
}

bool ht_address_is_own(const char *address, const char *slurm_name, const char *host)
{
    const size_t length = strcspn(host, ".");
    char *ending = ht_format(".%.*s", (int)(slurm_name ? strlen(slurm_name) : length), slurm_name ? slurm_name : host);
    const bool is_own = strlen(address) > strlen(ending) &&
                        strcmp(address + strlen(address) - strlen(ending), ending) == 0 &&
                        strcspn(ending + 1, ".") == length && strncmp(ending + 1, host, length) == 0;
    free(ending);
    return is_own;
}

int ht_cables_between_leaves(const ht_switches *switches, int one, int other)
{
    if (one < 0 || other < 0)
        return HT_MAX_CABLES;
    if (!switches->cables)
        return one == other ? 0 : USUAL_CABLES;
    return switches->cables[(size_t)one * (size_t)switches->leaves + (size_t)other];
}

int ht_cables_between(const ht_switches *switches, int one, int other)
{
    return switches->leaves ? ht_cables_between_leaves(switches, switches->leaf_of[one], switches->leaf_of[other]) : 0;
}

bool ht_branch_has(const ht_switches *switches, ht_branch branch, int endpoint)
{
    return ht_cables_between_leaves(switches, branch.leaf, switches->leaf_of[endpoint]) <= branch.cables;
}

/* It is the switch whose farthest member is nearest, if every other leaf is farther still. */
const char *ht_switch_above(const ht_switches *switches, const bool *is_member)
{
    if (!switches->topology)
        return NULL;
    const size_t all = ht_topology_switches(switches->topology);
    int *cables = ht_new(all, sizeof *cables);
    unsigned *farthest = ht_new(all, sizeof *farthest); /* where there is no way, more than any */
    for (int leaf = 0; leaf < switches->leaves; leaf++) {
        if (!is_member[leaf])
            continue;
        ht_topology_distances(switches->topology, switches->switch_of[leaf], cables);
        for (size_t i = 0; i < all; i++)
            farthest[i] = (unsigned)cables[i] > farthest[i] ? (unsigned)cables[i] : farthest[i];
    }
    size_t best = 0;
    for (size_t i = 0; i < all; i++)
        best = farthest[i] < farthest[best] ? i : best;
    ht_topology_distances(switches->topology, (int)best, cables);
    bool is_exact = true;
    for (int leaf = 0; leaf < switches->leaves; leaf++)
        is_exact &= is_member[leaf] == ((unsigned)cables[switches->switch_of[leaf]] <= farthest[best]);
    free(farthest);
    free(cables);
    return is_exact ? ht_topology_name(switches->topology, (int)best) : NULL;
}
