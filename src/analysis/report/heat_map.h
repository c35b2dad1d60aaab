/* Draws one metric of a link scan. This is the only drawing of it: heat_map.js moves the view, and adds only labels. */
#ifndef HT_ANALYSIS_REPORT_HEAT_MAP_H
#define HT_ANALYSIS_REPORT_HEAT_MAP_H

#include "analysis/report/matrix.h"

/* For a page, with the finer layers and the values that its script needs. */
void ht_heat_map_draw(FILE *out, const ht_matrix *matrix, ht_map_metric metric, const char *title);

/* The names, switches and limits of the endpoints, which the maps of one rail share. */
void ht_heat_map_write_endpoints(FILE *out, const ht_matrix *matrix);

/* As a file. The caller frees it. */
char *ht_heat_map_document(const ht_matrix *matrix, ht_map_metric metric, const char *title);

/* Explains the squares and the marks. The caller frees it. */
char *ht_heat_map_key(const ht_matrix *matrix);

#endif
