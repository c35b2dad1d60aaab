/* The lines under a scan's verdict that say which adapters it tested, and which not. */
#ifndef HT_COMMON_OUTPUT_ADAPTER_LINES_H
#define HT_COMMON_OUTPUT_ADAPTER_LINES_H

#include <stdio.h>

#include "common/records/records.h"

/* A line for each name and outcome among these ht_adapter_records. */
void ht_print_adapters(FILE *out, const ht_list *adapters);

#endif
