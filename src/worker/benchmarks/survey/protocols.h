/* Finds where a library changes its protocol: the largest eager message, and the other steps in the curve. */
#ifndef HT_WORKER_BENCHMARKS_SURVEY_PROTOCOLS_H
#define HT_WORKER_BENCHMARKS_SURVEY_PROTOCOLS_H

#include "worker/measure/sweep.h"

/* It follows a survey's pingpong, and reports findings. */
ht_sweep_sequel ht_find_protocols;

#endif
