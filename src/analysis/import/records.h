/* A launch that was read from a log, as records. */
#ifndef HT_ANALYSIS_IMPORT_RECORDS_H
#define HT_ANALYSIS_IMPORT_RECORDS_H

#include "analysis/import/launch.h"
#include "analysis/text/decode.h"
#include "analysis/text/lines.h"

/* A record of a launch has one number of ranks, so tables that differ in it are handed on as launches of their own. */
ht_status ht_log_report(ht_log_launch *launch, const ht_lines *from, ht_visitor *visit, void *context, ht_error *error);

#endif
