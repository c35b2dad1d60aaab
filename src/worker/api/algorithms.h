/* The ways in which an engine can run a collective: its library's algorithms, and compositions of other collectives. */
#ifndef HT_WORKER_API_ALGORITHMS_H
#define HT_WORKER_API_ALGORITHMS_H

#include "common/records/records.h"
#include "worker/api/engine.h"

enum { HT_ALGORITHM_NAME_BYTES = 80, HT_MAX_ALGORITHM_PARAMETERS = 8 };

typedef struct ht_algorithm {
    char name[HT_ALGORITHM_NAME_BYTES];
    int number;             /* the library's; 0 where nothing is forced */
    bool takes_segments;    /* it can cut a message into pieces, which follow each other */
    uint64_t segment_bytes; /* 0: it does not */

    /* Set by `open`, and the engine's until `close`. */
    ht_variable parameters[HT_MAX_ALGORITHM_PARAMETERS];
    size_t parameter_count;
    void *state;
} ht_algorithm;

/* What one call has shown. Plain data, and the same on every rank. */
typedef struct {
    bool is_in_force;
    char ran[HT_ALGORITHM_NAME_BYTES]; /* the library's function, or empty */
    char needs[16];                    /* as the result file has it, or empty */
    char reason[320];                  /* where it is not in force */
} ht_observation;

/* Every rank makes each call, on a job that is open. */
typedef struct ht_algorithms {
    const ht_kernel *compositions; /* it ends with a row of zeros */

    /* The library's algorithms for the plan's collective. The caller frees them, also after a failure. */
    ht_status (*list)(const ht_job *job, ht_algorithm **found, size_t *count, ht_error *error);
    /* A close follows, whatever the status. */
    ht_status (*open)(const ht_job *job, ht_algorithm *algorithm, ht_error *error);
    void (*close)(const ht_job *job, ht_algorithm *algorithm);
    /* Makes untimed calls with the configured job, to see whether its algorithm is the one that runs. */
    ht_observation (*observe)(ht_job *job);
} ht_algorithms;

#endif
