/* What a reader must know first, with repeats merged and the gravest on top. */
#ifndef HT_ANALYSIS_REPORT_FINDINGS_H
#define HT_ANALYSIS_REPORT_FINDINGS_H

#include "analysis/report/page.h"

typedef enum {
    HT_GRAVITY_CORRUPT,
    HT_GRAVITY_FAULT,
    HT_GRAVITY_INCOMPLETE,
    HT_GRAVITY_REGRESSION,
    HT_GRAVITY_WARNING,
    HT_GRAVITY_NOTE
} ht_gravity;

typedef struct ht_findings ht_findings;

/* Starts with what the page's launches record. */
ht_findings *ht_findings_open(const ht_page *page);

/* Takes `message`, whose lines after the first are advice. */
void ht_findings_add(ht_findings *findings, ht_gravity gravity, const char *code, char *message);

/* Writes the verdict and the list, and frees the findings. */
void ht_findings_close(ht_findings *findings, ht_page *page);

#endif
