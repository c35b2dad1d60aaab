/*
 * Times memcpy, and halftrip's filling and checking of a buffer, in turns.
 *
 *     payload-speed ROUNDS BYTES OFFSET
 *
 * The buffers start OFFSET bytes past a page boundary. It prints the median bytes per nanosecond of each.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/base/clock.h"
#include "common/stats/stats.h"
#include "worker/buffers/payload.h"

enum { PAGE = 4096, BATCH_BYTES = 8 << 20 };
typedef enum { COPY, FILL, CHECK, TASKS } task;

static void carry_out(task which, char *buffer, const char *source, size_t bytes, ht_payload payload)
{
    if (which == COPY)
        memcpy(buffer, source, bytes);
    else if (which == FILL)
        ht_payload_write(buffer, bytes, payload);
    else if (ht_payload_compare(buffer, bytes, payload) != bytes)
        abort(); /* a check that ends early would look quick */
    __asm__ volatile("" : : "r"(buffer) : "memory");
}

int main(int argc, char **argv)
{
    const size_t rounds = argc == 4 ? strtoul(argv[1], NULL, 10) : 0, bytes = rounds ? strtoul(argv[2], NULL, 10) : 0;
    if (!bytes) {
        fputs("Usage: payload-speed ROUNDS BYTES OFFSET\n", stderr);
        return 2;
    }
    const size_t offset = strtoul(argv[3], NULL, 10) % PAGE, side = ht_divide_up(bytes + offset, PAGE) * PAGE;
    const uint64_t repeats = ht_divide_up(BATCH_BYTES, bytes);
    char *const memory = ht_must(aligned_alloc(PAGE, 2 * side)), *const source = memory + offset;
    const ht_payload payload = ht_payload_of(1, 0, 0, 0);
    ht_payload_write(source, bytes, payload);

    double *speeds = ht_new(TASKS * rounds, sizeof *speeds);
    for (size_t round = 0; round < rounds; round++) {
        for (task which = COPY; which < TASKS; which++) {
            carry_out(which, source + side, source, bytes, payload); /* so that none inherits another's caches */
            const uint64_t start = HT_MONOTONIC_CLOCK.now_ns();
            for (uint64_t i = 0; i < repeats; i++)
                carry_out(which, source + side, source, bytes, payload);
            speeds[which * rounds + round] = (double)(repeats * bytes) / (double)(HT_MONOTONIC_CLOCK.now_ns() - start);
        }
    }
    for (task which = COPY; which < TASKS; which++)
        printf("%.4f\n", ht_stats_estimate(speeds + which * rounds, rounds).median);
    free(speeds);
    free(memory);
    return 0;
}
