/* Matches a plan with the kernels that a worker has. */
#ifndef HT_WORKER_SELECT_H
#define HT_WORKER_SELECT_H

#include "worker/benchmarks/registry.h"

/*
 * `engines` ends with NULL, and its first is the default. Fills in the choices that the plan left open, and completes
 * it. A combination that no kernel has is refused with those that exist.
 */
ht_status ht_select(const ht_engine *const *engines, ht_plan *plan, ht_selection *selection, ht_error *error);

#endif
