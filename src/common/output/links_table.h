/* A link scan for people: the verdict, then a heat map or the slowest pairs. It holds a bounded number of points. */
#ifndef HT_COMMON_OUTPUT_LINKS_TABLE_H
#define HT_COMMON_OUTPUT_LINKS_TABLE_H

#include <stdio.h>

#include "common/records/records.h"

typedef struct ht_links_table ht_links_table;

/* Prints the heading. */
ht_links_table *ht_links_table_open(FILE *out, const ht_test_record *test);

/* Takes the points, findings and end that follow the test. */
void ht_links_table_add(ht_links_table *table, const ht_record *record);

/* Prints the rest, and frees the table. A scan that is not complete gets no clean bill. */
void ht_links_table_close(ht_links_table *table, FILE *out, bool complete);

#endif
