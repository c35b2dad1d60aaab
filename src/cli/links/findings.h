/* The findings of all rails: their launches' own, each once, and what the hosts' silence shows. */
#ifndef HT_CLI_LINKS_FINDINGS_H
#define HT_CLI_LINKS_FINDINGS_H

#include "cli/links/parts.h"

typedef struct {
    ht_note_record note;
    size_t rail;    /* in whose launch it stands */
    uint64_t rails; /* a bit for each that has it */
} ht_rail_finding;

typedef struct {
    ht_rail_finding *items;
    size_t count;
    ht_words texts; /* what they point to, where that is not in the scans */
} ht_rail_findings;

/* `scans` are the rails that get a launch in the results. */
ht_rail_findings ht_rail_findings_of(const ht_inventory *inventory, const ht_rail_scan *scans, size_t count);
void ht_rail_findings_free(ht_rail_findings *findings);

#endif
