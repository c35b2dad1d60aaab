/* What the files of halftrip-upc share. They, and the headers that they include, keep to C99 and UPC 1.2. */
#ifndef HT_ENGINES_UPC_RUNTIME_H
#define HT_ENGINES_UPC_RUNTIME_H

#include <upc_relaxed.h>

/* Berkeley UPC reserves this word, which names a member of the team. So UPC code cannot use that member. */
#undef barrier
#define barrier team_barrier

#include "worker/api/engine.h"

#ifdef __UPC_NB__
#include <upc_nb.h>
#define NON_BLOCKING(...) __VA_ARGS__
#else
/* UPC 1.2 has no such copies. Their operations are then not offered, and a concurrent all-to-all blocks. */
#define NON_BLOCKING(...)
#define upc_memput_nbi upc_memput
#define upc_memget_nbi upc_memget
#define upc_synci() ((void)0)
#endif

/* Where transfers are done in software, they arrive only while the thread polls. */
#ifdef __BERKELEY_UPC__
#define POLL() upc_poll()
#else
#define POLL() ((void)0)
#endif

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

extern const ht_kernel HT_UPC_TRANSFERS[], HT_UPC_COLLECTIVES[], HT_UPC_HALOS[];

const ht_engine *ht_upc_engine(void);

#endif
