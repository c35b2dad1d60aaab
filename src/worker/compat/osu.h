/*
 * The OSU Micro-Benchmarks 7.4, each as a row of an osu_*_programs.c. osu_flags.c reads the arguments, osu_plans.c
 * makes the plans, osu_columns.c holds the estimators, and osu_text.c prints.
 */
#ifndef HT_WORKER_COMPAT_OSU_H
#define HT_WORKER_COMPAT_OSU_H

#include "worker/compat/programs.h"

enum {
    HT_OSU_MAX_PERCENTILES = 5,
    HT_OSU_ABOVE_8K = 8193 /* where most programs' large sizes start */
};

/* A list of columns ends with one that has no head. */
typedef struct {
    const char *head;
    double (*value)(const ht_point_record *point);
    enum { HT_OSU_ALWAYS, HT_OSU_WITH_FULL, HT_OSU_WITH_RATE } shown;
    bool is_count;
} ht_osu_column;

extern const ht_osu_column HT_OSU_AVERAGE_LATENCY[], HT_OSU_LATENCY[], HT_OSU_RANK_0_LATENCY[], HT_OSU_BANDWIDTH[],
    HT_OSU_BANDWIDTH_AND_RATE[], HT_OSU_SUMMED_RATE[], HT_OSU_OVERLAP[], HT_OSU_PUT_OVERLAP[], HT_OSU_OPERATION_RATE[];

/* The bandwidth, had each message of the point taken this long. */
double ht_osu_mb_per_s(const ht_point_record *point, double time_ns);

/* The lines of a heading, besides the title and the columns' heads. */
enum {
    HT_OSU_EMPTY_FIRST = 1 << 0,
    HT_OSU_PAIRS = 1 << 1,
    HT_OSU_WINDOW_SIZE = 1 << 2, /* on the line of the pairs */
    HT_OSU_OVERALL = 1 << 3,
    HT_OSU_DATATYPE = 1 << 4,
    HT_OSU_NARROW_ROWS = 1 << 5 /* each figure is one place narrower than its head */
};

typedef struct ht_osu_request ht_osu_request;
typedef ht_status ht_osu_planner(ht_plan_list *list, ht_osu_request *request, ht_error *error);

/* What programs of one kind have in common. Counts are {window, iterations, warm-up iterations, warm-up's window}. */
typedef struct {
    const char *letters; /* of its flags; a collective lacks those that do not fit it */
    ht_test test;        /* none where each row names its collective */
    const ht_osu_column *columns;
    unsigned heading;
    uint64_t max_bytes;
    ht_counts small, large;
    uint64_t large_from; /* bytes */
    ht_type type;
    ht_reduce reduction;
    ht_sync sync;
    ht_alloc alloc;
    ht_slots slots;
    ht_buffers buffers;
    bool all_pairs;             /* not just ranks 0 and 1 */
    bool needs_alloc_word;      /* heap or global */
    bool phases;                /* as in the plan */
    ht_osu_planner *add_plans;  /* for a program that is no sweep of sizes */
    ht_plan_list_hook *instead; /* for a program that measures no transfers */
} ht_osu_kind;

typedef struct {
    const char *name, *folder;
    const char *title; /* between "# OSU " and " Test v7.4"; a | marks where "-CUDA" goes */
    const ht_osu_kind *kind;
    ht_engine_id engine;
    ht_op op;
    ht_test collective;
} ht_osu_program;

/* Their rows are programs. */
extern const ht_names HT_OSU_MPI_NAMES, HT_OSU_PGAS_NAMES;

/* NULL where there is none of that name. */
const ht_osu_program *ht_osu_find(const char *name);

/* The test that the program runs under this synchronisation. */
ht_test ht_osu_test(const ht_osu_program *program, ht_sync sync);

/* As a heading spells them, by ht_alloc and by ht_sync. */
extern const ht_names HT_OSU_WINDOW_NAMES, HT_OSU_SYNC_NAMES;

/* From the name of a row of osu_oshm_atomics. */
bool ht_osu_find_atomic(const char *name, ht_op *op, ht_type *type);

/* A script's state: what the flags change in the text, and what must wait for the number of ranks. */
typedef struct {
    const ht_osu_program *program;
    bool validation, full, without_rate;
    int percentiles[HT_OSU_MAX_PERCENTILES];
    size_t percentile_count;
    uint64_t memory_limit_bytes;
    int64_t warm_ups; /* the first tests, which are not shown */
    bool incomplete;  /* a size has no row */
} ht_osu_text;

/* What the arguments ask for. */
struct ht_osu_request {
    ht_plan plan;
    ht_osu_text *text;
    uint64_t min_bytes, max_bytes;
    uint64_t types; /* a set: the sweep runs once for each */
    ht_memory accelerator;
    bool wants_help, wants_version;
};

bool ht_osu_takes(const ht_osu_program *program, char letter);

/* Changes the defaults in `self`. Where the arguments ask for the help or the version, it sets `answer`. */
ht_status ht_osu_read(const ht_invocation *invocation, ht_osu_request *self, char **answer, ht_error *error);

ht_status ht_osu_print(ht_plan_list *list, const ht_record *record, ht_error *error);
void ht_osu_print_title(FILE *out, const ht_osu_program *program, bool cuda);
ht_osu_planner ht_osu_add_atomics;
ht_plan_list_hook ht_osu_say_hello, ht_osu_print_start_time;

#endif
