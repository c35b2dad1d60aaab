/* Tests that took turns, such as a collective's algorithms, as one table for people: at each size, the fastest first.
 */
#ifndef HT_COMMON_OUTPUT_VARIANTS_TABLE_H
#define HT_COMMON_OUTPUT_VARIANTS_TABLE_H

#include <stdio.h>

#include "common/base/alloc.h"
#include "common/records/records.h"

/* It starts zeroed. */
typedef struct {
    char *test; /* of the open table, or NULL */
    ht_words names, reasons, findings;
    struct ht_variant_row *rows;
    size_t count;
    bool is_of_packings, is_pooled, has_printed;
} ht_variants_table;

/* Takes every record, and then NULL. Returns whether the record is this table's alone. Rows are printed at its end. */
bool ht_variants_table_follow(ht_variants_table *table, FILE *out, const ht_record *record);

#endif
