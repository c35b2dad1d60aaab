/* The main program of every worker. A runtime's own main() only describes the runtime and calls it. */
#ifndef HT_WORKER_WORKER_H
#define HT_WORKER_WORKER_H

#include "common/environment/launch_note.h"
#include "worker/api/engine.h"

typedef struct {
    const char *program;
    const char *launch_note;         /* from HT_LAUNCH_NOTE */
    const char *launch_example;      /* a command that starts two ranks, up to the test's name */
    const ht_engine *const *engines; /* ends with NULL; the first is the default */

    /* Starts the runtime and fills in the team, whose clock and host name are already the system's. */
    void (*start)(ht_team *team);
    void (*stop)(ht_team *team);
    bool simulated;
} ht_runtime;

/* Returns the exit status, which is the same on every rank, but under srun. */
int ht_worker_main(const ht_runtime *runtime, char *const *argv);

#endif
