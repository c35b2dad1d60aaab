#include "common/plan/spacing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/base/random.h"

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
    const uint32_t block = (uint32_t)spacing->block_bytes, stride = (uint32_t)spacing->stride_bytes;
    uint64_t hash = 0; /* which tells apart lists of pieces that have the same totals */
    for (size_t i = 0; i < spacing->span_count; i++)
        hash = ht_hash(ht_hash(hash, spacing->spans[i].at), spacing->spans[i].length);
    if (spacing->spans)
        snprintf(label.text, sizeof label.text, "indexed:%" PRIu32 ":%" PRIu32 ":%08" PRIx32, block, stride,
                 (uint32_t)hash);
    else
        snprintf(label.text, sizeof label.text, "vector:%" PRIu32 ":%" PRIu32, block, stride);
    return label;
}

uint64_t ht_spacing_extent(const ht_spacing *spacing, uint64_t payload_bytes)
{
    return spacing->block_bytes ? ht_mul(payload_bytes / spacing->block_bytes, spacing->stride_bytes) : payload_bytes;
}

/* In bytes, the first piece that ends past `at`; or an empty one at the stride's end. */
static ht_span piece_after(const ht_spacing *spacing, uint64_t at)
{
    const ht_span only = {0, spacing->block_bytes}, *spans = spacing->spans ? spacing->ascending : &only;
    const size_t count = spacing->spans ? spacing->span_count : 1, unit = spacing->spans ? spacing->element_bytes : 1;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if ((spans[middle].at + spans[middle].length) * unit <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? (ht_span){spans[low].at * unit, spans[low].length * unit}
                       : (ht_span){spacing->stride_bytes, 0};
}

uint64_t ht_spacing_run(const ht_spacing *spacing, uint64_t offset, bool *is_payload)
{
    const uint64_t at = offset % spacing->stride_bytes;
    const ht_span piece = piece_after(spacing, at);
    *is_payload = piece.at <= at;
    if (spacing->block_bytes == spacing->stride_bytes)
        return UINT64_MAX;
    return (*is_payload ? piece.at + piece.length : piece.at) - at;
}
