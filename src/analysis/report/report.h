/* Writes results as one HTML file that opens offline, and their charts as SVG files. */
#ifndef HT_ANALYSIS_REPORT_REPORT_H
#define HT_ANALYSIS_REPORT_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/status.h"

typedef struct {
    const char *path;       /* of the page; "-" is standard output */
    const char *svg_folder; /* or NULL */
    bool force;             /* replace files that exist */
    uint64_t threshold_ppm; /* of a comparison; 0 is the default */
} ht_html_request;

/* `inputs` are result files, logs and folders, up to NULL. On success it prints nothing but the reader's warnings. */
ht_status ht_html_report(char *const *inputs, const ht_html_request *request, ht_error *error);

#endif
