/* Puts the sections together as one HTML document. */
#ifndef HT_ANALYSIS_REPORT_DOCUMENT_H
#define HT_ANALYSIS_REPORT_DOCUMENT_H

#include "analysis/report/page.h"

/* `page` comes with its inputs, and leaves with its pictures if it keeps them. The caller frees the text. */
char *ht_document_of(ht_page *page);

#endif
