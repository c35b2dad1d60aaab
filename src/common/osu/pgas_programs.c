/* OSU's OpenSHMEM, UPC and UPC++ programs. Each also has a row in cmake/classic-links.txt. */
#include "common/osu/programs.h"

/*
 * The original times a single window, on a microsecond clock, after a memset that empties the caches. Windows that
 * reused their memory would read several times faster.
 */
static const ht_osu_kind SHMEM_RATE = {
    .letters = "",
    .test = "rate",
    .columns = HT_OSU_SUMMED_RATE,
    .max_bytes = 4 * HT_MIB,
    .small = {500, 8, 1, 0},
    .large = {50, 8, 1, 0},
    .large_from = 8192,
    .slots = HT_SLOTS_ONE_ARRAY,
    .buffers = HT_BUFFERS_ROTATE,
    .all_pairs = true,
    .needs_alloc_word = true,
};

/* The original times all of its transfers as one window. */
static const ht_osu_kind UPCXX_COPY = {
    .letters = "",
    .test = "bandwidth",
    .columns = HT_OSU_RANK_0_LATENCY,
    .heading = HT_OSU_PAIRS,
    .max_bytes = 4 * HT_MIB,
    .small = {10000, 1, 1, 1000},
    .large = {100, 1, 1, 10},
    .large_from = HT_OSU_ABOVE_8K,
    .slots = HT_SLOTS_SHARED,
    .all_pairs = true,
};

#define SHMEM_PUT_OR_GET                                                                       \
    .letters = "", .max_bytes = HT_MIB, .small = {1, 10000, 1000, 0}, .large = {1, 100, 0, 0}, \
    .large_from = HT_OSU_ABOVE_8K, .needs_alloc_word = true
static const ht_osu_kind SHMEM_LATENCY = {SHMEM_PUT_OR_GET, .test = "latency", .columns = HT_OSU_LATENCY};

#define SHMEM_OVERLAP(version)                                          \
    SHMEM_PUT_OR_GET, .test = "overlap", .columns = HT_OSU_PUT_OVERLAP, \
                      .heading = HT_OSU_OVERALL | HT_OSU_NARROW_ROWS | (version), .phases = true
static const ht_osu_kind SHMEM_PUT_OVERLAP = {SHMEM_OVERLAP(0)};
static const ht_osu_kind SHMEM_GET_OVERLAP = {SHMEM_OVERLAP(HT_OSU_VERSION_7_5)};

/* The non-blocking bandwidth programs complete each transfer before the next, so theirs is a latency test. */
static const ht_osu_kind SHMEM_ONE_BY_ONE = {SHMEM_PUT_OR_GET, .test = "latency", .columns = HT_OSU_BANDWIDTH,
                                             .heading = HT_OSU_VERSION_7_5};

/* The blocking ones time all of their transfers as one window. */
static const ht_osu_kind SHMEM_BANDWIDTH = {
    .letters = "",
    .test = "bandwidth",
    .columns = HT_OSU_BANDWIDTH,
    .heading = HT_OSU_VERSION_7_5,
    .max_bytes = HT_MIB,
    .small = {10000, 1, 1, 1000},
    .large = {100, 1, 1, 1},
    .large_from = HT_OSU_ABOVE_8K,
    .slots = HT_SLOTS_SHARED,
    .needs_alloc_word = true,
};

static const ht_osu_kind SHMEM_ATOMICS = {
    .letters = "",
    .columns = HT_OSU_OPERATION_RATE,
    .all_pairs = true,
    .needs_alloc_word = true,
    .prints = HT_OSU_ATOMICS,
};

static const ht_osu_kind UPC_LATENCY = {
    .letters = "",
    .test = "latency",
    .columns = HT_OSU_RANK_0_LATENCY,
    .heading = HT_OSU_PAIRS,
    .max_bytes = 4 * HT_MIB,
    .small = {1, 10000, 1000, 0},
    .large = {1, 100, 10, 0},
    .large_from = HT_OSU_ABOVE_8K,
    .all_pairs = true,
};

#define ANY_COLLECTIVE .letters = "mifM", .columns = HT_OSU_AVERAGE_LATENCY, .max_bytes = HT_MIB
/* OSU's LARGE_MESSAGE_SIZE, 8192, counts elements here. */
#define OF_ELEMENTS(bytes) \
    ANY_COLLECTIVE, .small = {1, 1000, 200, 0}, .large = {1, 100, 10, 0}, .large_from = 8192 * (bytes) + 1
static const ht_osu_kind SHMEM_BARRIER = {ANY_COLLECTIVE, .small = {1, 100, 10, 0}};
static const ht_osu_kind UPC_BARRIER = {ANY_COLLECTIVE, .small = {1, 1000, 10, 0}};
static const ht_osu_kind SHMEM_WORDS = {OF_ELEMENTS(4), .type = HT_TYPE_INT};
static const ht_osu_kind SHMEM_FLOATS = {OF_ELEMENTS(4), .type = HT_TYPE_FLOAT};
static const ht_osu_kind BYTES = {OF_ELEMENTS(1), .type = HT_TYPE_BYTE};
static const ht_osu_kind SUMMED_BYTES = {OF_ELEMENTS(1), .type = HT_TYPE_INT8};
static const ht_osu_kind GREATEST_BYTE = {OF_ELEMENTS(1), .type = HT_TYPE_INT8, .reduction = HT_REDUCE_MAX};

/* The rest of a row, after its title. */
#define PAIRS(kind, engine, operation) &(kind), HT_ENGINE_##engine, .op = HT_OP_##operation
#define CALL(kind, engine, test) &(kind), HT_ENGINE_##engine, HT_OP_BLOCKING, HT_COLLECTIVE_##test
#define COMPOSED(test) &BYTES, HT_ENGINE_UPCXX, HT_OP_PUT_BARRIER, HT_COLLECTIVE_##test

