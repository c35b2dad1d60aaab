/* A team of threads, built on the one-sided team, in which time passes only where a test says so. */
#ifndef UNIT_SUPPORT_RANKS_H
#define UNIT_SUPPORT_RANKS_H

#include "worker/api/team.h"

/* A barrier takes this long after the last rank's arrival, so a result that includes one is wrong. */
enum { MAX_RANKS = 70, BARRIER_NS = 777 };

/* It must not assert: cmocka fails a test by a jump within the main thread. */
typedef void rank_main(const ht_team *team, void *context);

/* Returns when every rank has. Rank r is on the host "node<r>". */
void run_ranks(int size, rank_main *body, void *context);

/* Moves the calling rank's clock on. */
void spend_ns(uint64_t time_ns);

/* What each of the calling rank's readings of the clock takes from now on; at first, nothing. */
void set_reading_ns(uint64_t time_ns);

#endif
