/* Writes results as one HTML file that opens offline, and their charts as SVG files. */
#ifndef HT_ANALYSIS_REPORT_REPORT_H
#define HT_ANALYSIS_REPORT_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "common/files/file_kind.h"

typedef struct {
    const char *path;                       /* of the page; "-" is standard output */
    const char *svg_folder;                 /* or NULL */
    bool force;                             /* replace files that exist */
    uint64_t threshold_ppm;                 /* of a comparison; 0 is the default */
    const struct ht_comparison *comparison; /* of the two inputs, where the caller has made it; or NULL */
} ht_html_request;

/* `inputs` are result files, logs and folders, up to NULL. On success it prints nothing but the reader's warnings. */
ht_status ht_html_report(char *const *inputs, const ht_html_request *request, ht_error *error);

/* Fails where saving would, as far as can be told. No input is a report or a chart, so none is ever replaced. */
ht_status ht_file_check(const char *path, ht_file_kind kind, bool force, ht_error *error);
ht_status ht_file_save(const char *path, ht_file_kind kind, const char *text, bool force, ht_error *error);

#endif
