/* OSU's MPI programs. The installed links are made from these rows' names and folders. */
#include "common/osu/programs.h"

#define LATENCY_COUNTS \
    .max_bytes = 4 * HT_MIB, .small = {1, 10000, 100, 0}, .large = {1, 1000, 10, 0}, .large_from = HT_OSU_ABOVE_8K
#define BANDWIDTH_COUNTS \
    .max_bytes = 4 * HT_MIB, .small = {64, 100, 10, 0}, .large = {64, 20, 2, 0}, .large_from = HT_OSU_ABOVE_8K

#define TWO_SIDED .heading = HT_OSU_EMPTY_FIRST | HT_OSU_DATATYPE, .type = HT_TYPE_CHAR, .slots = HT_SLOTS_SHARED
static const ht_osu_kind LATENCY = {"mixbTdcz", "latency", HT_OSU_AVERAGE_LATENCY, TWO_SIDED, LATENCY_COUNTS};
static const ht_osu_kind MULTI_LATENCY = {"mixbTdcz", "latency",      HT_OSU_AVERAGE_LATENCY,
                                          TWO_SIDED,  LATENCY_COUNTS, .all_pairs = true};
static const ht_osu_kind BANDWIDTH = {"mixWbTdcz", "bandwidth", HT_OSU_BANDWIDTH, TWO_SIDED, BANDWIDTH_COUNTS};
static const ht_osu_kind BIBANDWIDTH = {"mixWbTdcz", "bibandwidth", HT_OSU_BANDWIDTH, TWO_SIDED, BANDWIDTH_COUNTS};

static const ht_osu_kind MESSAGE_RATE = {
    .letters = "mixWbTpRdcz",
    .test = "rate",
    .columns = HT_OSU_BANDWIDTH_AND_RATE,
    .heading = HT_OSU_PAIRS | HT_OSU_WINDOW_SIZE | HT_OSU_DATATYPE,
    .max_bytes = 4 * HT_MIB,
    .small = {64, 100, 10, 0},
    .type = HT_TYPE_CHAR,
    .slots = HT_SLOTS_SHARED,
    .all_pairs = true,
};

#define RMA_TIME(letters) letters, "latency", HT_OSU_LATENCY, LATENCY_COUNTS
#define RMA_STREAM(test) \
    "wsmixWdcz", test, HT_OSU_BANDWIDTH, HT_OSU_DATATYPE, BANDWIDTH_COUNTS, .slots = HT_SLOTS_PACKED
static const ht_osu_kind RMA_LATENCY = {RMA_TIME("wsmixdcz"), .heading = HT_OSU_DATATYPE};
static const ht_osu_kind RMA_ATOMIC = {RMA_TIME("wsmixTdcz"), .heading = HT_OSU_DATATYPE, .type = HT_TYPE_CHAR};
static const ht_osu_kind RMA_GET_ACCUMULATE = {RMA_TIME("wsmixdcz"), .type = HT_TYPE_CHAR, .sync = HT_SYNC_LOCK,
                                               .alloc = HT_ALLOC_WIN_CREATE};
static const ht_osu_kind RMA_BANDWIDTH = {RMA_STREAM("bandwidth")};
static const ht_osu_kind RMA_BIBANDWIDTH = {RMA_STREAM("bibandwidth"), .sync = HT_SYNC_PSCW};

#define ANY_COLLECTIVE                                                                                   \
    .letters = "mixfMTlkdcz", .max_bytes = HT_MIB, .small = {1, 1000, 100, 0}, .large = {1, 100, 10, 0}, \
    .large_from = HT_OSU_ABOVE_8K, .type = HT_TYPE_CHAR
static const ht_osu_kind COLLECTIVE = {ANY_COLLECTIVE, .columns = HT_OSU_AVERAGE_LATENCY,
                                       .heading = HT_OSU_EMPTY_FIRST | HT_OSU_DATATYPE};
static const ht_osu_kind OVERLAPPED = {ANY_COLLECTIVE, .test = "overlap", .columns = HT_OSU_OVERLAP,
                                       .heading = HT_OSU_EMPTY_FIRST | HT_OSU_OVERALL | HT_OSU_DATATYPE};

/* Their plans are never run. */
static const ht_osu_kind HELLO = {"", "latency", LATENCY_COUNTS, .prints = HT_OSU_HELLO};
static const ht_osu_kind INIT = {"", "latency", LATENCY_COUNTS, .prints = HT_OSU_INIT};

/* The rest of a row, after its title. */
#define SENDS(kind, operation) &(kind), HT_ENGINE_MPI, .op = HT_OP_##operation
#define RMA(kind, operation) &(kind), HT_ENGINE_RMA, .op = HT_OP_##operation
#define BLOCKING(test) &COLLECTIVE, HT_ENGINE_MPI, HT_OP_BLOCKING, HT_COLLECTIVE_##test
#define NONBLOCKING(test) &OVERLAPPED, HT_ENGINE_MPI, HT_OP_NONBLOCKING, HT_COLLECTIVE_##test
#define PERSISTENT(test) &COLLECTIVE, HT_ENGINE_MPI, HT_OP_PERSISTENT, HT_COLLECTIVE_##test

