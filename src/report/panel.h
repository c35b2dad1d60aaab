/* Charts of the same lines, side by side, with one legend and with their figures as tables. */
#ifndef HT_REPORT_PANEL_H
#define HT_REPORT_PANEL_H

#include "report/chart.h"
#include "report/page.h"

/* Frees the charts. */
void ht_panel_write(ht_page *page, ht_chart *charts, size_t count);

#endif