static const ht_osu_program PROGRAMS[] = {
    {"osu_oshm_put", "OpenSHMEM Put", PAIRS(SHMEM_LATENCY, SHMEM, PUT)},
    {"osu_oshm_get", "OpenSHMEM Get", PAIRS(SHMEM_LATENCY, SHMEM, GET)},
    {"osu_oshm_put_nb", "OpenSHMEM Put_nbi", PAIRS(SHMEM_LATENCY, SHMEM, PUT_NBI)},
    {"osu_oshm_get_nb", "OpenSHMEM Get", PAIRS(SHMEM_LATENCY, SHMEM, GET_NBI)},
    {"osu_oshm_put_mr", "OpenSHMEM Put Message Rate", PAIRS(SHMEM_RATE, SHMEM, PUT)},
    {"osu_oshm_put_mr_nb", "OpenSHMEM Put_nb Message Rate", PAIRS(SHMEM_RATE, SHMEM, PUT_NBI)},
    {"osu_oshm_get_mr_nb", "OpenSHMEM Get_nb Message Rate", PAIRS(SHMEM_RATE, SHMEM, GET_NBI)},
    {"osu_oshm_put_overlap", "OpenSHMEM Put_nbi", PAIRS(SHMEM_PUT_OVERLAP, SHMEM, PUT_NBI)},
    {"osu_oshm_get_overlap", "OpenSHMEM Put_nbi", PAIRS(SHMEM_GET_OVERLAP, SHMEM, GET_NBI)},
    {"osu_oshm_put_bw", "OpenSHMEM Put Bandwidth", PAIRS(SHMEM_BANDWIDTH, SHMEM, PUT)},
    {"osu_oshm_get_bw", "OpenSHMEM Get Bandwidth", PAIRS(SHMEM_BANDWIDTH, SHMEM, GET)},
    {"osu_oshm_put_nb_bw", "OpenSHMEM Put Non-Blocking Bandwidth", PAIRS(SHMEM_ONE_BY_ONE, SHMEM, PUT_NBI)},
    {"osu_oshm_get_nb_bw", "OpenSHMEM Get Non-Blocking Bandwidth", PAIRS(SHMEM_ONE_BY_ONE, SHMEM, GET_NBI)},
    {"osu_oshm_atomics", "OpenSHMEM Atomic Operation Rate", PAIRS(SHMEM_ATOMICS, SHMEM, NONE)},
    {"osu_oshm_barrier", "OpenSHMEM Barrier Latency", CALL(SHMEM_BARRIER, SHMEM, BARRIER)},
    {"osu_oshm_broadcast", "OpenSHMEM Broadcast Latency", CALL(SHMEM_WORDS, SHMEM, BCAST)},
    {"osu_oshm_collect", "OpenSHMEM Collect Latency", CALL(SHMEM_WORDS, SHMEM, ALLGATHERV)},
    {"osu_oshm_fcollect", "OpenSHMEM FCollect Latency", CALL(SHMEM_WORDS, SHMEM, ALLGATHER)},
    {"osu_oshm_reduce", "OpenSHMEM Reduce Latency", CALL(SHMEM_FLOATS, SHMEM, ALLREDUCE)},

    {"osu_upc_memput", "UPC MEMPUT", PAIRS(UPC_LATENCY, UPC, PUT)},
    {"osu_upc_memget", "UPC MEMGET", PAIRS(UPC_LATENCY, UPC, GET)},
    {"osu_upc_all_barrier", "UPC Barrier Latency", CALL(UPC_BARRIER, UPC, BARRIER)},
    {"osu_upc_all_broadcast", "UPC Broadcast Latency", CALL(BYTES, UPC, BCAST)},
    {"osu_upc_all_scatter", "UPC Scatter Latency", CALL(BYTES, UPC, SCATTER)},
    {"osu_upc_all_gather", "UPC Gather Latency", CALL(BYTES, UPC, GATHER)},
    {"osu_upc_all_gather_all", "UPC GatherAll Latency", CALL(BYTES, UPC, ALLGATHER)},
    {"osu_upc_all_exchange", "UPC Exchange Latency", CALL(BYTES, UPC, ALLTOALL)},
    {"osu_upc_all_reduce", "UPC Reduce Latency", CALL(GREATEST_BYTE, UPC, REDUCE_SCALAR)},

    {"osu_upcxx_async_copy_put", "UPC++ Async Copy (Put)", PAIRS(UPCXX_COPY, UPCXX, PUT)},
    {"osu_upcxx_async_copy_get", "UPC++ Async Copy (Get)", PAIRS(UPCXX_COPY, UPCXX, GET)},
    {"osu_upcxx_bcast", "UPC++ Broadcast Latency", CALL(BYTES, UPCXX, BCAST)},
    {"osu_upcxx_reduce", "UPC++ Reduce Latency", CALL(SUMMED_BYTES, UPCXX, REDUCE)},
    {"osu_upcxx_gather", "UPC++ Gather Latency", COMPOSED(GATHER)},
    {"osu_upcxx_scatter", "UPC++ Scatter Latency", COMPOSED(SCATTER)},
    {"osu_upcxx_allgather", "UPC++ AllGather Latency", COMPOSED(ALLGATHER)},
    {"osu_upcxx_alltoall", "UPC++ AlltoAll Latency", COMPOSED(ALLTOALL)},
};

const ht_names HT_OSU_PGAS_NAMES = HT_NAMES(PROGRAMS);
