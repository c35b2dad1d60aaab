/* A size in bytes as MPI's count and datatype. */
#include <limits.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/plan/collective.h"
#include "engines/mpi/runtime.h"

static const char *refuse_collective(const ht_plan *plan, uint64_t bytes)
{
    const ht_collective_info *collective = ht_plan_collective(plan);
    const uint64_t element = ht_plan_element_bytes(plan);
    const uint64_t unit = collective == &HT_COLLECTIVES[HT_COLLECTIVE_ALLTOALLW] ? 1 : element;
    if (collective->shape.displaced &&
        ht_mul(ht_spacing_extent(&plan->spacing, bytes) / unit, (uint64_t)ht_collective_blocks(plan) - 1) > INT_MAX)
        return "its last block would lie past a displacement of 2^31 - 1";
    if ((collective->shape.reduces || collective->shape.displaced) && bytes / element > INT_MAX)
        return "this collective is measured up to 2^31 - 1 elements";
    return NULL;
}

const char *ht_mpi_refuses(const ht_plan *plan, uint64_t bytes)
{
    if (plan->spacing.block_bytes && bytes > INT_MAX)
        return "a message with gaps is measured up to 2^31 - 1 bytes";
    if (plan->partitions && bytes / ht_plan_element_bytes(plan) > INT_MAX)
        return "a partitioned message is measured up to 2^31 - 1 elements";
    if (MPI_VERSION < 4 && plan->granularity != HT_GRANULARITY_ELEMENT && bytes / ht_plan_element_bytes(plan) > INT_MAX)
        return "over 2^31 - 1 elements needs the large counts of MPI 4, which this library lacks";
    return ht_plan_collective(plan) ? refuse_collective(plan, bytes) : NULL;
}

/* An atomic's sums wrap, so its integers are unsigned. */
static MPI_Datatype type_of(const ht_plan *plan)
{
    const MPI_Datatype plain[] = {
        [HT_TYPE_NONE] = MPI_BYTE,        [HT_TYPE_BYTE] = MPI_BYTE,    [HT_TYPE_CHAR] = MPI_CHAR,
        [HT_TYPE_INT8] = MPI_SIGNED_CHAR, [HT_TYPE_INT] = MPI_INT,      [HT_TYPE_LONG] = MPI_INT64_T,
        [HT_TYPE_FLOAT] = MPI_FLOAT,      [HT_TYPE_DOUBLE] = MPI_DOUBLE};
    if (!ht_op_is_atomic(plan->op))
        return plain[plan->type];
    return plan->type == HT_TYPE_INT8 ? MPI_UNSIGNED_CHAR : plan->type == HT_TYPE_INT ? MPI_UNSIGNED : MPI_UINT64_T;
}

void ht_mpi_message_free(ht_mpi_message *message)
{
    if (message->derived)
        MPI_Type_free(&message->type);
    message->derived = false;
}

static MPI_Datatype indexed_block(const ht_spacing *spacing, MPI_Datatype element)
{
    int *lengths = ht_new(spacing->span_count, sizeof *lengths), *places = ht_new(spacing->span_count, sizeof *places);
    for (size_t i = 0; i < spacing->span_count; i++) {
        lengths[i] = (int)spacing->spans[i].length;
        places[i] = (int)spacing->spans[i].at;
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_indexed((int)spacing->span_count, lengths, places, element, &type);
    free(lengths);
    free(places);
    return type;
}

/*
 * One element, or one for each partition. Its extent has the last gap too, so that a collective's blocks follow each
 * other.
 */
static void describe_blocks(ht_mpi_message *message, const ht_job *job)
{
    const ht_spacing *spacing = &job->plan->spacing;
    const uint64_t count = ht_max(job->plan->partitions, 1), element = ht_plan_element_bytes(job->plan);
    const int blocks = (int)(job->payload_bytes / count / spacing->block_bytes),
              length = (int)(spacing->block_bytes / element), stride = (int)(spacing->stride_bytes / element);
    MPI_Datatype all = MPI_DATATYPE_NULL;
    if (spacing->spans) {
        MPI_Datatype block = indexed_block(spacing, message->type);
        MPI_Type_create_hvector(blocks, 1, (MPI_Aint)spacing->stride_bytes, block, &all);
        MPI_Type_free(&block);
    } else if (stride == 1) {
        MPI_Type_contiguous(blocks, message->type, &all);
    } else {
        MPI_Type_vector(blocks, length, stride, message->type, &all);
    }
    MPI_Type_create_resized(all, 0, (MPI_Aint)(job->extent_bytes / count), &message->type);
    MPI_Type_free(&all);
    MPI_Type_commit(&message->type);
    message->count = (int)count;
    message->derived = true;
}

void ht_mpi_message_set(ht_mpi_message *message, const ht_job *job)
{
    ht_mpi_message_free(message);
    const MPI_Op reductions[] = {[HT_REDUCE_NONE] = MPI_OP_NULL,
                                 [HT_REDUCE_SUM] = MPI_SUM,
                                 [HT_REDUCE_PROD] = MPI_PROD,
                                 [HT_REDUCE_MIN] = MPI_MIN,
                                 [HT_REDUCE_MAX] = MPI_MAX};
    const uint64_t elements =
        job->kernel->by_element ? HT_ELEMENT_BYTES : job->payload_bytes / ht_plan_element_bytes(job->plan);
    message->type = type_of(job->plan);
    message->reduction = reductions[job->plan->reduction];
    message->count = elements > INT_MAX ? 1 : (int)elements;
    if (job->plan->spacing.block_bytes && !job->unpacked_at)
        describe_blocks(message, job);
#if MPI_VERSION >= 4
    if (elements > INT_MAX) {
        MPI_Type_contiguous_c((MPI_Count)elements, message->type, &message->type);
        MPI_Type_commit(&message->type);
        message->derived = true;
    }
#endif
}
