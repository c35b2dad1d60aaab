/* One plan while it runs: its memory, its engine and its record. Every rank has one, and makes each call. */
#ifndef HT_WORKER_MEASURE_TEST_H
#define HT_WORKER_MEASURE_TEST_H

#include "common/output/reporter.h"
#include "worker/buffers/memory_budget.h"
#include "worker/measure/metrics.h"

typedef struct {
    const ht_engine *engine;
    const ht_kernel *kernel;
} ht_selection;

/* It must not move. */
typedef struct {
    const ht_launch *launch;
    const ht_plan *plan;
    const ht_kernel *kernel;
    ht_reporter *reporter;
    ht_driver driver;
    ht_memory_budget budget;
    ht_test_metrics described; /* on rank 0 */
    ht_test_record *record;    /* within that */
    uint64_t random;           /* the same on every rank */
    void *state;               /* the benchmark's own */
} ht_test;

/* All ranks return the same status. */
typedef ht_status ht_test_step(ht_test *test, ht_error *error);

/* Runs the plan's benchmark, and reports its test, points and notes. */
ht_status ht_run_plan(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                      ht_reporter *reporter, ht_error *error);

/* Finds which sizes fit, opens the engine unless none does, calls `measure` and closes. A dry run prints the plan. */
ht_status ht_test_run(ht_test *test, ht_test_step *measure, ht_error *error);

/* In point.c. The point of this size, as the plan has it. A benchmark changes what it needs to. */
ht_point ht_test_point(const ht_test *test, uint64_t bytes);

/*
 * Moves the point's buffers to pages of the region that chance picks, so that where they lie is noise and not bias.
 * Those of a classic program stay, as do those that rotate through all pages anyway.
 */
void ht_test_draw_buffers(ht_test *test, ht_point *point);

/* Readies the engine for the point, and tells the watchdog of it. */
void ht_test_configure(ht_test *test, const ht_point *point);

#endif
