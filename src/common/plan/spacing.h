/* How a message's payload lies in memory: in one piece, or in blocks with gaps between them. */
#ifndef HT_COMMON_PLAN_SPACING_H
#define HT_COMMON_PLAN_SPACING_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/units.h"

typedef struct {
    uint64_t at, length;
} ht_span;

/* Each `stride_bytes` of memory hold `block_bytes` of the payload. All is 0 for a contiguous message. */
typedef struct {
    uint64_t block_bytes, stride_bytes;
    /*
     * Where that is not one block at the start: its pieces, in elements of `element_bytes`. They do not overlap.
     * `spans` has them as they are sent, and `ascending` as they lie. No option sets them.
     */
    const ht_span *spans, *ascending;
    size_t span_count, element_bytes;
} ht_spacing;

/* Reads "contiguous" or "vector:BLOCK:STRIDE". */
ht_status ht_spacing_parse(const char *text, ht_spacing *spacing, ht_error *error);
ht_label ht_spacing_label(const ht_spacing *spacing);

/* The memory that a payload of whole blocks spans, with the gap after the last. It saturates. */
uint64_t ht_spacing_extent(const ht_spacing *spacing, uint64_t payload_bytes);

/* How many bytes from this offset on are all payload, or all gap; and which. */
uint64_t ht_spacing_run(const ht_spacing *spacing, uint64_t offset, bool *is_payload);

#endif
