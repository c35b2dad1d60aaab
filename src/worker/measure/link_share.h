/* A sweep's best bandwidth between hosts, beside what the adapters that carried it can do. */
#ifndef HT_WORKER_MEASURE_LINK_SHARE_H
#define HT_WORKER_MEASURE_LINK_SHARE_H

#include "common/fabric/carriers.h"
#include "worker/measure/test.h"

typedef struct {
    const ht_test *test; /* NULL where the test has no such figure */
    bool over_tcp;

    /* On the first rank of each host. */
    ht_adapters adapters;
    ht_counters *before;

    /* On rank 0. */
    ht_share_record best;
    double pair_bytes; /* that each pair has moved in timed iterations, in one direction */
    ht_carriers slowest;
} ht_link_share;

/* Every rank calls it before the sweep. `transport` may be NULL. */
void ht_link_share_open(ht_link_share *self, const ht_test *test, const char *transport);
void ht_link_share_close(ht_link_share *self);

/* Every rank calls it for each point, before that is reported. The last point gets `link_share`, on rank 0. */
void ht_link_share_add(ht_link_share *self, ht_point_record *point, bool is_last);

#endif
