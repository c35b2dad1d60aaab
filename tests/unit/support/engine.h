/* An engine for ranks that are threads. It copies memory, in the time and with the faults that a script gives. */
#ifndef UNIT_SUPPORT_ENGINE_H
#define UNIT_SUPPORT_ENGINE_H

#include "support/ranks.h"
#include "worker/api/engine.h"

/* A sweep starts with these, to observe the transport. They are faithful and take no time: a script starts after them.
 */
enum { CONTACT_ITERATIONS = 2 };

typedef struct {
    uint64_t iterations, bytes;
} contact;

/* One operation on one slot. */
typedef struct {
    const ht_job *job;
    uint64_t iteration; /* of the calling rank, from 0, untimed ones included */
    int slot;
    unsigned char *from, *to;
    unsigned char *fetched; /* where an atomic leaves what `to` held, or NULL */
    size_t bytes;
} transfer;

typedef struct {
    int ranks;                                                   /* 0 is 2 */
    uint64_t iteration_ns[MAX_RANKS];                            /* by rank */
    uint64_t (*delay_ns)(const ht_job *job, uint64_t iteration); /* added to that */
    void (*move)(transfer *move);                                /* in place of `deliver` */
    bool local_completion, timed_at_target;                      /* as the kernel says of itself */
    bool collectives;        /* it has those too; they move nothing, so they need --verify off */
    int rank_without_memory; /* whose `open` fails, unless it is 0 */
} list;

/* Carries the operation out faithfully. */
void deliver(transfer *move);

/* It lasts until the next call, and the script must too. */
const ht_engine *scripted_engine(const list *with);

/* How many iterations the rank has run on that engine since its first contact. */
uint64_t iterations_run(int rank);
contact first_contact(int rank);

#endif
