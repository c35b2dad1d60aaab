/* What `halftrip doctor` says of this node's network adapters. */
#include <stdlib.h>
#include <string.h>

#include "cli/doctor.h"
#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/fabric/adapters.h"

static void print_fact(FILE *out, const char *label, const char *value)
{
    if (!*value)
        return;
    fprintf(out, ", %s", label);
    ht_quote_terminal(out, value);
}

static void describe(FILE *out, const ht_adapter *adapter)
{
    ht_quote_terminal(out, adapter->name);
    fprintf(out, ": %s, %s%s", HT_ADAPTER_KIND_NAMES[adapter->kind], adapter->is_up ? "up" : "DOWN",
            adapter->is_virtual ? ", virtual" : "");
    print_fact(out, "", adapter->link);
    print_fact(out, "PCIe ", adapter->pcie);
    if (adapter->pcie_mb_per_s < adapter->best_pcie_mb_per_s)
        fprintf(out, " (built for %s)", adapter->best_pcie);
    if (adapter->mtu > 0)
        fprintf(out, ", MTU %d", adapter->mtu);
    if (adapter->numa >= 0)
        fprintf(out, ", NUMA %d", adapter->numa);
    const double limit = ht_adapter_limit_mb_per_s(adapter);
    if (limit > 0)
        fprintf(out, "\n  it can carry %s MB/s%s", ht_label_real(limit, 4).text,
                limit < adapter->link_mb_per_s ? "; PCIe is slower than its link" : "");
}

void ht_doctor_adapters(void)
{
    const ht_adapters adapters = ht_adapters_read(HT_SYSFS);
    if (adapters.count == 0)
        ht_doctor_row("Adapters", "none");
    for (size_t i = 0; i < adapters.count; i++) {
        ht_text text;
        describe(ht_text_open(&text), &adapters.items[i]);
        ht_doctor_row(i ? "" : "Adapters", "%s", ht_text_close(&text));
        free(text.data);
    }
    free(adapters.items);
}
