/* A job as hosts with equally many ranks, in which a rank talks to those that have its own place on other hosts. */
#ifndef HT_WORKER_BENCHMARKS_LOAD_HOSTS_H
#define HT_WORKER_BENCHMARKS_LOAD_HOSTS_H

#include "worker/measure/test.h"

typedef struct {
    ht_short_host host;
    int rank; /* the one there that has this rank's place */
} ht_host_row;

/* On a single host, each rank counts as a host. */
typedef struct {
    ht_host_row *items; /* in the natural order of their names */
    size_t count;
    size_t own, of_rank_0; /* indices */
    int place, places;     /* this rank's among those of its host, and how many each host has */
} ht_hosts;

/* Every rank calls it. The caller frees `items`. It is right only in a job that ht_hosts_count has accepted. */
ht_hosts ht_hosts_gather(const ht_launch *launch);

/* Every rank calls it. It refuses a job whose hosts have different numbers of ranks. */
ht_status ht_hosts_count(const ht_team *team, const char *test, size_t *count, ht_error *error);

/* Every rank calls it, for what chance decides: --seed, but different in each of several launches that are pooled. */
uint64_t ht_hosts_seed(const ht_launch *launch, const ht_plan *plan);

/* The numbers below `count`, in an order that follows from the seed. The caller frees them. */
size_t *ht_shuffled(size_t count, uint64_t seed);

#endif
