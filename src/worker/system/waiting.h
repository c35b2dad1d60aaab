/* How much of a test the ranks spent ready to run, with another process on their CPU. */
#ifndef HT_WORKER_SYSTEM_WAITING_H
#define HT_WORKER_SYSTEM_WAITING_H

#include "worker/api/team.h"

/* A rank that waits for this share of the time is on a busy CPU. */
#define HT_BUSY_SHARE 0.25

typedef struct {
    uint64_t at_ns, waited_ns;
} ht_waiting_mark;

typedef struct {
    int rank; /* that waited longest */
    double waited_ns, share;
    double own_share;
} ht_waiting;

ht_waiting_mark ht_waiting_now(void);

/* Every rank calls it. Where the kernel keeps no account, nobody has waited. */
ht_waiting ht_waiting_since(const ht_team *team, ht_waiting_mark start);

#endif
