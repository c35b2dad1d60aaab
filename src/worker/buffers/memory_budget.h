/* Decides, before any buffer is touched, which of a test's sizes fit on every rank. */
#ifndef HT_WORKER_BUFFERS_MEMORY_BUDGET_H
#define HT_WORKER_BUFFERS_MEMORY_BUDGET_H

#include "worker/api/engine.h"
#include "worker/buffers/layout.h"
#include "worker/system/launch.h"

#define HT_SPARE_BYTES (4 * HT_MIB)

/* The same on every rank. */
typedef struct {
    const ht_engine *engine;
    const ht_plan *plan;
    ht_geometry geometry;
    uint64_t region_bytes;  /* the most that a size which fits needs; 0 where none does */
    uint64_t spare_bytes;   /* beyond that, where they fit, so that even the largest buffers can move */
    uint64_t largest_bytes; /* the most that any size needs which the engine takes */
    ht_error limit;         /* where those differ: which limit applies, and how to raise it */
} ht_memory_budget;

/* Every rank calls it. To learn what a runtime's heap holds, it opens and closes the engine. */
ht_memory_budget ht_memory_budget_find(const ht_launch *launch, const ht_engine *engine, ht_job *job,
                                       const ht_plan *plan);

uint64_t ht_memory_budget_need(const ht_memory_budget *budget, uint64_t bytes);

/* Whether the size is skipped, because memory is short or the engine does not take it. */
bool ht_memory_budget_skips(const ht_memory_budget *budget, uint64_t bytes, ht_error *reason);

#endif
