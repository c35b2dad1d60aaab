/*
 * Chooses the launches that scan a rail past its dead links. A library cannot go on once a pair has hung, so each
 * launch is of hosts that are not known to fail with each other. It starts nothing itself.
 */
#ifndef HT_CLI_LINKS_COVER_H
#define HT_CLI_LINKS_COVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each costs a timeout. */
enum { HT_MAX_FAILED_LAUNCHES = 24 };

typedef enum {
    HT_SCAN,         /* its results count */
    HT_PATIENT_SCAN, /* the same, with a far longer timeout */
    HT_TRIAL,        /* it only asks whether all pairs get through */
    HT_PATIENT_TRIAL /* the same, with a longer timeout */
} ht_launch_purpose;

typedef struct {
    enum {
        HT_GOT_THROUGH,
        HT_PAIR_HUNG,
        HT_JOB_BROKE, /* and no pair is named */
        HT_MUST_STOP
    } kind;
    int from, to;
    int64_t lost_bytes; /* where smaller messages got through; else 0 */
} ht_launch_outcome;

/* `hosts` are ascending. */
typedef ht_launch_outcome ht_cover_launcher(void *context, const int *hosts, int count, ht_launch_purpose purpose);

typedef struct {
    enum { HT_UNSCANNED, HT_SCANNED, HT_DEAD } state;
    int64_t lost_bytes; /* of a dead host: as its pairs', if all of them lost only large messages */
    int dead_pairs;
    bool is_examined;
} ht_cover_host;

typedef struct {
    int from, to;
    int64_t lost_bytes;
    bool is_named, was_alone; /* by the scan itself; in a launch of these two */
} ht_dead_pair;

typedef struct {
    ht_cover_host *hosts;                       /* the caller frees it */
    ht_dead_pair pairs[HT_MAX_FAILED_LAUNCHES]; /* at the end, none has a dead host */
    int pair_count;
    ht_dead_pair recovered; /* one that hung, and then got through by itself; `from` is -1 where none did */
    bool nothing_connects;  /* then no host or pair is blamed */
    bool was_stopped;
} ht_cover;

ht_cover ht_cover_rail(int hosts, ht_cover_launcher *launch, void *context);

#endif
