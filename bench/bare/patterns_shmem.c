/* The bare loops of engine shmem: see patterns.h. They are linked with the empty library alone. */
#include "../empty/shmem_calls.h"
#include "patterns.h"

enum { AT_LEAST = 5, RANKS = 2 };

static _Alignas(STRIDE) char source[SIDE], destination[SIDE];
static long flag;
static int peers[RANKS];

static void single(long iterations)
{
    while (iterations--) {
        shmem_putmem(destination, source, BYTES, PEER);
        shmem_quiet();
    }
}

static void round_trip(long iterations)
{
    static long turns;
    for (long turn = turns + 1, last = turns += iterations; turn <= last; turn++) {
        shmem_putmem(destination, source, BYTES, PEER);
        shmem_fence();
        shmem_long_atomic_set(&flag, turn, PEER);
        shmem_long_wait_until(&flag, AT_LEAST, turn);
    }
}

static void stream(long iterations)
{
    while (iterations--) {
        for (long at = 0; at < SIDE; at += STRIDE)
            shmem_putmem(destination + at, source + at, BYTES, PEER);
        shmem_quiet();
    }
}

static void alltoall(long iterations)
{
    const int *const end = peers + shmem_n_pes() - 1;
    while (iterations--) {
        for (const int *peer = peers; peer < end; peer++) {
            shmem_putmem(destination, source, BYTES, *peer);
            shmem_quiet();
        }
    }
}

static void collective(long iterations)
{
    static int sums[BYTES / sizeof(int)], terms[BYTES / sizeof(int)], work[WINDOW];
    static long sync[WINDOW];
    while (iterations--)
        shmem_int_sum_to_all(sums, terms, BYTES / sizeof(int), 0, 0, RANKS, work, sync);
}

static void overlap(long iterations)
{
    while (iterations--) {
        shmem_putmem_nbi(destination, source, BYTES, PEER);
        compute(no_work);
        shmem_quiet();
    }
}

static const pattern PATTERNS[] = {
    {"shmem single", single},         {"shmem round trip", round_trip}, {"shmem exchange", round_trip},
    {"shmem stream", stream},         {"shmem bistream", stream},       {"shmem all-to-all", alltoall},
    {"shmem collective", collective}, {"shmem overlap", overlap},       {NULL, NULL},
};

int main(int argc, char **argv)
{
    shmem_init();
    peers[0] = PEER;
    return time_patterns(PATTERNS, argc, argv);
}
