#include "analysis/report/adapters.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/report/markup.h"
#include "analysis/report/page.h"
#include "common/base/names.h"

enum { MAX_HOSTS_UNFOLDED = 8, MAX_HOSTS_LISTED = 512, MAX_SETS = 8, MAX_UNTESTED_SETS = 64, MAX_VALUES = 4 };
enum { MAX_RELATED = 6 };

/* Adapters that are alike in some respect. */
typedef struct {
    const ht_adapter_record *first;
    const char **hosts;
    size_t count, order;
} set;

/* It starts zeroed. */
typedef struct {
    set *items;
    size_t count, adapters;
    json_t *rows;
} set_list;

/* Takes `key`. Equal texts are one pointer, so keys are made of pointers. */
static void add_to_set(set_list *sets, char *key, const ht_adapter_record *adapter)
{
    if (!sets->rows)
        sets->rows = ht_must(json_object());
    const size_t row = ht_index_row(sets->rows, key);
    free(key);
    if (row >= sets->count) {
        sets->items = ht_grow(sets->items, sets->count, sizeof *sets->items);
        sets->items[sets->count++] = (set){.first = adapter, .order = row};
    }
    set *into = &sets->items[row];
    into->hosts = ht_grow(into->hosts, into->count, sizeof *into->hosts);
    into->hosts[into->count++] = adapter->host;
    sets->adapters++;
}

static int largest_first(const void *left, const void *right)
{
    const set *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->order > b->order) - (a->order < b->order);
}

static void sort_sets(set_list *sets)
{
    if (sets->count > 0)
        qsort(sets->items, sets->count, sizeof *sets->items, largest_first);
}

static void free_sets(set_list *sets)
{
    for (size_t i = 0; i < sets->count; i++)
        free(sets->items[i].hosts);
    free(sets->items);
    json_decref(sets->rows);
}

static size_t adapters_from(const set_list *sets, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < sets->count; i++)
        count += sets->items[i].count;
    return count;
}

static void write_hosts(FILE *out, const char *const *given, size_t count)
{
    const char **hosts = memcpy(ht_new(count, sizeof *hosts), given, count * sizeof *hosts);
    qsort(hosts, count, sizeof *hosts, ht_natural_order);
    const size_t shown = count > MAX_HOSTS_UNFOLDED + 1 ? MAX_HOSTS_UNFOLDED : count;
    for (size_t i = 0; i < ht_min(count, MAX_HOSTS_LISTED); i++) {
        if (i == shown)
            ht_markup(out, " <details><summary>%s more</summary>", ht_spell_number((double)(count - i), 1).text);
        ht_markup(out, "%s%s", i == 0 || i == shown ? "" : ", ", hosts[i]);
    }
    if (count > MAX_HOSTS_LISTED)
        ht_markup(out, ", and %s that only the result file lists",
                  ht_spell_number((double)(count - MAX_HOSTS_LISTED), 1).text);
    fputs(shown < count ? "</details>" : "", out);
    free(hosts);
}

static void write_fact(FILE *out, const char *name, const char *value)
{
    if (value)
        ht_markup(out, " <span><small>%s</small> %s</span>", name, value);
}

static void write_number(FILE *out, const char *name, int64_t value)
{
    if (value >= 0)
        ht_markup(out, " <span><small>%s</small> %lld</span>", name, (long long)value);
}

/* What adapters of one model, set up in one way, have in common. */
static void write_model(FILE *out, const ht_adapter_record *adapter)
{
    write_fact(out, "kind", adapter->kind);
    write_fact(out, "driver", adapter->driver);
    write_fact(out, "firmware", adapter->firmware);
    write_fact(out, "link", adapter->link);
    write_fact(out, "PCIe", adapter->pcie);
    if (adapter->limit_mb_per_s > 0)
        ht_markup(out, " <span><small>limit</small> %s MB/s</span>", ht_spell_number(adapter->limit_mb_per_s, 4).text);
    write_number(out, "MTU", adapter->mtu);
}

