/* What the libFuzzer targets share. */
#ifndef HT_TESTS_FUZZ_H
#define HT_TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    printf("this does not hold: %s\n", what);
    fflush(stdout);
    abort();
}
#define REQUIRE(condition) require(condition, #condition)

#endif
