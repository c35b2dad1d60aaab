/* Arithmetic on 64-bit sizes that saturates, so that an overflow is larger than every limit. */
#ifndef HT_COMMON_BASE_ARITH_H
#define HT_COMMON_BASE_ARITH_H

#include <stdint.h>

#define HT_KIB ((uint64_t)1 << 10)
#define HT_MIB ((uint64_t)1 << 20)
#define HT_GIB ((uint64_t)1 << 30)
#define HT_TIB ((uint64_t)1 << 40)

#define HT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t ht_add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t ht_mul(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static inline uint64_t ht_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t ht_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t ht_clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return ht_min(ht_max(value, low), high);
}

static inline uint64_t ht_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t ht_round_up(uint64_t value, uint64_t multiple)
{
    return ht_mul(ht_divide_up(value, multiple), multiple);
}

/* Rounds down; NaN and negative values give 0. */
static inline uint64_t ht_to_count(double value)
{
    if (!(value > 0))
        return 0;
    return value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
}

#endif
