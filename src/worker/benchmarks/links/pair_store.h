/*
 * Keeps what a diagnosis needs of a scan's pairs, in memory that grows with the endpoints and not with the pairs. A
 * small scan is kept whole. Of a large one it keeps each endpoint's slowest and fastest pairs, and a sample of the
 * others.
 */
#ifndef HT_WORKER_BENCHMARKS_LINKS_PAIR_STORE_H
#define HT_WORKER_BENCHMARKS_LINKS_PAIR_STORE_H

#include "worker/benchmarks/links/pairs.h"

enum { HT_PAIRS_KEPT_WHOLE = 128 * 128, HT_PAIRS_KEPT_EACH = 22 };

typedef struct {
    int endpoints, rounds;
    ht_pair_list list;
    float *whole_below; /* by sender, or NULL for all: every pair under this log speed is in the list */
} ht_pair_store;

ht_pair_store ht_pair_store_of(int endpoints, int rounds);
void ht_pair_store_add(ht_pair_store *store, ht_pair pair);

/* After the last pair: completes `list` and `whole_below`. */
void ht_pair_store_close(ht_pair_store *store);
void ht_pair_store_free(ht_pair_store *store);

#endif
