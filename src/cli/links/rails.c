#include "cli/links/rails.h"

#include <stdlib.h>
#include <string.h>

#include "common/fabric/scan_options.h"

static ht_rail *add_rail(ht_rails *rails, size_t hosts, const char *name)
{
    ht_rail *rail = &rails->items[rails->count++];
    *rail = (ht_rail){name ? ht_format("%s", name) : NULL, .adapters = ht_new(hosts, sizeof(ht_listed_adapter *))};
    return rail;
}

static ht_status sort_by_name(const ht_inventory *inventory, ht_rails *rails, ht_error *error)
{
    for (size_t host = 0; host < inventory->count; host++) {
        const ht_listed_host *own = &inventory->hosts[host];
        for (size_t i = 0; i < own->adapter_count; i++) {
            size_t row = 0;
            while (row < rails->count && !ht_text_is(rails->items[row].name, own->adapters[i].name))
                row++;
            if (row == HT_MAX_RAILS)
                return ht_fail(error, HT_USAGE,
                               "the hosts' adapters have more than %d different names\n  give --adapters auto",
                               HT_MAX_RAILS);
            ht_rail *rail =
                row < rails->count ? &rails->items[row] : add_rail(rails, inventory->count, own->adapters[i].name);
            rail->adapters[host] = &own->adapters[i];
            rail->up += own->adapters[i].is_up;
        }
    }
    return HT_OK;
}

static bool is_up(const ht_listed_adapter *adapter)
{
    return adapter && adapter->is_up;
}

static const ht_listed_adapter *first_up(const ht_rail *rail)
{
    const ht_listed_adapter **first = rail->adapters;
    while (!is_up(*first))
        first++;
    return *first;
}

/* Whether --adapters has a name of each in one `a+b`. */
static bool are_given_as_one(const char *wanted, const char *one, const char *other)
{
    char *names = ht_format("%s", wanted);
    bool found = false;
    for (char *rest = names, *group = NULL; !found && (group = strsep(&rest, ","));)
        found = ht_adapter_is_named(group, one) && ht_adapter_is_named(group, other);
    free(names);
    return found;
}

/*
 * Hosts of different makes name one network's adapter differently, and some have the cable in a card's other port. An
 * RDMA port shows no network, so any two of a kind are taken for one rail if no host has both up.
 */
static bool are_one_rail(const ht_rail *one, const ht_rail *other, size_t hosts, const char *wanted)
{
    for (size_t host = 0; host < hosts; host++)
        if (is_up(one->adapters[host]) && is_up(other->adapters[host]))
            return false;
    if (one->up == 0 || other->up == 0)
        return false;
    const ht_listed_adapter *ours = first_up(one), *theirs = first_up(other);
    return are_given_as_one(wanted, ours->name, theirs->name) ||
           (strcmp(ours->kind, theirs->kind) == 0 && strcmp(ours->network, theirs->network) == 0);
}

static void free_rail(ht_rail *rail)
{
    free(rail->name);
    free(rail->adapters);
}

/* Where a host has both, the one that is down stays in `other`. Returns whether any does. */
static bool join(ht_rail *rail, ht_rail *other, size_t hosts)
{
    bool has_spares = false;
    for (size_t host = 0; host < hosts; host++) {
        const ht_listed_adapter *ours = rail->adapters[host];
        if (!ours || is_up(other->adapters[host])) {
            rail->adapters[host] = other->adapters[host];
            other->adapters[host] = ours;
        }
        has_spares |= other->adapters[host] != NULL;
    }
    char *both = ht_format("%s%c%s", rail->name, HT_OTHER_NAME, other->name);
    free(rail->name);
    rail->name = both;
    rail->up += other->up;
    other->up = 0;
    other->unused = "it is down, and the host has another port up in its place";
    return has_spares;
}

static void join_rails(ht_rails *rails, size_t hosts, const char *wanted)
{
    size_t kept = 0;
    for (ht_rail *rail = rails->items; rail < rails->items + rails->count; rail++) {
        ht_rail *first = rails->items;
        while (first < rails->items + kept && !are_one_rail(first, rail, hosts, wanted))
            first++;
        if (first == rails->items + kept || join(first, rail, hosts))
            rails->items[kept++] = *rail;
        else
            free_rail(rail);
    }
    rails->count = kept;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const ht_rail *)left)->name, ((const ht_rail *)right)->name);
}

