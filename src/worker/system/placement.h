/* Where the ranks are: their hosts, CPUs, NUMA nodes and GPUs. */
#ifndef HT_WORKER_SYSTEM_PLACEMENT_H
#define HT_WORKER_SYSTEM_PLACEMENT_H

#include "common/base/alloc.h"
#include "common/environment/machine.h"
#include "common/records/records.h"
#include "worker/api/team.h"

/* Ordered from the loosest. */
typedef enum { HT_BINDING_NONE, HT_BINDING_CORES, HT_BINDING_CORE } ht_binding;

/* Held by rank 0 alone; zeroed on the others. */
typedef struct {
    ht_words hosts; /* each once, in the order of their lowest ranks */
    ht_words cpus;  /* by rank */
    ht_words gpus;  /* the text of the places' GPUs */
    ht_place_record *places;
    ht_cpus *sets;       /* by rank */
    bool *several_cores; /* by rank */
    size_t *host_of;     /* by rank */
    int free_rank;       /* the first that may use its whole host, or -1 */
    ht_binding binding;  /* the loosest of any rank */
} ht_placement;

/* Every rank calls it. */
void ht_placement_gather(ht_placement *placement, const ht_team *team);
void ht_placement_free(ht_placement *placement);

/* Ranks are -1 where there is none. */
typedef struct {
    int crowded_rank, sharers; /* one whose CPUs are all that more ranks have than there are of them, and how many */
    int unbound_rank;          /* one that may use the whole host, or several cores that another rank may use too */
} ht_crowding;

ht_crowding ht_placement_crowding(const ht_placement *placement);

const char *ht_binding_name(ht_binding binding);

#endif
