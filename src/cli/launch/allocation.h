/* The batch allocation that this program runs in. */
#ifndef HT_CLI_LAUNCH_ALLOCATION_H
#define HT_CLI_LAUNCH_ALLOCATION_H

#include <stdint.h>

#include "common/base/status.h"

typedef enum {
    HT_SCHEDULER_NONE,
    HT_SCHEDULER_FLUX,
    HT_SCHEDULER_SLURM,
    HT_SCHEDULER_PBS,
    HT_SCHEDULER_LSF
} ht_scheduler;

typedef struct {
    ht_scheduler scheduler;
    uint64_t hosts;        /* 1 outside an allocation */
    const char *host_file; /* the scheduler's own, with a line for each slot; or NULL */
} ht_allocation;

/* Fails where there is an allocation and its size cannot be learnt. */
ht_status ht_allocation_find(ht_allocation *allocation, ht_error *error);

#endif
