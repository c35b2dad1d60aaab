/* The test `links`: every directed pair, and a verdict. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_LINKS_H
#define HT_WORKER_BENCHMARKS_LINKS_LINKS_H

#include "worker/measure/sweep.h"

/* As ht_sweep. With HT_VERDICT and HT_NO_VERDICT too, the scan is complete. */
ht_status ht_scan_links(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                        ht_reporter *reporter, ht_error *error);

#endif
