/* Runs one test over its sizes. */
#ifndef HT_WORKER_MEASURE_SWEEP_H
#define HT_WORKER_MEASURE_SWEEP_H

#include "common/output/reporter.h"
#include "worker/buffers/memory_budget.h"
#include "worker/measure/driver.h"
#include "worker/measure/select.h"

/* A sweep that has measured its sizes, and whose buffers are still there. */
typedef struct {
    ht_driver *driver;
    const ht_memory_budget *budget;
    const ht_test_record *test;
    ht_reporter *reporter;
} ht_open_sweep;

/* Every rank calls it, and all return the same status. */
typedef ht_status ht_sweep_sequel(const ht_open_sweep *sweep, ht_error *error);

/* Every rank calls it, and all return the same status. It reports the test, its points and any notes. `sequel` may be
 * NULL. */
ht_status ht_sweep(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection, ht_sweep_sequel *sequel,
                   ht_reporter *reporter, ht_error *error);

#endif
