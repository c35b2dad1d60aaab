/*
 * Reports a scan's pairs. A pair is finished only in the last pass over its block. Until then its figures so far are
 * kept ready to be written as a point, should the job be cut short. Those of the first block are saved as `partial`
 * records too, in case it is killed; for every block, that would double the largest files.
 */
#ifndef HT_WORKER_BENCHMARKS_LINKS_PAIR_DRAFTS_H
#define HT_WORKER_BENCHMARKS_LINKS_PAIR_DRAFTS_H

#include "worker/benchmarks/links/scan.h"

typedef struct {
    double min_mb_per_s, max_mb_per_s;
} ht_speed_range;

/* Rank 0 alone uses one. It must not move while a block is open. Rounds are told by their place in the block. */
typedef struct {
    const ht_scan *scan;
    size_t blocks, rounds; /* the blocks opened so far, and the rounds of the last */
    struct ht_round_draft *items;
    ht_speed_range earlier; /* of the blocks before */
} ht_pair_drafts;

ht_pair_drafts ht_pair_drafts_of(const ht_scan *scan);

void ht_pair_drafts_open(ht_pair_drafts *drafts, size_t rounds);
/* Reports the drafts that are left, as cut short. */
void ht_pair_drafts_close(ht_pair_drafts *drafts);

/* Both take the scan's figures for the round that it has just visited. */
void ht_pair_drafts_save(ht_pair_drafts *drafts, size_t place, int round);
void ht_pair_drafts_finish(ht_pair_drafts *drafts, size_t place, int round);

/* Of all pairs so far. */
ht_speed_range ht_pair_drafts_range(const ht_pair_drafts *drafts);

#endif
