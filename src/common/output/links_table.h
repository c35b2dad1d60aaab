/* A link scan for people: the verdict, then a heat map or the slowest pairs. It holds a bounded number of points. */
#ifndef HT_COMMON_OUTPUT_LINKS_TABLE_H
#define HT_COMMON_OUTPUT_LINKS_TABLE_H

#include <stdio.h>

#include "common/records/records.h"

typedef struct ht_links_table ht_links_table;

/*
 * Takes every record, and then NULL. `*table` starts as NULL, and is set while a scan's records come. A scan's heading
 * is printed at its start, after `before`, and the rest at its end. One that is not complete is not called healthy.
 */
void ht_links_table_follow(ht_links_table **table, FILE *out, const char *before, const ht_record *record);

#endif
