/*
 * OSU's -D, and what a size sends. With a derived type or partitions, that can be less than the size which a row shows.
 * A plan's sizes are what is sent, as in halftrip's own tests.
 */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "worker/compat/osu.h"

/* OSU's, where vect has no numbers. */
enum { USUAL_STRIDE = 8, USUAL_BLOCK = 4 };

static ht_status read_vector(const char *numbers, ht_spacing *spacing, ht_error *error)
{
    char *copy = ht_format("%s", numbers), *block = copy;
    const char *stride = strsep(&block, ":");
    ht_status status = block
                           ? ht_read_number(stride, HT_UNIT_COUNT, 1, HT_OSU_MAX_STRIDE, &spacing->stride_bytes, error)
                           : ht_fail(error, HT_USAGE, "vect takes two numbers, as in vect:8:4");
    if (!status)
        status = ht_read_number(block, HT_UNIT_COUNT, 1, HT_OSU_MAX_STRIDE, &spacing->block_bytes, error);
    if (!status && spacing->block_bytes > spacing->stride_bytes)
        status = ht_fail(error, HT_USAGE,
                         "blocks that are longer than their stride overlap, and MPI cannot receive into such a type\n"
                         "  the stride comes first, as in vect:8:4");
    free(copy);
    return status;
}

/* As in OSU, four letters in either case name the kind, so that vector is vect. */
static ht_status read_kind(const char *text, ht_plan_list *list, ht_spacing *spacing, ht_error *error)
{
    const char *colon = strchr(text, ':');
    if (strncasecmp(text, "cont", 4) == 0) {
        *spacing = (ht_spacing){.block_bytes = 1, .stride_bytes = 1};
        return HT_OK;
    }
    if (strncasecmp(text, "vect", 4) == 0) {
        *spacing = (ht_spacing){.block_bytes = USUAL_BLOCK, .stride_bytes = USUAL_STRIDE};
        return colon ? read_vector(colon + 1, spacing, error) : HT_OK;
    }
    if (strncasecmp(text, "indx", 4) == 0 && colon && colon[1])
        return ht_osu_read_index(colon + 1, list, spacing, error);
    return ht_fail(error, HT_USAGE, "it takes cont, vect:STRIDE:BLOCK or indx:FILE, not '%.60s'", text);
}

ht_status ht_osu_read_derived(ht_plan_list *list, ht_osu_request *request, ht_error *error)
{
    if (request->validation)
        return ht_fail(error, HT_USAGE,
                       "-c does not go with -D, as in OSU\n  leave -c out: halftrip checks the data anyway");
    const ht_status status = read_kind(request->derived, list, &request->in_elements, error);
    if (status)
        ht_error_prefix(error, "-D: ");
    request->plan.packing = HT_PACKING_LIBRARY;
    return status;
}

uint64_t ht_osu_first_size(const ht_osu_request *request, const ht_plan *plan)
{
    uint64_t size = ht_max(request->min_bytes, 1);
    while (size < ht_plan_element_bytes(plan) * ht_max(plan->partitions, 1))
        size *= 2;
    return size;
}

uint64_t ht_osu_sent_bytes(const ht_plan *plan, uint64_t size)
{
    const ht_spacing *spacing = &plan->spacing;
    const uint64_t parts = ht_max(plan->partitions, 1), element = ht_plan_element_bytes(plan);
    if (!spacing->block_bytes)
        return plan->partitions ? size / parts / element * element * parts : size;
    return (spacing->spans ? 1 : size / parts / spacing->stride_bytes) * spacing->block_bytes * parts;
}

void ht_osu_keep_what_is_sent(const ht_osu_request *request, ht_plan *plan)
{
    plan->spacing = request->in_elements;
    plan->spacing.element_bytes = ht_plan_element_bytes(plan);
    plan->spacing.block_bytes *= plan->spacing.element_bytes;
    plan->spacing.stride_bytes *= plan->spacing.element_bytes;

    ht_sizes *sizes = &plan->sizes;
    size_t kept = 0;
    plan->classic.large_from = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        const uint64_t size = sizes->bytes[i], sent = ht_osu_sent_bytes(plan, size);
        const uint64_t large_from = request->program->kind->large_from;
        if (kept > 0 && sent == sizes->bytes[kept - 1])
            continue;
        if (large_from && size >= large_from && !plan->classic.large_from)
            plan->classic.large_from = ht_max(sent, 1);
        sizes->bytes[kept++] = sent;
    }
    sizes->count = kept;
}
