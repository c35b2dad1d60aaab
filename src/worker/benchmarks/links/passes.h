/*
 * Takes a scan through its rounds several times, in shuffled order, so that a slow spell of the machine does not decide
 * any pair's figure, and shows in its interval.
 */
#ifndef HT_WORKER_BENCHMARKS_LINKS_PASSES_H
#define HT_WORKER_BENCHMARKS_LINKS_PASSES_H

#include "worker/benchmarks/links/scan.h"

/* Every rank calls it. It reports each pair; after HT_CORRUPT, as far as it was measured. */
ht_status ht_passes_run(ht_scan *scan, ht_error *error);

#endif
