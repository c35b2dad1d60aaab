#include "worker/system/placement.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/environment/machine.h"
#include "worker/system/gpu.h"

typedef struct {
    char host[HT_HOST_BYTES];
    ht_cpus cpus;
    int numa;
    ht_binding binding;
    ht_cuda_device gpu; /* zeroed where there is none */
} place;

_Static_assert(sizeof(place) <= HT_MAX_GATHERED_BYTES, "a place is gathered in one piece");

const char *ht_binding_name(ht_binding binding)
{
    static const char *const NAMES[] = {
        [HT_BINDING_NONE] = "none", [HT_BINDING_CORES] = "cores", [HT_BINDING_CORE] = "core"};
    return NAMES[binding];
}

static place own_place(const ht_team *team)
{
    place own = {.cpus = ht_cpus_allowed()};
    snprintf(own.host, sizeof own.host, "%s", team->host);
    own.numa = ht_cpus_numa_node(&own.cpus);
    const int count = ht_cpus_count(&own.cpus);
    if (ht_cpus_cores(&own.cpus) == 1)
        own.binding = HT_BINDING_CORE;
    else if (count > 0 && count < ht_machine_cpus())
        own.binding = HT_BINDING_CORES;
    if (ht_gpu_in_use(team))
        own.gpu = ht_gpu_in_use(team)->device;
    return own;
}

/* Launchers place ranks in blocks or in turn, so the search starts at the last rank's host and soon ends. */
static size_t find_host(ht_words *hosts, const char *name, size_t start)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (strcmp(hosts->items[(start + i) % hosts->count], name) == 0)
            return (start + i) % hosts->count;
    ht_words_add(hosts, "%s", name);
    return hosts->count - 1;
}

static ht_gpu_record keep_gpu(ht_words *text, const ht_cuda_device *gpu)
{
    if (!gpu->visible)
        return (ht_gpu_record){HT_ABSENT, NULL, NULL};
    ht_words_add(text, "%s", gpu->name);
    ht_words_add(text, "%s", gpu->bus_id);
    return (ht_gpu_record){gpu->index, text->items[text->count - 2], text->items[text->count - 1]};
}

static void add_rank(void *context, int rank, const void *its)
{
    ht_placement *placement = context;
    const place *where = its;
    const size_t host = find_host(&placement->hosts, where->host, rank ? placement->host_of[rank - 1] : 0);
    char *cpus = ht_cpus_format(&where->cpus);
    ht_words_add(&placement->cpus, "%s", cpus);
    free(cpus);

    placement->host_of[rank] = host;
    placement->sets[rank] = where->cpus;
    placement->several_cores[rank] = where->binding != HT_BINDING_CORE;
    if (where->binding == HT_BINDING_NONE && placement->free_rank < 0)
        placement->free_rank = rank;
    placement->places[rank] = (ht_place_record){placement->hosts.items[host], placement->cpus.items[rank], where->numa,
                                                keep_gpu(&placement->gpus, &where->gpu)};
    if (rank == 0 || where->binding < placement->binding)
        placement->binding = where->binding;
}

void ht_placement_gather(ht_placement *placement, const ht_team *team)
{
    const place own = own_place(team);

    *placement = (ht_placement){.free_rank = -1};
    if (team->rank == 0) {
        placement->places = ht_new((size_t)team->size, sizeof *placement->places);
        placement->sets = ht_new((size_t)team->size, sizeof *placement->sets);
        placement->several_cores = ht_new((size_t)team->size, sizeof *placement->several_cores);
        placement->host_of = ht_new((size_t)team->size, sizeof *placement->host_of);
    }
    ht_team_visit(team, &own, sizeof own, false, add_rank, placement);
}

/* Looks at one rank against all on its host, which are a list from `first` through `next`. */
static void examine(const ht_placement *placement, int rank, int first, const int *next, ht_crowding *crowding)
{
    const ht_cpus *own = &placement->sets[rank];
    int within = 0, meeting = 0;
    for (int other = first; other >= 0; other = next[other]) {
        within += ht_cpus_contain(own, &placement->sets[other]);
        meeting += ht_cpus_meet(own, &placement->sets[other]);
    }
    const int count = ht_cpus_count(own);
    if (crowding->crowded_rank < 0 && count > 0 && within > count) {
        crowding->crowded_rank = rank;
        crowding->sharers = within;
    }
    if (crowding->unbound_rank < 0 && placement->several_cores[rank] && meeting > 1)
        crowding->unbound_rank = rank;
}

ht_crowding ht_placement_crowding(const ht_placement *placement)
{
    const int ranks = (int)placement->cpus.count;
    int *first = ht_new(placement->hosts.count, sizeof *first), *next = ht_new((size_t)ranks, sizeof *next);
    memset(first, -1, placement->hosts.count * sizeof *first);
    for (int rank = ranks - 1; rank >= 0; rank--) {
        next[rank] = first[placement->host_of[rank]];
        first[placement->host_of[rank]] = rank;
    }

    ht_crowding crowding = {-1, 0, placement->free_rank};
    for (int rank = 0; rank < ranks; rank++)
        examine(placement, rank, first[placement->host_of[rank]], next, &crowding);
    free(first);
    free(next);
    return crowding;
}

void ht_placement_free(ht_placement *placement)
{
    ht_words_free(&placement->hosts);
    ht_words_free(&placement->cpus);
    ht_words_free(&placement->gpus);
    free(placement->places);
    free(placement->sets);
    free(placement->several_cores);
    free(placement->host_of);
}
