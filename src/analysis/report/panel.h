/* Charts of the same lines, side by side, with one legend and with their figures as tables. */
#ifndef HT_ANALYSIS_REPORT_PANEL_H
#define HT_ANALYSIS_REPORT_PANEL_H

#include "analysis/report/chart.h"
#include "analysis/report/page.h"

/* Frees the charts. */
void ht_panel_write(ht_page *page, ht_chart *charts, size_t count);

#endif
