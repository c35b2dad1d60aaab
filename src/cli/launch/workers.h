/* Finds the workers: beside this program, so that an installed tree can be moved, and otherwise on PATH. */
#ifndef HT_CLI_LAUNCH_WORKERS_H
#define HT_CLI_LAUNCH_WORKERS_H

#include <limits.h>

#include "common/plan/catalog.h"

typedef struct {
    char path[PATH_MAX];
    /* From its launch note. */
    char family[32];
    char launcher[PATH_MAX];
} ht_worker;

/* HT_ENGINE_NONE stands for the first engine that was built. */
ht_status ht_worker_find(ht_engine_id engine, ht_worker *worker, ht_error *error);

/* The engines whose workers are here, as a set. */
uint64_t ht_engines_built(void);

/* The set of engines in the worker of `engine`. It is 0 for all but a worker's first, so a loop meets each worker once.
 */
uint64_t ht_worker_engines(size_t engine);

/* Replaces this process. It returns only on failure. */
ht_status ht_worker_exec(ht_engine_id engine, char *const *arguments, ht_error *error);

#endif
