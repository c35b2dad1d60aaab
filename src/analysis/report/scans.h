/* The link scans of some results. `halftrip run links` writes a launch for each rail, and those are one scan. */
#ifndef HT_ANALYSIS_REPORT_SCANS_H
#define HT_ANALYSIS_REPORT_SCANS_H

#include "analysis/pool/results.h"

typedef struct {
    const char *name; /* NULL where the library chose the adapter */
    const ht_saved_launch *launch;
    const ht_table *table;
    /* Its own, and those about a whole host, which stand only in the first rail's launch. */
    const ht_note_record **findings;
    size_t finding_count;
    json_t *adapters; /* by host, the index of its record on this rail */
} ht_page_rail;

typedef struct {
    ht_page_rail *rails;
    size_t count;
} ht_page_scan;

typedef struct {
    ht_page_scan *items;
    size_t count;
} ht_page_scans;

/* In the order of their launches, without copies. They point into the results. */
ht_page_scans ht_page_scans_of(const ht_results *results);
void ht_page_scans_free(ht_page_scans *scans);

/* Whether a finding of this rail's launch is about all of a host's adapters. */
bool ht_page_scan_shares(const ht_page_scan *scan, const ht_page_rail *rail, const ht_note_record *finding);

/* The host's adapter on this rail, tested or not; or NULL. */
const ht_adapter_record *ht_page_rail_adapter(const ht_page_rail *rail, const char *host);

/* Only a whole launch that measured something, and that says so, has passed. */
bool ht_page_rail_passed(const ht_page_rail *rail);

#endif
