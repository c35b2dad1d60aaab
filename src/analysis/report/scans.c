#include "analysis/report/scans.h"

#include <stdlib.h>

#include "analysis/report/lines.h"

/* Equal names are one pointer. */
static bool share_a_host(const ht_run_record *one, const ht_run_record *other)
{
    const char *const *hosts = one->hosts.items, *const *others = other->hosts.items;
    for (size_t i = 0; i < one->hosts.count; i++)
        for (size_t j = 0; j < other->hosts.count; j++)
            if (hosts[i] == others[j])
                return true;
    return one->hosts.count == 0 || other->hosts.count == 0;
}

/* Rails follow each other in one file, and the next scan starts where one of them comes again. */
static bool continues(const ht_page_scan *scan, const ht_page_rail *next)
{
    const ht_page_rail *last = &scan->rails[scan->count - 1];
    for (const ht_page_rail *rail = scan->rails; rail <= last; rail++)
        if (!rail->name || !next->name || rail->name == next->name)
            return false;
    return next->launch == last->launch + 1 && next->launch->path == last->launch->path &&
           next->launch->run->label == last->launch->run->label &&
           share_a_host(scan->rails->launch->run, next->launch->run);
}

/* A launch also lists adapters that are on none of the rails. Of those that fit equally, the rail's own is first. */
static int fit_of(const ht_page_rail *rail, const ht_adapter_record *adapter)
{
    return adapter->tested ? 2 : rail->name && adapter->name == rail->name;
}

static void index_adapters(ht_page_rail *rail)
{
    const ht_list *list = &rail->launch->end.scan.adapters;
    const ht_adapter_record *adapters = list->items;
    rail->adapters = ht_must(json_object());
    for (size_t i = 0; i < list->count; i++) {
        const ht_adapter_record *known = ht_page_rail_adapter(rail, adapters[i].host);
        if (!known || fit_of(rail, &adapters[i]) > fit_of(rail, known))
            json_object_set_new_nocheck(rail->adapters, adapters[i].host, ht_must(json_integer((json_int_t)i)));
    }
}

const ht_adapter_record *ht_page_rail_adapter(const ht_page_rail *rail, const char *host)
{
    const json_t *index = host ? json_object_get(rail->adapters, host) : NULL;
    const ht_adapter_record *adapters = rail->launch->end.scan.adapters.items;
    return index ? &adapters[json_integer_value(index)] : NULL;
}

bool ht_page_scan_shares(const ht_page_scan *scan, const ht_page_rail *rail, const ht_note_record *finding)
{
    if (scan->count == 1 || rail != scan->rails || !finding->host || finding->adapter)
        return false;
    /* A fault that all rails have leaves none of them with another verdict. */
    for (size_t i = 1; !ht_text_is(finding->code, "odd-host") && i < scan->count; i++)
        if (!ht_text_is(scan->rails[i].launch->end.scan.verdict, "fault"))
            return false;
    return true;
}

static void add_finding(ht_page_rail *rail, const ht_note_record *finding)
{
    rail->findings = ht_grow(rail->findings, rail->finding_count, sizeof(const ht_note_record *));
    rail->findings[rail->finding_count++] = finding;
}

static void gather_findings(ht_page_scan *scan)
{
    for (ht_page_rail *rail = scan->rails; rail < scan->rails + scan->count; rail++) {
        for (size_t i = 0; i < rail->launch->note_count; i++) {
            const ht_record *record = &rail->launch->notes[i];
            if (record->type != HT_RECORD_FINDING)
                continue;
            const size_t rails = ht_page_scan_shares(scan, rail, &record->as.note) ? scan->count : 1;
            for (size_t j = 0; j < rails; j++)
                add_finding(rail + j, &record->as.note);
        }
    }
}

static void add_rail(ht_page_scans *scans, ht_page_rail rail)
{
    index_adapters(&rail);
    if (scans->count == 0 || !continues(&scans->items[scans->count - 1], &rail)) {
        scans->items = ht_grow(scans->items, scans->count, sizeof *scans->items);
        scans->items[scans->count++] = (ht_page_scan){0};
    }
    ht_page_scan *scan = &scans->items[scans->count - 1];
    scan->rails = ht_grow(scan->rails, scan->count, sizeof *scan->rails);
    scan->rails[scan->count++] = rail;
}

ht_page_scans ht_page_scans_of(const ht_results *results)
{
    ht_page_scans scans = {0};
    for (size_t i = 0; i < results->count; i++) {
        const ht_saved_launch *launch = &results->launches[i];
        for (size_t j = 0; !launch->is_copy && j < launch->table_count; j++) {
            const ht_table *table = &launch->tables[j];
            if (ht_table_is_scan(table))
                add_rail(&scans, (ht_page_rail){.name = table->test->adapter, .launch = launch, .table = table});
        }
    }
    for (size_t i = 0; i < scans.count; i++)
        gather_findings(&scans.items[i]);
    return scans;
}

void ht_page_scans_free(ht_page_scans *scans)
{
    for (size_t i = 0; i < scans->count; i++) {
        for (size_t j = 0; j < scans->items[i].count; j++) {
            free(scans->items[i].rails[j].findings);
            json_decref(scans->items[i].rails[j].adapters);
        }
        free(scans->items[i].rails);
    }
    free(scans->items);
}

bool ht_page_rail_passed(const ht_page_rail *rail)
{
    return rail->launch->end.complete && rail->table->count > 0 &&
           ht_text_is(rail->launch->end.scan.verdict, "no-fault");
}
