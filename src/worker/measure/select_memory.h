/* The part of matching a plan that --memory and --stage add. */
#ifndef HT_WORKER_MEASURE_SELECT_MEMORY_H
#define HT_WORKER_MEASURE_SELECT_MEMORY_H

#include "worker/measure/select.h"

/*
 * Revises a selection that was made as if for host memory: the allocation and, with --stage, the kernel. `asked` is
 * the plan before any default was filled in.
 */
ht_status ht_select_memory(const ht_plan *asked, ht_plan *plan, ht_selection *selection, ht_error *error);

#endif
