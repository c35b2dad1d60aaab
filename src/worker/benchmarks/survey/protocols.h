/* Looks for the sizes at which a library changes its protocol: its eager limit, and other steps in the curve. */
#ifndef HT_WORKER_BENCHMARKS_SURVEY_PROTOCOLS_H
#define HT_WORKER_BENCHMARKS_SURVEY_PROTOCOLS_H

#include "worker/measure/sweep.h"

/* For a ping-pong that has swept its sizes. It reports what it finds. */
ht_test_step ht_find_protocols;

#endif
