/* Whether a launch can use GPU buffers, and which GPU each rank has. */
#ifndef HT_WORKER_SYSTEM_GPU_H
#define HT_WORKER_SYSTEM_GPU_H

#include "common/output/reporter.h"
#include "common/plan/plan.h"
#include "worker/api/team.h"
#include "worker/system/cuda.h"

/* Before the runtime starts, since libraries settle on a device then. Without GPU buffers it loads nothing. */
void ht_gpu_choose(const ht_plan *plan);

/*
 * Every rank calls it, with all of the launch's plans. It fails where a rank cannot use its GPU. With
 * `memory_optional`, and no GPU on any rank's node, it turns the plans to host memory.
 */
ht_status ht_gpu_admit(const ht_team *team, ht_plan *plans, size_t count, ht_error *error);

/* The warnings of those two. They follow the run record. */
void ht_gpu_warn(ht_reporter *reporter);

/* NULL where this rank has no GPU buffers. */
const ht_cuda_device *ht_gpu_in_use(void);

/* The cache that rotating buffers must outgrow: the larger of the CPU's last level and that GPU's. */
uint64_t ht_largest_cache_bytes(void);

#endif
