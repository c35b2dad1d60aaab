/* Everything that makes a result mislead, and what to do about it. Only rank 0 calls these. */
#ifndef HT_WORKER_MEASURE_WARNINGS_H
#define HT_WORKER_MEASURE_WARNINGS_H

#include "common/output/reporter.h"
#include "worker/measure/transport.h"
#include "worker/system/launch.h"
#include "worker/system/waiting.h"

/* shared-cpu, unbound, same-host, tcp-on-one-host and coarse-clock. */
void ht_warn_of_set_up(ht_reporter *reporter, const ht_launch *launch, const ht_plan *plan,
                       const ht_transport *transport);

/* short-batches, drift and two-peaks. `batch_ns` is the mean length of a batch. */
void ht_warn_of_point(ht_reporter *reporter, const ht_launch *launch, const ht_point_record *point, double batch_ns);

/* busy-cpu, unless the job's own ranks are known to share CPUs. */
void ht_warn_of_waiting(ht_reporter *reporter, const ht_launch *launch, const ht_waiting *waiting);

#endif
