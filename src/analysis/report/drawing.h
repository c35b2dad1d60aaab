/* The axes, lines and bars of a chart. */
#ifndef HT_ANALYSIS_REPORT_DRAWING_H
#define HT_ANALYSIS_REPORT_DRAWING_H

#include "analysis/report/chart.h"

typedef struct {
    char *body; /* SVG elements */
    int height;
    char *columns; /* the x of each of the chart's sizes; NULL for bars, which have their values beside them */
} ht_drawing;

ht_drawing ht_drawing_of(const ht_chart *chart);
void ht_drawing_free(ht_drawing *drawing);

#endif
