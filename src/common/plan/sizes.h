/* The message sizes of a sweep. */
#ifndef HT_COMMON_PLAN_SIZES_H
#define HT_COMMON_PLAN_SIZES_H

#include <stddef.h>

#include "common/base/arith.h"
#include "common/base/status.h"

enum { HT_MAX_SIZES = 10000 };
#define HT_MAX_SIZE HT_TIB

/* In the order given, each once. */
typedef struct {
    size_t count;
    uint64_t bytes[HT_MAX_SIZES];
} ht_sizes;

/* Reads a comma-separated list of SIZE, MIN:MAX (doubling), MIN:MAX:+STEP, MIN:MAX:xFACTOR and MIN:MAX:logPOINTS. */
ht_status ht_sizes_parse(const char *text, ht_sizes *sizes, ht_error *error);

/* Replaces the sizes with those from `min` to `max`, which grow by `step`, or double where that is 0. */
ht_status ht_sizes_ladder(ht_sizes *sizes, uint64_t min, uint64_t max, uint64_t step, ht_error *error);

#endif