/* The titles are OSU's, letter for letter, with its uneven capitals. */
static const ht_osu_program PROGRAMS[] = {
    {"osu_latency", "mpi/pt2pt", "MPI| Latency", SENDS(LATENCY, SEND)},
    {"osu_multi_lat", "mpi/pt2pt", "MPI Multi Latency", SENDS(MULTI_LATENCY, SEND)},
    {"osu_bw", "mpi/pt2pt", "MPI| Bandwidth", SENDS(BANDWIDTH, ISEND)},
    {"osu_bibw", "mpi/pt2pt", "MPI| Bi-Directional Bandwidth", SENDS(BIBANDWIDTH, ISEND)},
    {"osu_mbw_mr", "mpi/pt2pt", "MPI Multiple Bandwidth / Message Rate", SENDS(MESSAGE_RATE, ISEND)},
    {"osu_latency_persistent", "mpi/pt2pt/persistent", "MPI| Latency Persistent", SENDS(LATENCY, PERSISTENT)},
    {"osu_bw_persistent", "mpi/pt2pt/persistent", "MPI| Bandwidth Persistent", SENDS(BANDWIDTH, PERSISTENT)},
    {"osu_bibw_persistent", "mpi/pt2pt/persistent", "MPI| Bi-Directional Bandwidth Persistent",
     SENDS(BIBANDWIDTH, PERSISTENT)},

    {"osu_put_latency", "mpi/one-sided", "MPI_Put| Latency", RMA(RMA_LATENCY, PUT)},
    {"osu_get_latency", "mpi/one-sided", "MPI_Get| latency", RMA(RMA_LATENCY, GET)},
    {"osu_acc_latency", "mpi/one-sided", "MPI_Accumulate| latency", RMA(RMA_ATOMIC, ACCUMULATE)},
    {"osu_fop_latency", "mpi/one-sided", "MPI_Fetch_and_op| latency", RMA(RMA_ATOMIC, FETCH_ADD)},
    {"osu_cas_latency", "mpi/one-sided", "MPI_Compare_and_swap| latency", RMA(RMA_ATOMIC, COMPARE_SWAP)},
    {"osu_get_acc_latency", "mpi/one-sided", "MPI_Get_accumulate latency", RMA(RMA_GET_ACCUMULATE, GET_ACCUMULATE)},
    {"osu_put_bw", "mpi/one-sided", "MPI_Put| Bandwidth", RMA(RMA_BANDWIDTH, PUT)},
    {"osu_get_bw", "mpi/one-sided", "MPI_Get| Bandwidth", RMA(RMA_BANDWIDTH, GET)},
    {"osu_put_bibw", "mpi/one-sided", "MPI_Put| Bi-directional Bandwidth", RMA(RMA_BIBANDWIDTH, PUT)},

    {"osu_barrier", "mpi/collective", "MPI| Barrier Latency", BLOCKING(BARRIER)},
    {"osu_bcast", "mpi/collective", "MPI| Broadcast Latency", BLOCKING(BCAST)},
    {"osu_reduce", "mpi/collective", "MPI| Reduce Latency", BLOCKING(REDUCE)},
    {"osu_allreduce", "mpi/collective", "MPI| Allreduce Latency", BLOCKING(ALLREDUCE)},
    {"osu_gather", "mpi/collective", "MPI| Gather Latency", BLOCKING(GATHER)},
    {"osu_gatherv", "mpi/collective", "MPI| Gatherv Latency", BLOCKING(GATHERV)},
    {"osu_scatter", "mpi/collective", "MPI| Scatter Latency", BLOCKING(SCATTER)},
    {"osu_scatterv", "mpi/collective", "MPI| Scatterv Latency", BLOCKING(SCATTERV)},
    {"osu_allgather", "mpi/collective", "MPI| Allgather Latency", BLOCKING(ALLGATHER)},
    {"osu_allgatherv", "mpi/collective", "MPI| Allgatherv Latency", BLOCKING(ALLGATHERV)},
    {"osu_alltoall", "mpi/collective", "MPI| All-to-All Personalized Exchange Latency", BLOCKING(ALLTOALL)},
    {"osu_alltoallv", "mpi/collective", "MPI| All-to-Allv Personalized Exchange Latency", BLOCKING(ALLTOALLV)},
    {"osu_alltoallw", "mpi/collective", "MPI| All-to-Allw Personalized Exchange Latency", BLOCKING(ALLTOALLW)},
    {"osu_reduce_scatter", "mpi/collective", "MPI| Reduce_scatter Latency", BLOCKING(REDUCE_SCATTER)},
    {"osu_reduce_scatter_block", "mpi/collective", "MPI| Reduce_scatter_block Latency", BLOCKING(REDUCE_SCATTER_BLOCK)},

    {"osu_ibarrier", "mpi/collective", "MPI| Non-blocking Barrier Latency", NONBLOCKING(BARRIER)},
    {"osu_ibcast", "mpi/collective", "MPI| Non-Blocking Broadcast Latency", NONBLOCKING(BCAST)},
    {"osu_ireduce", "mpi/collective", "MPI| Non-blocking Reduce Latency", NONBLOCKING(REDUCE)},
    {"osu_iallreduce", "mpi/collective", "MPI| Non-blocking Allreduce Latency", NONBLOCKING(ALLREDUCE)},
    {"osu_igather", "mpi/collective", "MPI| Non-blocking Gather Latency", NONBLOCKING(GATHER)},
    {"osu_igatherv", "mpi/collective", "MPI| Non-blocking Gatherv Latency", NONBLOCKING(GATHERV)},
    {"osu_iscatter", "mpi/collective", "MPI| Non-blocking Scatter Latency", NONBLOCKING(SCATTER)},
    {"osu_iscatterv", "mpi/collective", "MPI| Non-blocking Scatterv Latency", NONBLOCKING(SCATTERV)},
    {"osu_iallgather", "mpi/collective", "MPI| Non-blocking Allgather Latency", NONBLOCKING(ALLGATHER)},
    {"osu_iallgatherv", "mpi/collective", "MPI| Non-blocking Allgatherv Latency", NONBLOCKING(ALLGATHERV)},
    {"osu_ialltoall", "mpi/collective", "MPI| Non-blocking All-to-All Latency", NONBLOCKING(ALLTOALL)},
    {"osu_ialltoallv", "mpi/collective", "MPI| Non-blocking All-to-Allv Personalized Exchange Latency",
     NONBLOCKING(ALLTOALLV)},
    {"osu_ialltoallw", "mpi/collective", "MPI| Non-blocking All-to-Allw Personalized Exchange Latency",
     NONBLOCKING(ALLTOALLW)},
    {"osu_ireduce_scatter", "mpi/collective", "MPI| Non-blocking Reduce_scatter Latency", NONBLOCKING(REDUCE_SCATTER)},
    {"osu_ireduce_scatter_block", "mpi/collective", "MPI| Non-blocking Reduce_scatter_block Latency",
     NONBLOCKING(REDUCE_SCATTER_BLOCK)},

    {"osu_barrier_persistent", "mpi/collective", "MPI| Barrier Persistent Latency", PERSISTENT(BARRIER)},
    {"osu_bcast_persistent", "mpi/collective", "MPI| Broadcast Persistent Latency", PERSISTENT(BCAST)},
    {"osu_reduce_persistent", "mpi/collective", "MPI| Reduce Persistent Latency", PERSISTENT(REDUCE)},
    {"osu_allreduce_persistent", "mpi/collective", "MPI| Allreduce Persistent Latency", PERSISTENT(ALLREDUCE)},
    {"osu_gather_persistent", "mpi/collective", "MPI| Gather Persistent Latency", PERSISTENT(GATHER)},
    {"osu_gatherv_persistent", "mpi/collective", "MPI| Gatherv Persistent Latency", PERSISTENT(GATHERV)},
    {"osu_scatter_persistent", "mpi/collective", "MPI| Scatter Persistent Latency", PERSISTENT(SCATTER)},
    {"osu_scatterv_persistent", "mpi/collective", "MPI| Scatterv Persistent Latency", PERSISTENT(SCATTERV)},
    {"osu_allgather_persistent", "mpi/collective", "MPI| Allgather Persistent Latency", PERSISTENT(ALLGATHER)},
    {"osu_allgatherv_persistent", "mpi/collective", "MPI| Allgatherv Persistent Latency", PERSISTENT(ALLGATHERV)},
    {"osu_alltoall_persistent", "mpi/collective", "MPI| All-to-All Personalized Exchange Persistent Latency",
     PERSISTENT(ALLTOALL)},
    {"osu_alltoallv_persistent", "mpi/collective", "MPI| All-to-Allv Personalized Exchange Persistent Latency",
     PERSISTENT(ALLTOALLV)},
    {"osu_alltoallw_persistent", "mpi/collective", "MPI| All-to-Allw Personalized Exchange Persistent Latency",
     PERSISTENT(ALLTOALLW)},
    {"osu_reduce_scatter_persistent", "mpi/collective", "MPI| Reduce_scatter Persistent Latency",
     PERSISTENT(REDUCE_SCATTER)},

    {"osu_hello", "mpi/startup", "MPI Hello World", SENDS(HELLO, SEND)},
    {"osu_init", "mpi/startup", "MPI Init", SENDS(INIT, SEND)},
};

const ht_names HT_OSU_MPI_NAMES = HT_NAMES(PROGRAMS);