static void add_by_model(set_list *sets, const ht_adapter_record *adapter)
{
    add_to_set(sets,
               ht_format("%p %p %p %p %p %g %lld", (const void *)adapter->kind, (const void *)adapter->driver,
                         (const void *)adapter->firmware, (const void *)adapter->link, (const void *)adapter->pcie,
                         adapter->limit_mb_per_s, (long long)adapter->mtu),
               adapter);
}

/* The hosts are named for all but the usual model. */
static void write_models(FILE *out, set_list *sets)
{
    sort_sets(sets);
    for (size_t i = 0; i < ht_min(sets->count, MAX_SETS); i++) {
        const set *alike = &sets->items[i];
        ht_markup(out, "<div class=\"adapter\"><b>%s</b>",
                  ht_spell_count(alike->count, "tested adapter", "tested adapters").text);
        write_model(out, alike->first);
        if (2 * alike->count <= sets->adapters) {
            fputs(" <div><small>on</small> ", out);
            write_hosts(out, alike->hosts, alike->count);
            fputs("</div>", out);
        }
        fputs("</div>\n", out);
    }
    if (sets->count > MAX_SETS)
        ht_markup(out, "<div class=\"adapter\">and %s, which the result file describes</div>\n",
                  ht_spell_count(adapters_from(sets, MAX_SETS), "other", "others").text);
}

static void write_counters(FILE *out, const ht_adapter_record *adapter)
{
    const ht_counter_record *counters = adapter->counters.items;
    if (adapter->counters.count == 0) {
        write_fact(out, "counters", adapter->tested ? "none recorded above 0" : NULL);
        return;
    }
    fputs(" <div><small>counters, before → after:</small>", out);
    for (const ht_counter_record *at = counters; at < counters + adapter->counters.count; at++) {
        ht_markup(out, " <span><code>%s</code> ", at->name);
        ht_markup(out, at->before < 0 ? "? → " : "%lld → ", (long long)at->before);
        ht_markup(out, at->after < 0 ? "?" : "%lld", (long long)at->after);
        if (at->before >= 0 && at->after > at->before)
            ht_markup(out, " <b>(+%lld)</b>", (long long)(at->after - at->before));
        fputs("</span>", out);
    }
    fputs("</div>", out);
}

static const char *reason_of(const ht_adapter_record *adapter)
{
    return adapter->reason ? adapter->reason : "no reason is recorded";
}

static void write_adapter(FILE *out, const ht_adapter_record *adapter)
{
    if (!adapter || !(adapter->name || adapter->switch_name))
        return;
    ht_markup(out, "<div class=\"adapter\"><b>%s %s</b>", adapter->host, adapter->name);
    if (!adapter->tested)
        ht_markup(out, " <span class=\"untested\">not tested: %s</span>", reason_of(adapter));
    write_fact(out, "PCI", adapter->pci_bus_id);
    write_model(out, adapter);
    write_number(out, "NUMA distance", adapter->numa_distance);
    write_fact(out, "network", adapter->network);
    write_fact(out, "switch", adapter->switch_name);
    write_number(out, "group", adapter->switch_name ? HT_ABSENT : adapter->group);
    write_counters(out, adapter);
    fputs("</div>\n", out);
}

/* The two ends of a link may call their adapters on one rail by different names. */
static const ht_adapter_record *find_adapter(const ht_page_rail *rail, const char *host, const char *name)
{
    const ht_list *list = &rail->launch->end.scan.adapters;
    const ht_adapter_record *adapters = list->items, *own = ht_page_rail_adapter(rail, host);
    for (size_t i = 0; name && own && !own->tested && i < list->count; i++)
        if (adapters[i].host == host && adapters[i].name == name)
            return &adapters[i];
    return own;
}

