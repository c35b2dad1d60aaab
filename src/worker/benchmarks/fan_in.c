/* The test `fan-in`: all other ranks stream to one at once, which shows what its link and its library can take. */
#include "worker/measure/benchmark.h"

typedef struct {
    uint64_t target;
} options;

static const ht_flag OPTIONS[] = {
    {"--target", "RANK", "The rank that all others stream to", ht_flag_number, offsetof(options, target),
     HT_RANGE(HT_UNIT_COUNT, 0, INT32_MAX), .fallback = "0", .heading = "Fan-in (its sizes go up to 1M by default)"},
};

static ht_status resolve(ht_plan *plan, ht_error *error)
{
    (void)error;
    plan->pairs = (ht_pairs){HT_PAIRS_ALL_TO_ONE, .target = (int)((const options *)plan->options)->target};
    return HT_OK;
}

/* The target posts plain receives, or makes no calls at all. */
static bool can_share_target(const ht_kernel *kernel)
{
    const bool is_passive = !kernel->target && !kernel->local_completion && !kernel->by_element;
    return kernel->pattern == HT_PATTERN_STREAM && HT_OPS[kernel->op].effect == HT_EFFECT_PUSH &&
           (is_passive || (HT_OPS[kernel->op].two_sided && !kernel->bind));
}

const ht_benchmark HT_BENCHMARK_FAN_IN = {
    .name = "fan-in",
    .summary = "all other ranks stream to one at once, added up",
    .two_sided = HT_PATTERN_STREAM,
    .one_sided = HT_PATTERN_STREAM,
    .accepts = can_share_target,
    .sums_pairs = true,
    .for_all_hosts = true,
    .options = {OPTIONS, HT_COUNT(OPTIONS)},
    .options_bytes = sizeof(options),
    .defaults = (char *const[]){"--sizes=1:1M", NULL},
    .refuses = (const char *const[]){"--pairs", "--buffers", "--stage", NULL},
    .resolve = resolve,
};
