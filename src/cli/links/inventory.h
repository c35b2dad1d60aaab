/* Asks every host of a job for its adapters. The runtime is not started, so a dead link cannot keep the answer back. */
#ifndef HT_CLI_LINKS_INVENTORY_H
#define HT_CLI_LINKS_INVENTORY_H

#include "cli/launch/job.h"

typedef struct {
    const char *name, *kind;
    const char *network, *driver, *firmware, *pci_bus_id; /* each may be empty */
    bool is_up;
} ht_listed_adapter;

typedef struct {
    char *line; /* what the texts point into */
    const char *name;
    uint64_t ranks;
    ht_listed_adapter *adapters;
    size_t adapter_count;
} ht_listed_host;

typedef struct {
    ht_listed_host *hosts; /* in the natural order of their names */
    size_t count;
    ht_words silent;  /* hosts of the launcher's list, on which it can start nothing */
    uint64_t took_ns; /* one launch */
} ht_inventory;

/* It has no hosts where the launcher fails, or does not pass the answer on. */
ht_inventory ht_inventory_take(const ht_job_layout *layout, const ht_plan_list *list);
void ht_inventory_free(ht_inventory *inventory);

/* Its index, or -1. */
int ht_inventory_find(const ht_inventory *inventory, const char *host);

#endif
