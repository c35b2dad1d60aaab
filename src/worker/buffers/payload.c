#include "worker/buffers/payload.h"

#include <string.h>

#include "common/base/random.h"

/* Two words: the vector that every 64-bit processor has. A block is four, which hides the additions' latency. */
typedef uint64_t lanes __attribute__((vector_size(16)));
enum { WORD = 8, VECTOR = sizeof(lanes), BLOCK = 4 * VECTOR, STRETCH = 64 * BLOCK };

ht_payload ht_payload_of(uint64_t seed, int sender, uint64_t slot, uint64_t epoch)
{
    const uint64_t hash = ht_hash(ht_hash(ht_hash(ht_mix(seed), (uint64_t)sender), slot), epoch);
    const uint64_t low_byte = (seed + (uint64_t)sender * 101 + slot + epoch * 67) & 0xff;
    return (ht_payload){hash << 8 | low_byte, HT_GOLDEN};
}

ht_payload ht_payload_inverse(ht_payload payload)
{
    return (ht_payload){~payload.first, 0 - payload.step};
}

ht_payload ht_payload_sum(ht_payload a, ht_payload b)
{
    return (ht_payload){a.first + b.first, a.step + b.step};
}

static uint64_t word_at(ht_payload payload, size_t offset)
{
    return payload.first + offset / WORD * payload.step;
}

unsigned char ht_payload_byte(ht_payload payload, size_t offset)
{
    const uint64_t word = word_at(payload, offset);
    return ((const unsigned char *)&word)[offset % WORD];
}

/* The words of one block, and what moves them on to the next. */
typedef struct {
    lanes a, b, c, d, step;
} block;

static inline block first_block(ht_payload payload)
{
    const lanes a = {payload.first, payload.first + payload.step}, step = {2 * payload.step, 2 * payload.step};
    return (block){a, a + step, a + 2 * step, a + 3 * step, 4 * step};
}

static inline void advance(block *next)
{
    next->a += next->step;
    next->b += next->step;
    next->c += next->step;
    next->d += next->step;
}

static inline lanes load(const unsigned char *at, size_t vector)
{
    lanes value;
    memcpy(&value, at + vector * VECTOR, VECTOR);
    return value;
}

static inline void store(unsigned char *at, size_t vector, lanes value)
{
    memcpy(at + vector * VECTOR, &value, VECTOR);
}

void ht_payload_write(void *memory, size_t bytes, ht_payload payload)
{
    unsigned char *const base = memory;
    size_t at = 0;
    for (block next = first_block(payload); bytes - at >= BLOCK; at += BLOCK, advance(&next)) {
        store(base + at, 0, next.a);
        store(base + at, 1, next.b);
        store(base + at, 2, next.c);
        store(base + at, 3, next.d);
    }
    for (; bytes - at >= WORD; at += WORD)
        memcpy(base + at, &(uint64_t){word_at(payload, at)}, WORD);
    for (; at < bytes; at++)
        base[at] = ht_payload_byte(payload, at);
}

/* All is right before the offset that it returns: that of the first stretch that differs, or of a last partial block.
 */
static size_t skip_equal_blocks(const unsigned char *base, size_t bytes, ht_payload payload)
{
    const size_t whole = bytes - bytes % BLOCK;
    block next = first_block(payload);
    for (size_t start = 0; start < whole; start += STRETCH) {
        const size_t end = whole - start < STRETCH ? whole : start + STRETCH;
        lanes differences = {0, 0};
        for (size_t at = start; at < end; at += BLOCK, advance(&next))
            differences |= ((load(base + at, 0) ^ next.a) | (load(base + at, 1) ^ next.b)) |
                           ((load(base + at, 2) ^ next.c) | (load(base + at, 3) ^ next.d));
        if (differences[0] | differences[1])
            return start;
    }
    return whole;
}

size_t ht_payload_compare(const void *memory, size_t bytes, ht_payload payload)
{
    const unsigned char *const base = memory;
    size_t at = skip_equal_blocks(base, bytes, payload);
    while (bytes - at >= WORD && memcmp(base + at, &(uint64_t){word_at(payload, at)}, WORD) == 0)
        at += WORD;
    while (at < bytes && base[at] == ht_payload_byte(payload, at))
        at++;
    return at;
}

void ht_payload_read(const void *memory, size_t bytes)
{
    const unsigned char *const base = memory;
    lanes sum = {0, 0};
    size_t at = 0;
    for (; bytes - at >= BLOCK; at += BLOCK)
        sum += (load(base + at, 0) + load(base + at, 1)) + (load(base + at, 2) + load(base + at, 3));
    uint64_t total = sum[0] + sum[1];
    for (; at < bytes; at++)
        total += base[at];
    __asm__ volatile("" : : "r"(total)); /* keeps the loads */
}
