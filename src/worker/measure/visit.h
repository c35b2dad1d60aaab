/* One visit to a point: fill its buffers, warm up, and time a few batches. */
#ifndef HT_WORKER_MEASURE_VISIT_H
#define HT_WORKER_MEASURE_VISIT_H

#include "common/stats/histogram.h"
#include "worker/measure/batch.h"
#include "worker/measure/sampler.h"

/* Times are per iteration. */
typedef struct {
    ht_sampler sampler;            /* on rank 0; but all ranks have its last step */
    double own_ns, own_iterations; /* this rank's sums */
    ht_histogram *tails;           /* this rank's single iterations, or NULL */
} ht_visit;

/* Every rank calls these, with a driver that is configured for the point. All return HT_OK, or all HT_CORRUPT. */
ht_status ht_visit_check(ht_driver *driver, ht_error *error);

/* `checked` says that a check has just run. The caller frees the visit, whatever the status. */
ht_status ht_visit_run(ht_driver *driver, const ht_sampling *sampling, bool checked, ht_visit *visit, ht_error *error);

/* After the run: times this many iterations one by one. Single calls need none, as each is a sample already. */
void ht_visit_take_tails(ht_driver *driver, uint64_t iterations, ht_visit *visit);

void ht_visit_free(ht_visit *visit);

#endif
