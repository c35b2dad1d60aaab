#include "common/output/adapter_lines.h"

#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/quote.h"
#include "common/base/units.h"

enum { MAX_LINES = 24, MAX_HOSTS_NAMED = 3 };

static bool is_alike(const ht_adapter_record *one, const ht_adapter_record *other)
{
    return ht_text_is(other->name, one->name) && one->tested == other->tested &&
           (!one->reason || ht_text_is(other->reason, one->reason)) &&
           (!one->tested || (ht_same_text(one->link, other->link) && ht_same_text(one->pcie, other->pcie)));
}

/* Of the first, and those like it, which it marks as done. */
static void describe(const ht_adapter_record *items, size_t count, bool *done, ht_error *words)
{
    ht_error hosts = {""};
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        if (done[i] || !is_alike(items, &items[i]))
            continue;
        done[i] = true;
        if (alike++ < MAX_HOSTS_NAMED)
            ht_error_append(&hosts, "%s%.80s", alike > 1 ? ", " : "", items[i].host);
    }
    if (alike > MAX_HOSTS_NAMED)
        ht_error_set(&hosts, "%zu hosts", alike);
    ht_error_set(words, "%s: %.80s on %s", items->tested ? "Tested" : "Not tested", items->name, hosts.message);
    if (!items->tested && items->reason)
        ht_error_append(words, ": %s", items->reason);
    if (items->tested)
        ht_error_append(words, ", as its byte counters show");
    if (items->tested && items->link && items->limit_mb_per_s > 0)
        ht_error_append(words, "; %s%s%s can carry %s MB/s", items->link, items->pcie ? " on PCIe " : "",
                        items->pcie ? items->pcie : "", ht_label_real(items->limit_mb_per_s, 3).text);
}

void ht_print_adapters(FILE *out, const ht_list *adapters)
{
    const ht_adapter_record *items = adapters->items;
    bool *done = ht_new(adapters->count, sizeof *done);
    size_t lines = 0, untested = 0;
    for (size_t i = 0; i < adapters->count; i++) {
        if (done[i] || !items[i].name)
            continue;
        if (lines++ >= MAX_LINES) {
            untested += !items[i].tested;
            continue;
        }
        ht_error words;
        describe(items + i, adapters->count - i, done + i, &words);
        fputs("  ", out);
        ht_quote_terminal(out, words.message);
        fputc('\n', out);
    }
    if (untested)
        fprintf(out, "  Not tested: %zu more, which -o FILE lists\n", untested);
    free(done);
}
