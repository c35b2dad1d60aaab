/* The operands of reductions, against a plain loop over the ranks in the element's own type. */
#include "common/base/arith.h"
#include "support/unit.h"
#include "worker/buffers/operands.h"

enum { ELEMENTS = 9, NO_RANK = -1 };

static const ht_type TYPES[] = {HT_TYPE_INT8, HT_TYPE_INT, HT_TYPE_LONG, HT_TYPE_FLOAT, HT_TYPE_DOUBLE};

typedef union {
    int8_t int8[ELEMENTS];
    int32_t int32[ELEMENTS];
    int64_t int64[ELEMENTS];
    float single[ELEMENTS];
    double twice[ELEMENTS];
    unsigned char bytes[ELEMENTS * 8];
} vector;

/* Some libraries' sums of bytes saturate, so no step may leave the type, or round. */
#define COMBINE(member, type)                                                                           \
    for (int i = 0; i < ELEMENTS; i++) {                                                                \
        const type a = total->member[i], b = part->member[i];                                           \
        const double wide = reduction == HT_REDUCE_SUM ? (double)a + (double)b : (double)a * (double)b; \
        if (reduction == HT_REDUCE_MIN || reduction == HT_REDUCE_MAX) {                                 \
            total->member[i] = (a < b) == (reduction == HT_REDUCE_MIN) ? a : b;                         \
        } else {                                                                                        \
            total->member[i] = (type)(reduction == HT_REDUCE_SUM ? a + b : a * b);                      \
            exact &= (double)total->member[i] == wide;                                                  \
        }                                                                                               \
    }

static bool exact;

#define COMBINER(member, type)                                                           \
    static void combine_##member(ht_reduce reduction, vector *total, const vector *part) \
    {                                                                                    \
        COMBINE(member, type)                                                            \
    }
COMBINER(int8, int8_t)
COMBINER(int32, int32_t)
COMBINER(int64, int64_t)
COMBINER(single, float)
COMBINER(twice, double)

static void (*const COMBINERS[])(ht_reduce, vector *, const vector *) = {[HT_TYPE_INT8] = combine_int8,
                                                                         [HT_TYPE_INT] = combine_int32,
                                                                         [HT_TYPE_LONG] = combine_int64,
                                                                         [HT_TYPE_FLOAT] = combine_single,
                                                                         [HT_TYPE_DOUBLE] = combine_twice};

static vector vector_of(const ht_operands *operands, int rank, uint64_t first)
{
    vector part = {.bytes = {0}};
    ht_operands_write(operands, rank, first, ELEMENTS, &part);
    return part;
}

/* Goes round the ranks from `start`. The rank `odd_one` counts `times` times, and the others once. */
static vector reduce(const ht_operands *operands, uint64_t first, int start, int odd_one, int times)
{
    vector total = {.bytes = {0}};
    bool empty = true;
    exact = true;
    for (int step = 0; step < operands->ranks; step++) {
        const int rank = (start + step) % operands->ranks;
        const vector part = vector_of(operands, rank, first);
        for (int left = rank == odd_one ? times : 1; left > 0; left--, empty = false) {
            if (empty)
                total = part;
            else
                COMBINERS[operands->type](operands->reduction, &total, &part);
        }
    }
    return total;
}

static size_t wrong_elements(const ht_operands *operands, int odd_one, int times)
{
    const vector actual = reduce(operands, 0, 0, odd_one, times), expected = vector_of(operands, HT_THE_RESULT, 0);
    const size_t bytes = HT_TYPES[operands->type].bytes;
    size_t wrong = 0;
    for (size_t at = 0; at < ELEMENTS * bytes; at += bytes)
        wrong += memcmp(actual.bytes + at, expected.bytes + at, bytes) != 0;
    return wrong;
}

TEST(every_reduction_is_exact_in_every_type_up_to_100000_ranks)
{
    static const int RANKS[] = {1, 2, 3, 5, 7, 8, 9, 64, 127, 2047, 2048, 2049, 99999, 100000};
    for (size_t i = 0; i < HT_COUNT(RANKS) * HT_COUNT(TYPES); i++) {
        for (ht_reduce reduction = HT_REDUCE_SUM; reduction <= HT_REDUCE_MAX; reduction++) {
            const int ranks = RANKS[i / HT_COUNT(TYPES)];
            const ht_operands operands = {TYPES[i % HT_COUNT(TYPES)], reduction, ranks, random_word()};
            const uint64_t first = random_magnitude(31);
            const vector actual = reduce(&operands, first, (int)random_below((uint64_t)ranks), NO_RANK, 1);
            const vector expected = vector_of(&operands, HT_THE_RESULT, first);
            assert_true(exact);
            assert_memory_equal(actual.bytes, expected.bytes, sizeof actual.bytes);
        }
    }
}

TEST(a_missing_or_doubled_rank_shows_in_every_element_of_a_sum_or_a_product)
{
    for (int trial = 0; trial < 300; trial++) {
        const ht_type type = TYPES[random_below(HT_COUNT(TYPES))];
        const ht_reduce reduction = random_below(2) ? HT_REDUCE_SUM : HT_REDUCE_PROD;
        const uint64_t ranks = 2 + random_below(type == HT_TYPE_INT8 && reduction == HT_REDUCE_SUM ? 7 : 5000);
        const ht_operands operands = {type, reduction, (int)ranks, random_word()};
        assert_int_equal(wrong_elements(&operands, (int)random_below(ranks), trial % 2 ? 0 : 2), ELEMENTS);
    }
}

TEST(any_missing_rank_shows_in_a_vector_with_an_element_for_each_rank)
{
    for (size_t type = 0; type < HT_COUNT(TYPES); type++) {
        for (ht_reduce reduction = HT_REDUCE_SUM; reduction <= HT_REDUCE_MAX; reduction++) {
            const ht_operands operands = {TYPES[type], reduction, ELEMENTS, random_word()};
            for (int rank = 0; rank < ELEMENTS; rank++)
                assert_true(wrong_elements(&operands, rank, 0) > 0);
        }
    }
}

TEST(a_vector_is_the_same_whether_it_is_written_whole_or_from_the_middle)
{
    const ht_operands operands = {HT_TYPE_INT, HT_REDUCE_SUM, 7, random_word()};
    for (int rank = HT_THE_RESULT; rank < operands.ranks; rank++) {
        const vector whole = vector_of(&operands, rank, 1020), rest = vector_of(&operands, rank, 1025);
        assert_memory_equal(&whole.int32[5], rest.int32, 4 * sizeof(int32_t));
    }
}