static bool is_wanted(const ht_rail *rail, size_t hosts, const char *wanted)
{
    bool found = strcmp(wanted, HT_ALL_ADAPTERS) == 0;
    for (size_t host = 0; !found && host < hosts; host++)
        found = rail->adapters[host] && ht_adapter_is_named(wanted, rail->adapters[host]->name);
    return found;
}

static ht_status check_names(const ht_rails *rails, const char *wanted, ht_error *error)
{
    char *names = ht_format("%s", wanted);
    ht_status status = HT_OK;
    for (char *rest = names, *name = NULL;
         !status && (name = strsep(&rest, (const char[]){',', HT_OTHER_NAME, '\0'}));) {
        size_t row = 0;
        while (row < rails->count && !ht_adapter_is_named(rails->items[row].name, name))
            row++;
        if (row < rails->count)
            continue;
        status = ht_fail(error, HT_USAGE,
                         "--adapters: no host has an adapter '%.72s' that the transport can use\n  they have:%s", name,
                         rails->count ? "" : " none");
        for (row = 0; row < rails->count; row++)
            ht_error_append(error, "%s %s", row ? "," : "", rails->items[row].name);
    }
    free(names);
    return status;
}

/* Where no host has a choice, there is nothing to steer, whatever the adapters are called. */
static bool has_no_choice(const ht_inventory *inventory)
{
    size_t most = 0;
    bool all_up = true;
    for (size_t host = 0; host < inventory->count; host++) {
        const ht_listed_host *own = &inventory->hosts[host];
        most = ht_max(most, own->adapter_count);
        all_up = all_up && own->adapter_count == 1 && own->adapters->is_up &&
                 strcmp(own->adapters->kind, inventory->hosts->adapters->kind) == 0;
    }
    return most == 0 || all_up;
}

static bool has_any_up(const ht_listed_host *host)
{
    bool found = false;
    for (size_t i = 0; i < host->adapter_count; i++)
        found |= host->adapters[i].is_up;
    return found;
}

/* A spare port is down on most hosts, but it is none where a host has nothing else. */
static bool is_expected(const ht_rail *rail, const ht_inventory *inventory)
{
    size_t present = 0;
    bool is_needed = false;
    for (size_t host = 0; host < inventory->count; host++) {
        present += rail->adapters[host] != NULL;
        is_needed |= rail->adapters[host] && !has_any_up(&inventory->hosts[host]);
    }
    return 2 * rail->up + (present == inventory->count) > inventory->count || (is_needed && rail->up > 0);
}

ht_status ht_rails_find(const ht_inventory *inventory, const char *wanted, ht_rails *rails, ht_error *error)
{
    const bool wants_all = strcmp(wanted, HT_ALL_ADAPTERS) == 0;
    rails->count = 0;
    if (strcmp(wanted, HT_ANY_ADAPTER) == 0 || (wants_all && has_no_choice(inventory))) {
        add_rail(rails, inventory->count, NULL)->up = inventory->count;
        return HT_OK;
    }
    ht_status status = sort_by_name(inventory, rails, error);
    if (!status && !wants_all)
        status = check_names(rails, wanted, error);
    if (status)
        return status;
    qsort(rails->items, rails->count, sizeof *rails->items, by_name);
    join_rails(rails, inventory->count, wanted);
    for (ht_rail *rail = rails->items; rail < rails->items + rails->count; rail++) {
        if (rail->unused)
            continue;
        const bool is_asked = is_wanted(rail, inventory->count, wanted);
        rail->is_usual = is_asked && (!wants_all || is_expected(rail, inventory));
        if (!is_asked)
            rail->unused = "--adapters leaves it out";
        else if (rail->up < 2)
            rail->unused = rail->up ? "no other host has it up" : "it is down on every host";
    }
    return HT_OK;
}

void ht_rails_free(ht_rails *rails)
{
    for (size_t i = 0; i < rails->count; i++)
        free_rail(&rails->items[i]);
    rails->count = 0;
}
