/* --dry-run: a test's plan and its memory, in place of its results. */
#ifndef HT_WORKER_MEASURE_DRY_RUN_H
#define HT_WORKER_MEASURE_DRY_RUN_H

#include "worker/buffers/memory_budget.h"

/* Every rank calls it, and rank 0 prints to standard output. */
ht_status ht_dry_run(const ht_launch *launch, const ht_test_record *test, const ht_memory_budget *budget,
                     ht_error *error);

#endif
