/* Writes the findings that findings.c has gathered: the verdict, what to do, and each kind's list. */
#ifndef HT_ANALYSIS_REPORT_FINDING_LIST_H
#define HT_ANALYSIS_REPORT_FINDING_LIST_H

#include "analysis/report/findings.h"

/* Where a launch lies among its input's scans. Both are NULL if it is no scan. */
typedef struct {
    const ht_page_scan *scan;
    const ht_page_rail *rail;
} ht_scan_place;

typedef struct {
    ht_severity severity;
    size_t group, order; /* a group is a code */
    char *code, *message;
    size_t times, source_count;
    size_t launches;            /* of a step: the launches that could have found it */
    ht_words sources;           /* the first few */
    bool varies;                /* repeats had other numbers in their messages */
    const ht_note_record *note; /* of the first, or NULL */
    ht_scan_place place;
    double rank, group_rank; /* lower is worse; the group's is that of its worst */
} ht_listed_finding;

/* It sorts the items. */
void ht_finding_list_write(FILE *out, ht_listed_finding *items, size_t count);

#endif
