/* The tests on pairs of ranks. Each sweeps the sizes with one pattern of kernel. */
#include "worker/measure/benchmark.h"

const ht_benchmark HT_BENCHMARK_LATENCY = {
    .name = "latency",
    .summary = "half a round trip of sends; a one-sided operation, to completion",
    .two_sided = HT_PATTERN_ROUND_TRIP,
    .one_sided = HT_PATTERN_SINGLE,
    .takes_threads = true,
    .takes_layout = true,
};

#define PATTERN(pattern) .two_sided = HT_PATTERN_##pattern, .one_sided = HT_PATTERN_##pattern, .takes_layout = true

const ht_benchmark HT_BENCHMARK_PINGPONG = {"pingpong", "data arrives and the peer knows it, there and back",
                                            PATTERN(ROUND_TRIP)};
const ht_benchmark HT_BENCHMARK_EXCHANGE = {"exchange", "both ranks send and receive at once", PATTERN(EXCHANGE)};
const ht_benchmark HT_BENCHMARK_BANDWIDTH = {"bandwidth", "a window of transfers one way", PATTERN(STREAM),
                                             .takes_threads = true, .shows_link_share = true};
const ht_benchmark HT_BENCHMARK_BIBANDWIDTH = {"bibandwidth", "a window of transfers each way", PATTERN(BISTREAM),
                                               .shows_link_share = true};
const ht_benchmark HT_BENCHMARK_RATE = {"rate",
                                        "bandwidth on all pairs at once, added up",
                                        PATTERN(STREAM),
                                        .takes_threads = true,
                                        .sums_pairs = true,
                                        .shows_link_share = true};
