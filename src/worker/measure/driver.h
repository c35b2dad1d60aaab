/*
 * Runs this rank's loop in the way that --buffers and --verify ask for. Rotating, touching and checking wrap single
 * iterations of the loop, so that no kernel knows of them and the plain case has nothing added to it.
 */
#ifndef HT_WORKER_MEASURE_DRIVER_H
#define HT_WORKER_MEASURE_DRIVER_H

#include "worker/buffers/layout.h"
#include "worker/buffers/verifier.h"
#include "worker/measure/time_estimate.h"

/* Every rank has one, and makes each call. */
typedef struct {
    const ht_engine *engine;
    ht_job job;
    ht_layout layout;
    const ht_verifier *verifier;
    ht_loop *loop; /* NULL where this rank makes no calls */
    bool timed;    /* whether this rank's time counts */
    uint64_t set;  /* the next set of slots */
    uint64_t epoch;
    int bound_window; /* of the persistent request; 0 before there is one */
    size_t bound_stride;
    ht_time_estimate estimate;
    double clock_ns;
    int *peers;       /* of an all-to-all */
    ht_status status; /* HT_CORRUPT from the first wrong byte that this rank sees */
    ht_error error;
} ht_driver;

/* Has the engine provide a region of this size; all ranks return the same status. A close follows, whatever that is. */
ht_status ht_driver_open(ht_driver *driver, uint64_t region_bytes, ht_error *error);
void ht_driver_close(ht_driver *driver);

void ht_driver_configure(ht_driver *driver, ht_assignment assignment, uint64_t bytes, const ht_layout *layout);

void ht_driver_free(ht_driver *driver);

/* One untimed iteration of the loop, with fresh contents that are then checked. */
void ht_driver_check(ht_driver *driver);
/* Its two halves, for around any number of iterations that only copy. */
void ht_driver_fill(ht_driver *driver);
void ht_driver_inspect(ht_driver *driver);

/* Readies the buffers for ht_driver_run. */
void ht_driver_prefill(ht_driver *driver);

void ht_driver_run(ht_driver *driver, uint64_t iterations);
/* The same, with the warm-up's window. */
void ht_driver_warm(ht_driver *driver, uint64_t iterations);

/* The barrier before a batch. A root that rotates moves on here. */
void ht_driver_next_call(ht_driver *driver);

/* Returns once nothing is in flight. */
void ht_driver_quiesce(ht_driver *driver);

/* HT_CORRUPT on every rank, if any has seen a wrong byte. */
ht_status ht_driver_agree(ht_driver *driver, ht_error *error);

#endif