/* Those of the finding's own rail come first. */
static void write_related(FILE *out, const ht_page_scan *scan, const ht_page_rail *rail, const ht_note_record *finding,
                          const char *host)
{
    json_t *said = ht_must(json_object());
    for (size_t i = 0; i < scan->count; i++) {
        const ht_page_rail *from = &scan->rails[((size_t)(rail - scan->rails) + i) % scan->count];
        for (size_t j = 0; j < from->finding_count; j++) {
            const ht_note_record *other = from->findings[j];
            if (other->host != host || other == finding ||
                !(ht_text_is(other->code, "odd-host") || ht_text_is(other->code, "link-errors")))
                continue;
            const size_t known = json_object_size(said);
            if (ht_index_row(said, other->message) == known && known < MAX_RELATED)
                ht_markup(out, "<div class=\"related\"><code>%s</code> %s</div>\n", other->code, other->message);
        }
    }
    if (json_object_size(said) > MAX_RELATED)
        ht_markup(out, "<div class=\"related\">and %zu more about %s</div>\n", json_object_size(said) - MAX_RELATED,
                  host);
    json_decref(said);
}

static void write_group(FILE *out, const ht_page_rail *rail, const ht_list *list)
{
    const char *const *hosts = list->items;
    set_list sets = {0};
    for (size_t i = 0; i < list->count; i++) {
        const ht_adapter_record *adapter = ht_page_rail_adapter(rail, hosts[i]);
        if (adapter && adapter->tested)
            add_by_model(&sets, adapter);
    }
    ht_markup(out, "<div class=\"adapter\"><b>%s</b> ", ht_spell_count(list->count, "host", "hosts").text);
    write_hosts(out, hosts, list->count);
    fputs("</div>\n", out);
    write_models(out, &sets);
    free_sets(&sets);
}

void ht_adapters_write_evidence(FILE *out, const ht_page_scan *scan, const ht_page_rail *rail,
                                const ht_note_record *finding)
{
    const char *const hosts[] = {finding->host, finding->from, finding->to == finding->from ? NULL : finding->to};
    const size_t rails = ht_page_scan_shares(scan, rail, finding) ? scan->count : 1;
    for (size_t i = 0; i < HT_COUNT(hosts); i++) {
        if (!hosts[i])
            continue;
        for (size_t j = 0; j < rails; j++)
            write_adapter(out, find_adapter(rail + j, hosts[i], finding->adapter));
        if (!ht_text_is(finding->code, "odd-host"))
            write_related(out, scan, rail, finding, hosts[i]);
    }
    if (finding->hosts.count > 0)
        write_group(out, rail, &finding->hosts);
    else if (ht_text_is(finding->code, "slow-fabric"))
        ht_adapters_write_tested(out, rail);
}

void ht_adapters_write_tested(FILE *out, const ht_page_rail *rail)
{
    const ht_list *list = &rail->launch->end.scan.adapters;
    const ht_adapter_record *adapters = list->items;
    set_list sets = {0};
    for (size_t i = 0; i < list->count; i++)
        if (adapters[i].tested)
            add_by_model(&sets, &adapters[i]);
    write_models(out, &sets);
    free_sets(&sets);
}

size_t ht_adapters_count_tested(const ht_page_rail *rail)
{
    const ht_list *list = &rail->launch->end.scan.adapters;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += ((const ht_adapter_record *)list->items)[i].tested;
    return count;
}

static const char *text_at(const ht_adapter_record *adapter, size_t offset)
{
    return *(const char *const *)((const char *)adapter + offset);
}

