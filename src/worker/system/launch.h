/* The facts about a launch that hold for all of its tests. */
#ifndef HT_WORKER_SYSTEM_LAUNCH_H
#define HT_WORKER_SYSTEM_LAUNCH_H

#include "common/environment/launched.h"
#include "common/plan/plan_list.h"
#include "worker/system/limits.h"
#include "worker/system/node.h"
#include "worker/system/placement.h"
#include "worker/system/tuning.h"

/* It must not move. */
typedef struct {
    const ht_team *team;
    ht_geometry geometry; /* the largest page and cache of any rank, so that all have one layout */
    double clock_ns;      /* the worst cost or resolution of any rank's clock */
    bool crowded;         /* some ranks are confined to fewer CPUs than they are */
    const ht_launch_options *options;
    ht_launched launched;
    ht_node node; /* its peer is the one that the first plan gives */
    ht_placement placement;
    ht_tuning tuning;

    /* On rank 0. */
    ht_record record;
    char started[HT_DATE_BYTES];
    char *command;
} ht_launch;

/* Every rank calls it. `arguments` is the whole command, up to NULL. The caller then fills in `options`, `launched` and
 * `node`. */
void ht_launch_describe(ht_launch *launch, const ht_team *team, char *const *arguments);
void ht_launch_free(ht_launch *launch);

/* The run record, with what one rank knows by itself. It points into `started`, which gets the time. */
ht_record ht_run_record_start(const ht_team *team, char started[HT_DATE_BYTES]);

#endif
