#include "common/fabric/carriers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

/* An adapter with less than this share of the busiest one's bytes carried other traffic. */
#define MIN_SHARE 0.02

static double growth(int64_t before, int64_t after)
{
    return before >= 0 && after > before ? (double)(after - before) : 0;
}

static bool is_same_function(const ht_adapter *one, const ht_adapter *other)
{
    return one->pci_bus_id[0] && strcmp(one->pci_bus_id, other->pci_bus_id) == 0;
}

/* The functions of one card share its PCIe link. Their addresses differ only after the dot. */
static bool is_same_card(const ht_adapter *one, const ht_adapter *other)
{
    return one == other ||
           (one->pci_bus_id[0] && strncmp(one->pci_bus_id, other->pci_bus_id, strcspn(one->pci_bus_id, ".") + 1) == 0);
}

/* By adapter, and 0 for one that is no carrier. The caller frees them. */
static double *carried_bytes(const ht_adapters *adapters, const ht_counters *before, const ht_counters *after,
                             bool over_tcp)
{
    const ht_adapter *items = adapters->items;
    double *bytes = ht_new(adapters->count, sizeof *bytes), most = 0;
    for (size_t i = 0; i < adapters->count; i++) {
        bytes[i] = fmax(growth(before[i].sent_bytes, after[i].sent_bytes),
                        growth(before[i].received_bytes, after[i].received_bytes));
        most = fmax(most, bytes[i]);
    }
    for (size_t i = 0; i < adapters->count; i++)
        bytes[i] = bytes[i] < MIN_SHARE * most ? 0 : bytes[i];
    for (size_t ip = 0; ip < adapters->count; ip++)
        for (size_t port = 0; items[ip].kind == HT_ETHERNET && port < adapters->count; port++)
            if (items[port].kind != HT_ETHERNET && is_same_function(&items[ip], &items[port]) && bytes[ip] > 0 &&
                bytes[port] > 0)
                bytes[over_tcp ? port : ip] = 0;
    return bytes;
}

static void append(char *list, size_t capacity, const char *separator, const char *item)
{
    const size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? separator : "", item);
}

static void add(ht_carriers *carriers, const ht_adapter *adapter, double card_links_mb_per_s)
{
    const bool by_pcie = adapter->pcie_mb_per_s < card_links_mb_per_s;
    carriers->limit_mb_per_s += adapter->link_mb_per_s * (by_pcie ? adapter->pcie_mb_per_s / card_links_mb_per_s : 1);
    append(carriers->names, sizeof carriers->names, "+", adapter->name);
    char *cause = by_pcie ? ht_format("PCIe at %s", adapter->pcie) : ht_format("link at %s", adapter->link);
    if (!strstr(carriers->limited_by, cause))
        append(carriers->limited_by, sizeof carriers->limited_by, " and ", cause);
    free(cause);
}

ht_carriers ht_carriers_find(const ht_adapters *adapters, const ht_counters *before, const ht_counters *after,
                             bool over_tcp)
{
    ht_carriers carriers = {0};
    double *bytes = carried_bytes(adapters, before, after, over_tcp);
    for (size_t i = 0; i < adapters->count; i++) {
        if (bytes[i] == 0)
            continue;
        double card_links_mb_per_s = 0;
        for (size_t j = 0; j < adapters->count; j++)
            if (bytes[j] > 0 && is_same_card(&adapters->items[i], &adapters->items[j]))
                card_links_mb_per_s += adapters->items[j].link_mb_per_s;
        carriers.bytes += bytes[i];
        add(&carriers, &adapters->items[i], card_links_mb_per_s);
    }
    free(bytes);
    if (carriers.bytes == 0)
        carriers.limit_mb_per_s = NAN;
    return carriers;
}
