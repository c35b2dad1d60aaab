/*
 * A team for any one-sided runtime, made from its barrier and a way to read another rank's memory. It cannot split:
 * in OpenSHMEM 1.4 and UPC every rank must take part in an allocation, and engine upcxx uses the world's team only.
 */
#ifndef HT_WORKER_API_ONE_SIDED_TEAM_H
#define HT_WORKER_API_ONE_SIDED_TEAM_H

#include "worker/api/team.h"

enum { HT_TEAM_BUFFER_BYTES = 8192 };

typedef struct {
    /* This rank's HT_TEAM_BUFFER_BYTES. The team's barrier makes stores to them visible to the others. */
    void *own;
    /* Copies the first `words` 8-byte words of a rank's buffer. */
    void (*fetch)(void *into, int rank, size_t words);
} ht_team_buffer;

/* Fills in the team's barrier, broadcast, allreduce, gather and swap. The buffer outlives the team. */
void ht_one_sided_team_init(ht_team *team, ht_team_buffer *buffer, void (*barrier)(const ht_team *team));

#endif
