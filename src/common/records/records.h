/*
 * The records of a launch, as docs/results.md describes them. They own nothing that they point to.
 * What was not measured or does not apply is NULL, NaN or HT_ABSENT, and is left out of the file.
 */
#ifndef HT_COMMON_RECORDS_RECORDS_H
#define HT_COMMON_RECORDS_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HT_SCHEMA_VERSION = 1, HT_ABSENT = -1, HT_MAX_RAW_SAMPLES = 256 };

typedef struct {
    const void *items; /* NULL when absent */
    size_t count;
} ht_list;

typedef struct {
    const char *name, *value;
} ht_variable;

/* Ranks whose value of a tuning variable is not rank 0's. */
typedef struct {
    const char *name;
    const char *value; /* NULL where they lack the variable */
    const char *ranks; /* as in 1-3,8 */
} ht_tuning_difference;

typedef struct {
    int64_t index;
    const char *name, *pci_bus_id;
} ht_gpu_record;

typedef struct {
    const char *host, *cpus;
    int64_t numa;
    ht_gpu_record gpu;
} ht_place_record;

typedef struct {
    const char *name;
    double cost_ns, resolution_ns;
} ht_clock_record;

typedef struct {
    int64_t schema;
    const char *version, *started, *command, *library, *conduit;
    const char *imported_from; /* the tool whose log this launch was read from */
    int64_t ranks;
    ht_list hosts; /* of const char * */
    const char *binding;
    ht_list placement; /* of ht_place_record, by rank */
    ht_clock_record clock;
    ht_list tuning;             /* of ht_variable, on rank 0 */
    ht_list tuning_differences; /* of ht_tuning_difference */
} ht_run_record;

typedef struct {
    const ht_run_record *run;
    int64_t id;
    const char *test, *engine, *op, *sync, *alloc;
    const char *origin_memory, *target_memory;
    bool staged;
    const char *collective, *type, *reduction, *root;
    bool in_place;
    const char *granularity, *streams, *order;
    const char *stands_in_for, *part_of;
    const char *program; /* that printed an imported table */
    int64_t line;        /* of the log, where that table starts */
    double mean_bus_mb_per_s;
    const char *time_means, *completion, *transport;
    const char *pairs;
    int64_t pair_count;
    int64_t endpoints, rounds; /* of links */
    double tolerance, min_mb_per_s, max_latency_ns;
    int64_t peers;      /* of each rank, where there are no pairs */
    ht_list idle_ranks; /* of int64_t */
    int64_t messages;   /* that rates count in each `time` */
    int64_t window;
    const char *buffers;
    int64_t send_offset, recv_offset;
    double precision, budget_ns;
    int64_t iterations, warmup;
    bool tails;
    int64_t visits; /* to each size, where they are shuffled */
    const char *verify;
    int64_t seed;
    ht_list sizes; /* of int64_t */
} ht_test_record;

typedef struct {
    int64_t count;
    double p50_ns, p99_ns, p999_ns, max_ns;
} ht_tails_record;

typedef struct {
    double min_ns, mean_ns, max_ns;
} ht_spread_record;

typedef struct {
    double communication_ns, computation_ns; /* each by itself */
    double percent, low_percent, high_percent;
} ht_overlap_record;

/* For classic programs: over the timed ranks, of their own means. */
typedef struct {
    ht_spread_record communication;
    double computation_ns, start_ns, finish_ns;
} ht_overlap_means;

typedef struct {
    const ht_test_record *of;
    int64_t test, bytes;
    const char *from, *to; /* hosts, in links */
    int64_t from_rank, to_rank;
    double latency_ns;
    double time_ns, low_ns, high_ns, mean_ns, per_peer_ns;
    double rounding; /* the fraction by which a log's last digit leaves time_ns open */
    double mb_per_s, bus_mb_per_s, msgs_per_s;
    int64_t samples, iterations, window, stride;
    const char *verified, *outcome, *reason;
    ht_spread_record over_ranks;
    ht_tails_record tails;
    ht_overlap_record overlap;
    ht_list samples_ns; /* of double */

    /* Not in the file: for classic programs, where their plans ask. */
    const double *by_rank_ns; /* each rank's own mean; NaN for one that is not timed */
    ht_overlap_means overlap_means;
    const double *percentiles_ns; /* of the tails, from 0 to 99 */
} ht_point_record;

/* A warning, whose `code` is its code, or a finding, whose `code` is its kind. */
typedef struct {
    const char *code, *message;

    /* Of a finding of links. */
    const char *host, *from, *to;
    ht_list hosts; /* of const char *: the group behind an uplink */
    double measured_mb_per_s, expected_mb_per_s, measured_ns, expected_ns;

    /* Of a finding about a test's curve: the last size before a step, and the times on both sides of it. */
    int64_t test, bytes;
    double below_ns, above_ns;
} ht_note_record;

/* A pair that was slow in a scan, and was not found at fault when it ran alone. */
typedef struct {
    const char *from, *to;
    int64_t from_rank, to_rank;
    double mb_per_s;
} ht_retest_record;

/* What a link scan that finished says beside its findings. */
typedef struct {
    const char *verdict; /* fault, no-fault or none */
    const char *message, *covered;
    double healthy_mb_per_s, threshold_mb_per_s, detectable_mb_per_s;
    ht_list retests; /* of ht_retest_record */
} ht_scan_record;

typedef struct {
    bool complete;
    const char *reason;
    ht_scan_record scan;
} ht_end_record;

typedef enum {
    HT_RECORD_RUN,
    HT_RECORD_TEST,
    HT_RECORD_POINT,
    HT_RECORD_WARNING,
    HT_RECORD_FINDING,
    HT_RECORD_END
} ht_record_type;

typedef struct {
    ht_record_type type;
    union {
        ht_run_record run;
        ht_test_record test;
        ht_point_record point;
        ht_note_record note;
        ht_end_record end;
    } as;
} ht_record;

/* A record in which everything is absent. */
ht_record ht_record_blank(ht_record_type type);

/* Whether a finding of this kind describes a curve, and is no fault. */
bool ht_finding_is_of_curve(const char *kind);

/* Whether a finding of links says that the pair of these hosts is slow. */
bool ht_finding_covers(const ht_note_record *finding, const char *from, const char *to);

/* Whether `text` is present and equals `word`. */
bool ht_text_is(const char *text, const char *word);

#endif
