/* What the hosts say of their adapters, and the findings that follow from that alone. It touches no runtime. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_INSPECTION_H
#define HT_WORKER_BENCHMARKS_LINKS_INSPECTION_H

#include "common/base/alloc.h"
#include "common/records/records.h"
#include "worker/benchmarks/links/hardware.h"

/* Beside its record. Equal texts are one pointer. */
typedef struct {
    bool has_choice; /* the host has several adapters */
    ht_adapter_kind kind;
    const char *mtu, *numa_distance, *kernel, *governor;
    const char *best_pcie; /* where its PCIe link is below that, and holds it back; else NULL */
    double link_mb_per_s, unhindered_mb_per_s;
} ht_inspected_host;

/* It starts zeroed. The first `host_count` adapters are those of the hosts, in their order. */
typedef struct {
    ht_adapter_record *adapters;
    ht_inspected_host *hosts;
    size_t count, host_count;
    size_t unproven;  /* hosts whose adapter's counters do not show the scan */
    size_t untouched; /* other adapters that are up */
    ht_words texts;
} ht_inspection;

/* It keeps `host`. Returns the new record. */
ht_adapter_record *ht_inspection_add(ht_inspection *inspection, const char *host, const ht_host_facts *facts);

/* After every host has been added. */
void ht_inspection_add_others(ht_inspection *inspection, const char *host, const ht_other_adapters *others,
                              const char *reason);

const char *ht_inspection_keep(ht_inspection *inspection, const char *text);
void ht_inspection_free(ht_inspection *inspection);

/* The name of the adapter that this host used, if that is proven and the host has others; or NULL. */
const char *ht_inspected_adapter(const ht_inspection *inspection, size_t host);

/* The median of the limits, where most hosts have one; or NaN. */
double ht_inspection_limit_mb_per_s(const ht_inspection *inspection);

/* Adds "; its counters grew: ..." if any did. */
void ht_describe_counters(const ht_adapter_record *adapter, ht_error *words);

/* Gives link-errors, below-link-rate and odd-host. `slow` are the hosts that a finding names already. */
typedef void ht_finding_taker(void *context, ht_note_record *finding);
void ht_inspect(const ht_inspection *inspection, const ht_words *slow, ht_finding_taker *take, void *context);

#endif
