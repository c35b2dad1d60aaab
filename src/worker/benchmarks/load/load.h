/*
 * The load of `congestion`. The probes' ranks switch it on and off, and all other ranks serve them. It is on from the
 * return of ht_load_start to the call of ht_load_stop: a rank passes the first barrier only when every rank of the load
 * is in its loop, and none leaves that loop before every probe has come to the second.
 */
#ifndef HT_WORKER_BENCHMARKS_LOAD_LOAD_H
#define HT_WORKER_BENCHMARKS_LOAD_LOAD_H

#include "worker/measure/test.h"

/* HT_LOAD_MIXED is all those before it at once, each on a share of the hosts. */
typedef enum { HT_LOAD_ALLTOALL, HT_LOAD_FAN_IN, HT_LOAD_FAN_OUT, HT_LOAD_MIXED, HT_LOADS } ht_load_kind;

extern const ht_names HT_LOAD_NAMES;

enum { HT_LOAD_BYTES = 4096 };

/* What the load did while it was on. */
typedef struct {
    double mb_per_s; /* that arrived at all its ranks */
    double share;    /* the least of that time that any of its groups spent in its kernel, and on its CPUs */
} ht_load_work;

/* The probes' ranks call these, with the whole job's team and their own. All return the same status. */
ht_status ht_load_start(const ht_team *job, const ht_team *probes, ht_error *error);
/* Follows each start that succeeded. The load then checks its data. */
ht_status ht_load_stop(const ht_team *job, const ht_team *probes, ht_load_work *work, ht_error *error);
void ht_load_dismiss(const ht_team *job);

/*
 * Every other rank calls this, and runs the load with its `group` whenever it is on, until it is dismissed. `test` is
 * the probe's, on the whole job. The probes learn of any failure.
 */
void ht_load_serve(const ht_test *test, const ht_team *group, ht_load_kind kind);

#endif
