/* The answer of a comparison, as one line. */
#ifndef HT_COMPARE_SUMMARY_H
#define HT_COMPARE_SUMMARY_H

#include "compare/comparison.h"

/* The caller frees it. */
char *ht_summarise(const ht_comparison *comparison);

#endif
