/* Finds the sizes at which one more byte makes the time jump. It touches neither a clock nor a runtime. */
#ifndef HT_WORKER_BENCHMARKS_SURVEY_JUMPS_H
#define HT_WORKER_BENCHMARKS_SURVEY_JUMPS_H

#include "common/records/records.h"

enum { HT_JUMP_SIZES = 4, HT_JUMP_ROUNDS = 5 };

/* Times each size once in every round, so that a change in the machine's speed falls on all of them. */
typedef void ht_jump_timer(void *context, const uint64_t bytes[HT_JUMP_SIZES],
                           double times_ns[HT_JUMP_SIZES][HT_JUMP_ROUNDS]);

/* Looks for the largest jump, up or down, from `low` to `high` bytes, in whole `unit`s. */
bool ht_jump_find(ht_jump_timer *timer, void *context, uint64_t low, uint64_t high, uint64_t unit, ht_jump *jump);

/* Whether there is one just past `bytes`; it times no size over `max_bytes`. */
bool ht_jump_confirm(ht_jump_timer *timer, void *context, uint64_t bytes, uint64_t max_bytes, uint64_t unit,
                     ht_jump *jump);

#endif
