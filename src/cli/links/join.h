/* Reports the launches of one rail as one launch, whose verdict covers them all. */
#ifndef HT_CLI_LINKS_JOIN_H
#define HT_CLI_LINKS_JOIN_H

#include "cli/links/findings.h"
#include "common/output/reporter.h"

typedef struct {
    const ht_scan_job *job;
    const ht_rail_scan *scan;
    size_t index; /* among the scans that the findings are of */
    const ht_rail_findings *findings;
    const ht_rails *rails; /* the first scan lists the adapters of those that are unused */
} ht_joining;

typedef struct {
    ht_status status; /* HT_OK, HT_VERDICT or HT_NO_VERDICT */
    ht_error missing; /* with the last: why */
    ht_error doubt;   /* why the rail clears no listed host; or empty */
} ht_rail_verdict;

/* Reports all but the end, for which it leaves the summary in the reporter. */
ht_status ht_join_rail(const ht_joining *joining, ht_reporter *reporter, ht_rail_verdict *verdict, ht_error *error);

#endif
