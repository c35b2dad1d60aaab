/* What the files of halftrip-upc share. They, and the headers that they include, keep to C99 and UPC 1.2. */
#ifndef HT_ENGINES_UPC_RUNTIME_H
#define HT_ENGINES_UPC_RUNTIME_H

#include <upc_relaxed.h>

/* Berkeley UPC reserves this word, which names a member of the team. So UPC code cannot use that member. */
#undef barrier
#define barrier team_barrier

#include "worker/api/engine.h"

/* clang-format off */
/* A place in one thread's shared memory. */
typedef shared [] char *ht_upc_address;
typedef strict shared [] long *ht_upc_flag;
/* clang-format on */

typedef struct {
    ht_upc_address allocation;
    ht_upc_address *regions;         /* by thread; only those of this thread's peers are filled in */
    ht_upc_flag own_flag, peer_flag; /* the last turn whose data has arrived there */
    long turn;
} ht_upc_state;

const ht_engine *ht_upc_engine(void);
const ht_kernels *const *ht_upc_more_kernels(void);

ht_status ht_upc_open(ht_job *job, ht_error *error);
void ht_upc_configure(ht_job *job);
void ht_upc_quiesce(ht_job *job);
void ht_upc_close(ht_job *job);

#endif
