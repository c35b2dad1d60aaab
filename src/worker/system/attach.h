/* --attach: time for a debugger to find the ranks. */
#ifndef HT_WORKER_SYSTEM_ATTACH_H
#define HT_WORKER_SYSTEM_ATTACH_H

#include "worker/api/team.h"

/* Every rank calls it. Rank 0 prints each rank's host and pid on standard error; then all wait. */
void ht_await_debugger(const ht_team *team, uint64_t wait_ns);

#endif
