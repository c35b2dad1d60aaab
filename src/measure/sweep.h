/* Runs one test over its sizes. */
#ifndef HT_MEASURE_SWEEP_H
#define HT_MEASURE_SWEEP_H

#include "measure/driver.h"
#include "measure/room.h"
#include "measure/select.h"
#include "output/reporter.h"

/* A sweep that has measured its sizes, and whose buffers are still there. */
typedef struct {
    ht_driver *driver;
    const ht_room *room;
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
