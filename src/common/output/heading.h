/* The lines above a table, which say what was measured, where and how. */
#ifndef HT_COMMON_OUTPUT_HEADING_H
#define HT_COMMON_OUTPUT_HEADING_H

#include <stdio.h>

#include "common/records/records.h"

void ht_print_heading(FILE *out, const ht_test_record *test);

/* Whether the test keeps a window of transfers in flight. */
bool ht_test_is_windowed(const ht_test_record *test);

#endif
