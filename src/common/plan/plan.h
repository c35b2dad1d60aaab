/* What the user asked for. */
#ifndef HT_COMMON_PLAN_PLAN_H
#define HT_COMMON_PLAN_PLAN_H

#include "common/plan/catalog.h"
#include "common/plan/pairing.h"
#include "common/plan/sizes.h"

/* What atomics and --granularity element work on. */
enum { HT_ELEMENT_BYTES = 8 };

/* A count that was not given, and that halftrip chooses. */
#define HT_AUTO UINT64_MAX

#define HT_MAX_ITERATIONS UINT64_C(1000000000000)
enum { HT_MAX_WINDOW = 1000000, HT_MAX_CALLS = 10000000, HT_MAX_LINK_SAMPLES = 1000 };

/* In place of a rank. */
enum { HT_ROOT_UNSET = -1, HT_ROOT_ROTATING = -2 };

typedef struct {
    uint64_t window, iterations, warmup; /* or HT_AUTO */
    uint64_t warmup_window;              /* 0: as `window` */
} ht_counts;

/* How a window's transfers lie in memory. */
typedef enum {
    HT_SLOTS_ALIGNED,  /* a slot each, whole cache lines or pages apart */
    HT_SLOTS_PACKED,   /* a slot each, end to end */
    HT_SLOTS_SHARED,   /* one for all while they are timed, and a few distinct ones in the check */
    HT_SLOTS_ONE_ARRAY /* end to end in one array that is source and destination, starting over at its end */
} ht_slots;

typedef struct {
    uint64_t send, recv;
} ht_offsets;

typedef struct {
    ht_memory origin, target;
} ht_memories;

/* Plain data, but for the strings, which point into the arguments. Choices left at 0 get the engine's default. */
typedef struct {
    ht_test test;
    ht_engine_id engine;
    ht_op op;
    ht_sync sync;
    ht_alloc alloc;
    ht_granularity granularity;
    ht_streams streams;
    ht_order order;

    ht_test collective; /* that `overlap` runs */
    ht_type type;
    ht_reduce reduction;
    int root;
    bool in_place;
    int ranks; /* of the job, once the runtime has started */

    ht_memories memory;
    bool stage;           /* transfers go through pinned host memory, so the runtime sees no device pointer */
    bool memory_optional; /* where no rank's node has a GPU, all use host memory, with a warning */
    ht_alloc host_alloc;  /* which `alloc` then becomes, since the default for a device may differ */
    ht_slots host_slots;  /* and `slots` */

    ht_pairs pairs;
    uint64_t window; /* or HT_AUTO */
    ht_buffers buffers;
    ht_offsets offsets;
    bool bind;
    uint64_t attach_ns, timeout_ns;
    bool dry_run;

    uint64_t precision_ppm, time_ns;
    uint64_t iterations, warmup; /* or HT_AUTO */
    bool tails, shuffle;
    ht_verify verify;
    uint64_t seed;

    /* Of `links`. A limit of 0 is none. */
    bool quick, all_ranks;
    uint64_t tolerance_ppm, min_bytes_per_s, max_latency_ns;
    const char *exclude_file;
    bool no_links; /* of `survey` */

    ht_output_format format;
    bool no_header, quiet;
    const char *output;
    bool force, append;

    bool surveying; /* the test is part of a survey */

    /* No option sets these; classic programs do. */
    const char *stands_in_for;
    const char *smaller_buffers; /* how its user asks for them, as a clause; NULL where there is no way */
    ht_slots slots;
    bool migrates; /* managed buffers go back to their side in every iteration */
    uint64_t warmup_window;
    ht_counts large; /* in place of the counts above, from `large_from` bytes up where that is not 0 */
    uint64_t large_from;
    bool phases;         /* `overlap` also times the start and the finish */
    bool may_be_refused; /* the launch goes on although the library can take none of the sizes */
    bool reads_clock;    /* twice in every iteration, inside the timing */
    bool keeps_offset;   /* data lies in an allocated window as far past a page as the window's start does */
    bool omits_replies;  /* a two-way window of sends ends without them */
    bool by_rank;        /* rank 0 also gets each rank's own time */

    ht_sizes sizes; /* empty until given or completed */
} ht_plan;

/* Once the operation is known: chooses the default sizes, and refuses options that this test cannot follow. */
ht_status ht_plan_complete(ht_plan *plan, ht_error *error);

const ht_pattern_info *ht_plan_pattern(const ht_plan *plan);

ht_counts ht_plan_counts(const ht_plan *plan, uint64_t bytes);
void ht_plan_set_counts(ht_plan *plan, const ht_counts *counts);

/* Where this rank stands in the plan's test. In an all-to-all, every rank is an origin, and `peer` is the next rank. */
ht_assignment ht_plan_assignment(const ht_plan *plan, int ranks, int rank);

bool ht_plan_uses_device(const ht_plan *plan);

/* The kind of memory that this rank's buffers are in. An idle rank's are in the host's. */
ht_memory ht_plan_memory(const ht_plan *plan, int ranks, int rank);

/* Adds to a message about memory how to ask for less, in the options of the program that the user started. */
void ht_plan_advise_smaller(const ht_plan *plan, ht_error *error);

/* Sizes and offsets are multiples of this. */
size_t ht_plan_element_bytes(const ht_plan *plan);

/* Sets `ranks`, and refuses a pair or a root that the job lacks. */
ht_status ht_plan_set_ranks(ht_plan *plan, int ranks, ht_error *error);

/* Why the plan's operation cannot take this size, or NULL. */
const char *ht_plan_refuses_size(const ht_plan *plan, uint64_t bytes);

/* The default window shrinks so that it holds no more than this. */
#define HT_DEFAULT_WINDOW_BYTES (16 * HT_MIB)

#endif
