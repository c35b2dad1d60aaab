#include "worker/buffers/operands.h"

#include <string.h>

#include "common/base/arith.h"
#include "common/base/random.h"

/* Sums stay within 127 in one byte, and within 2^24, up to which a float is exact. The bases are powers of two. */
enum { NARROW_RUN = 8, NARROW_BASES = 8, WIDE_RUN = 2048, WIDE_BASES = 1024, MAX_WIDE_ONES = 1 << 23 };

typedef struct {
    ht_reduce reduction;
    int64_t ranks, run;
    int64_t rest; /* what each rank outside the run adds to a sum: 1, where that fits */
} recipe;

/* Of the rank that is `place` ranks into the run. A factor of -1 cannot overflow, and still shows if it is missed. */
static int64_t operand(const recipe *of, int64_t base, int64_t place)
{
    const int64_t run = of->run;
    const bool in_run = place < run;
    switch (of->reduction) {
    case HT_REDUCE_SUM:
        return in_run ? base + place : of->rest;
    case HT_REDUCE_MIN:
        return base + (in_run ? place : run);
    case HT_REDUCE_MAX:
        return base + (in_run ? run - place : 0);
    default:
        return place == 0 ? base + 1 : place == 1 ? 3 : -1;
    }
}

static int64_t result(const recipe *of, int64_t base)
{
    if (of->reduction == HT_REDUCE_SUM)
        return of->run * base + of->run * (of->run - 1) / 2 + (of->ranks - of->run) * of->rest;
    if (of->reduction == HT_REDUCE_PROD && of->ranks > 1)
        return (base + 1) * (of->ranks % 2 ? -3 : 3);
    return operand(of, base, 0);
}

static void store(ht_type type, int64_t value, void *at)
{
    if (type == HT_TYPE_INT8)
        *(signed char *)at = (signed char)value;
    else if (type == HT_TYPE_INT)
        memcpy(at, &(int32_t){(int32_t)value}, sizeof(int32_t));
    else if (type == HT_TYPE_FLOAT)
        memcpy(at, &(float){(float)value}, sizeof(float));
    else if (type == HT_TYPE_DOUBLE)
        memcpy(at, &(double){(double)value}, sizeof(double));
    else
        memcpy(at, &value, sizeof value);
}

void ht_operands_write(const ht_operands *operands, int rank, uint64_t first, size_t count, void *memory)
{
    const size_t bytes = HT_TYPES[operands->type].bytes;
    const uint64_t ranks = (uint64_t)operands->ranks, bases = bytes == 1 ? NARROW_BASES : WIDE_BASES;
    const recipe of = {operands->reduction, operands->ranks, (int64_t)ht_min(ranks, bytes == 1 ? NARROW_RUN : WIDE_RUN),
                       bytes > 1 && ranks <= MAX_WIDE_ONES};

    uint64_t place = ((rank == HT_THE_RESULT ? 0 : (uint64_t)rank) + (operands->key >> 32) + first) % ranks;
    for (size_t i = 0; i < count; i++) {
        /* The higher bits of the index count too, so that data which is shifted by a power of two shows. */
        const uint64_t index = first + i;
        const int64_t base =
            1 + (int64_t)((operands->key + 5 * index + (index >> 3) + (index >> 10) + (index >> 17)) & (bases - 1));
        store(operands->type, rank == HT_THE_RESULT ? result(&of, base) : operand(&of, base, (int64_t)place),
              (char *)memory + i * bytes);
        place = place + 1 == ranks ? 0 : place + 1;
    }
}

void ht_operands_write_sparse(const ht_operands *operands, int rank, uint64_t total, uint64_t first, size_t count,
                              void *memory)
{
    const size_t bytes = HT_TYPES[operands->type].bytes;
    const int64_t above_all = bytes == 1 ? INT8_MAX : INT16_MAX;
    const int64_t neutral = operands->reduction == HT_REDUCE_MIN ? above_all : operands->reduction == HT_REDUCE_PROD;
    for (size_t i = 0; i < count; i++)
        store(operands->type, neutral, (char *)memory + i * bytes);

    const uint64_t turn = operands->key + (uint64_t)rank, place = turn % 2 ? ht_mix(turn) % total : total - 1;
    if (place >= first && place < first + count)
        ht_operands_write(operands, rank, 0, 1, (char *)memory + (place - first) * bytes);
}
