/* Finds other tools' tables in a log, by their content. Jobs whose lines have different labels are kept apart. */
#ifndef HT_ANALYSIS_IMPORT_LOG_H
#define HT_ANALYSIS_IMPORT_LOG_H

#include "analysis/text/decode.h"
#include "analysis/text/lines.h"

/* In the launches that are open at one time. A line of a heading may count as a row. */
enum { HT_LOG_MAX_ROWS = 1000000, HT_LOG_MAX_LABELS = 100000 };

/* Reads from the present line on. */
ht_status ht_log_read(ht_lines *lines, ht_visitor *visit, void *context, ht_error *error);

#endif
