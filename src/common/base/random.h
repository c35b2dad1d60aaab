/* Seeded pseudo-random numbers that are the same on every machine (SplitMix64). */
#ifndef HT_COMMON_BASE_RANDOM_H
#define HT_COMMON_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#define HT_GOLDEN UINT64_C(0x9e3779b97f4a7c15) /* 2^64 divided by the golden ratio */

static inline uint64_t ht_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

static inline uint64_t ht_random_next(uint64_t *state)
{
    *state += HT_GOLDEN;
    return ht_mix(*state);
}

/* Fisher and Yates's shuffle. */
static inline void ht_shuffle(size_t *items, size_t count, uint64_t *state)
{
    for (; count > 1; count--) {
        const size_t drawn = ht_random_next(state) % count, held = items[drawn];
        items[drawn] = items[count - 1];
        items[count - 1] = held;
    }
}

/* Folds one more value into a hash. */
static inline uint64_t ht_hash(uint64_t hash, uint64_t value)
{
    return ht_mix(hash + HT_GOLDEN * (value + 1));
}

static inline uint64_t ht_hash_text(uint64_t hash, const char *text)
{
    do
        hash = ht_hash(hash, (unsigned char)*text);
    while (*text++);
    return hash;
}

#endif
