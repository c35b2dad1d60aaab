/* What a link scan recorded about adapters: beside a finding, and in summary. */
#ifndef HT_ANALYSIS_REPORT_ADAPTERS_H
#define HT_ANALYSIS_REPORT_ADAPTERS_H

#include <stdio.h>

#include "analysis/report/scans.h"

/* The adapters that a finding of this rail is about, and their hosts' errors and odd settings. */
void ht_adapters_write_evidence(FILE *out, const ht_page_scan *scan, const ht_page_rail *rail,
                                const ht_note_record *finding);

/* The rail's tested adapters, those that are alike counted together. */
void ht_adapters_write_tested(FILE *out, const ht_page_rail *rail);

/* As "64 adapters at 100 Gb/sec; firmware 1.2 (60), 1.1 (4)", or empty. The caller frees it. */
char *ht_adapters_describe_tested(const ht_page_rail *rail);

size_t ht_adapters_count_tested(const ht_page_rail *rail);
size_t ht_adapters_count_untested(const ht_page_scan *scan);

/* A table of the adapters that no rail tested, by name and reason. */
void ht_adapters_write_untested(FILE *out, const ht_page_scan *scan);

#endif
