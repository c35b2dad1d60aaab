#include "common/plan/spacing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

ht_status ht_spacing_parse(const char *text, ht_spacing *spacing, ht_error *error)
{
    *spacing = (ht_spacing){0};
    if (strcmp(text, "contiguous") == 0)
        return HT_OK;
    char *copy = ht_format("%s", text), *stride = copy;
    const char *kind = strsep(&stride, ":"), *block = strsep(&stride, ":");
    ht_status status = HT_OK;
    if (strcmp(kind, "vector") != 0 || !stride)
        status = ht_fail(error, HT_USAGE, "'%.60s' is neither contiguous nor vector:BLOCK:STRIDE", text);
    else if (ht_units_parse(block, HT_UNIT_BYTES, &spacing->block_bytes, error) ||
             ht_units_parse(stride, HT_UNIT_BYTES, &spacing->stride_bytes, error))
        status = HT_USAGE;
    else if (spacing->block_bytes == 0 || spacing->block_bytes > spacing->stride_bytes ||
             spacing->stride_bytes > HT_GIB)
        status = ht_fail(error, HT_USAGE,
                         "in vector:BLOCK:STRIDE, a block has from 1 byte to the stride, and that up to 1 GiB");
    free(copy);
    return status;
}

ht_label ht_spacing_label(const ht_spacing *spacing)
{
    ht_label label;
    snprintf(label.text, sizeof label.text, "%s:%" PRIu64 ":%" PRIu64, spacing->spans ? "indexed" : "vector",
             ht_min(spacing->block_bytes, HT_TIB), ht_min(spacing->stride_bytes, HT_TIB));
    return label;
}

uint64_t ht_spacing_extent(const ht_spacing *spacing, uint64_t payload_bytes)
{
    return spacing->block_bytes ? ht_mul(payload_bytes / spacing->block_bytes, spacing->stride_bytes) : payload_bytes;
}

uint64_t ht_spacing_run(const ht_spacing *spacing, uint64_t offset, bool *is_payload)
{
    const ht_span only = {0, spacing->block_bytes}, *span = spacing->spans ? spacing->spans : &only,
                  *end = span + (spacing->spans ? spacing->span_count : 1);
    const uint64_t at = offset % spacing->stride_bytes;
    while (span < end && span->at + span->bytes <= at)
        span++;
    *is_payload = span < end && span->at <= at;
    return (span == end ? spacing->stride_bytes : *is_payload ? span->at + span->bytes : span->at) - at;
}
