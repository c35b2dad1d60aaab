/* Under `compare --run`, the sizes that are settled get one checked visit, and leave their rounds to the open ones. */
#ifndef HT_WORKER_MEASURE_FOCUS_H
#define HT_WORKER_MEASURE_FOCUS_H

#include "common/plan/plan.h"

/* Zeroed, it changes nothing. */
typedef struct {
    bool *settled; /* by the plan's sizes, or NULL. The caller frees it */
    size_t extra_rounds;
} ht_focus;

/* From this process's environment. */
ht_focus ht_focus_of(const ht_plan *plan);

#endif