/* The values of one text field, with their counts unless all adapters have the same. */
static void describe_values(FILE *out, const ht_page_rail *rail, const char *before, size_t offset)
{
    const ht_list *list = &rail->launch->end.scan.adapters;
    const ht_adapter_record *adapters = list->items;
    set_list sets = {0};
    for (size_t i = 0; i < list->count; i++)
        if (adapters[i].tested)
            add_to_set(&sets, ht_format("%p", (const void *)text_at(&adapters[i], offset)), &adapters[i]);
    sort_sets(&sets);
    for (size_t i = 0; i < ht_min(sets.count, MAX_VALUES); i++) {
        const char *value = text_at(sets.items[i].first, offset);
        if (sets.count > 1)
            fprintf(out, "%s%s on %s", i ? ", " : before, value ? value : "unknown",
                    ht_spell_number((double)sets.items[i].count, 1).text);
        else if (value)
            fprintf(out, "%s%s", before, value);
    }
    if (sets.count > MAX_VALUES)
        fprintf(out, ", others on %s", ht_spell_number((double)adapters_from(&sets, MAX_VALUES), 1).text);
    free_sets(&sets);
}

char *ht_adapters_describe_tested(const ht_page_rail *rail)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    const size_t count = ht_adapters_count_tested(rail);
    if (count > 0)
        fputs(ht_spell_count(count, "adapter", "adapters").text, out);
    describe_values(out, rail, "; link ", offsetof(ht_adapter_record, link));
    describe_values(out, rail, "; firmware ", offsetof(ht_adapter_record, firmware));
    return ht_text_close(&text);
}

static bool was_tested(const ht_page_scan *scan, const ht_adapter_record *adapter)
{
    for (const ht_page_rail *rail = scan->rails; rail < scan->rails + scan->count; rail++) {
        const ht_adapter_record *own = ht_page_rail_adapter(rail, adapter->host);
        if (own && own->tested && own->name == adapter->name)
            return true;
    }
    return false;
}

/* Each once, though several launches may list it. A host that shows no adapter has none to count. */
static set_list untested_of(const ht_page_scan *scan)
{
    set_list sets = {0};
    json_t *seen = ht_must(json_object());
    for (const ht_page_rail *rail = scan->rails; rail < scan->rails + scan->count; rail++) {
        const ht_list *list = &rail->launch->end.scan.adapters;
        for (size_t i = 0; i < list->count; i++) {
            const ht_adapter_record *adapter = (const ht_adapter_record *)list->items + i;
            if (adapter->tested || !adapter->name || was_tested(scan, adapter))
                continue;
            char *key = ht_format("%p %p", (const void *)adapter->host, (const void *)adapter->name);
            if (ht_index_row(seen, key) == sets.adapters)
                add_to_set(&sets, ht_format("%p %p", (const void *)adapter->name, (const void *)adapter->reason),
                           adapter);
            free(key);
        }
    }
    json_decref(seen);
    return sets;
}

size_t ht_adapters_count_untested(const ht_page_scan *scan)
{
    set_list sets = untested_of(scan);
    free_sets(&sets);
    return sets.adapters;
}

void ht_adapters_write_untested(FILE *out, const ht_page_scan *scan)
{
    set_list sets = untested_of(scan);
    if (sets.count > 0)
        ht_markup(out,
                  "<div class=\"not-tested\"><p class=\"lead\"><b class=\"untested\">Not tested, and not counted as "
                  "healthy: %s.</b>"
                  "</p>\n<table class=\"words\">\n"
                  "<thead><tr><th>Adapter</th><th>Why</th><th>Hosts</th></tr></thead>\n<tbody>\n",
                  ht_spell_count(sets.adapters, "adapter", "adapters").text);
    for (size_t i = 0; i < ht_min(sets.count, MAX_UNTESTED_SETS); i++) {
        ht_markup(out, "<tr><td>%s</td><td>%s</td><td>", sets.items[i].first->name, reason_of(sets.items[i].first));
        write_hosts(out, sets.items[i].hosts, sets.items[i].count);
        fputs("</td></tr>\n", out);
    }
    if (sets.count > MAX_UNTESTED_SETS)
        ht_markup(out, "<tr><td colspan=\"3\">and %s more, which the result file lists</td></tr>\n",
                  ht_spell_number((double)adapters_from(&sets, MAX_UNTESTED_SETS), 1).text);
    fputs(sets.count > 0 ? "</tbody></table></div>\n" : "", out);
    free_sets(&sets);
}
