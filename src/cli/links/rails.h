/* Sorts the hosts' adapters into rails: those that are meant to reach each other, one on each host. */
#ifndef HT_CLI_LINKS_RAILS_H
#define HT_CLI_LINKS_RAILS_H

#include "cli/links/inventory.h"

enum { HT_MAX_RAILS = 64 };

typedef struct {
    char *name; /* as --adapters takes it; NULL where the library chooses, and then every host takes part */
    const ht_listed_adapter **adapters; /* by host; NULL where it has none */
    size_t up;
    bool is_usual;      /* it is up on so many hosts that the others should have it too */
    const char *unused; /* why it is not scanned, or NULL */
} ht_rail;

typedef struct {
    ht_rail items[HT_MAX_RAILS];
    size_t count;
} ht_rails;

/* `wanted` is the value of --adapters. It points into the inventory, and is to be freed after a failure too. */
ht_status ht_rails_find(const ht_inventory *inventory, const char *wanted, ht_rails *rails, ht_error *error);
void ht_rails_free(ht_rails *rails);

static inline bool ht_rail_has(const ht_rail *rail, size_t host)
{
    return (rail->adapters[host] && rail->adapters[host]->is_up) || !rail->name;
}

#endif
