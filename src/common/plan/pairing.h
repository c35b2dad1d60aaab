/* Which rank talks to which. */
#ifndef HT_COMMON_PLAN_PAIRING_H
#define HT_COMMON_PLAN_PAIRING_H

#include "common/base/status.h"
#include "common/base/units.h"
#include "common/plan/catalog.h"

typedef enum {
    HT_PAIRS_HALVES,
    HT_PAIRS_NEIGHBOURS,
    HT_PAIRS_ONE,
    HT_PAIRS_ALL_TO_ONE,
    /* From here on, the benchmark draws each rank's peers anew for every round. */
    HT_PAIRS_RANDOM,
    HT_PAIRS_RANDOM_HALVES,
    HT_PAIRS_RANDOM_RING
} ht_pairs_kind;

typedef struct {
    ht_pairs_kind kind;
    int origin, target; /* of HT_PAIRS_ONE; HT_PAIRS_ALL_TO_ONE has a target alone */
    int count;          /* where it is not 0, only the first ranks make up the pairs; or so many are drawn */

    /* Where a fan of sends has several targets, each with as many origins: every rank's target, and a target's own. */
    const int *target_of;
    int targets;
} ht_pairs;

/* The origin starts each iteration: it sends first, or makes the one-sided calls. */
typedef enum { HT_ROLE_IDLE, HT_ROLE_ORIGIN, HT_ROLE_TARGET } ht_role;

typedef struct {
    ht_role role;
    int peer; /* -1 when idle; of several origins, the first */
} ht_assignment;

ht_status ht_pairs_parse(const char *text, ht_pairs *pairs, ht_error *error);
ht_label ht_pairs_label(const ht_pairs *pairs);
/* The rank in a label of HT_PAIRS_ALL_TO_ONE; NULL for any other label, and for none. */
const char *ht_pairs_label_target(const char *label);

/* Then a rank's assignment has no peer, until the benchmark draws one. */
bool ht_pairs_are_drawn(const ht_pairs *pairs);

/* Refuses a pair that names a rank which the job lacks. */
ht_status ht_pairs_check(const ht_pairs *pairs, int ranks, ht_error *error);
int ht_pairs_count(const ht_pairs *pairs, int ranks);
int ht_pairs_origins_per_target(const ht_pairs *pairs, int ranks);
ht_assignment ht_pairs_assignment(const ht_pairs *pairs, int ranks, int rank);

/* The other `ranks - 1` ranks, in the order in which `rank` visits them in an all-to-all. */
void ht_order_peers(ht_order order, uint64_t seed, int ranks, int rank, int *peers);

#endif
