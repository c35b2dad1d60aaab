/* The parts of a report. Each writes sections to the page, or nothing where the results hold nothing for it. */
#ifndef HT_ANALYSIS_REPORT_SECTIONS_H
#define HT_ANALYSIS_REPORT_SECTIONS_H

#include "analysis/report/findings.h"

/* It may add to the findings, which are written last and placed first. */
typedef void ht_section(ht_page *page, ht_findings *findings);

ht_section ht_section_comparison, ht_section_survey, ht_section_links, ht_section_curves, ht_section_tails,
    ht_section_set_up;

#endif
