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

extern const ht_kernel HT_UPC_TRANSFERS[], HT_UPC_COLLECTIVES[];

const ht_engine *ht_upc_engine(void);

#endif
