#include "worker/api/one_sided_team.h"

#include <stdatomic.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/base/random.h"

/* Each level of the tree costs a barrier, so it is wide: two levels serve 1,024 ranks. */
enum { RADIX = 32, WORDS = HT_TEAM_BUFFER_BYTES / 8 };

static void fetch(const ht_team_buffer *buffer, void *into, int64_t rank, size_t bytes)
{
    uint64_t words[WORDS];
    buffer->fetch(words, (int)rank, ht_divide_up(bytes, 8));
    memcpy(into, words, bytes);
}

/* Copies the root's buffer, posted before a barrier, into every other. It ends with a barrier. */
static void pass_down(const ht_team *team, size_t bytes, int root)
{
    const ht_team_buffer *buffer = team->state;
    const int64_t place = ((int64_t)team->rank - root + team->size) % team->size;
    int64_t span = 1;
    while (span * RADIX < team->size)
        span *= RADIX;
    for (; span > 0; span /= RADIX) {
        const int64_t past_parent = place % (span * RADIX);
        if (place % span == 0 && past_parent != 0)
            fetch(buffer, buffer->own, (place - past_parent + root) % team->size, bytes);
        team->barrier(team);
    }
}

static void broadcast(const ht_team *team, void *data, size_t bytes, int root)
{
    const ht_team_buffer *buffer = team->state;
    for (size_t at = 0; at < bytes; at += HT_TEAM_BUFFER_BYTES) {
        const size_t part = ht_min(bytes - at, HT_TEAM_BUFFER_BYTES);
        if (team->rank == root)
            memcpy(buffer->own, (char *)data + at, part);
        team->barrier(team);
        pass_down(team, part, root);
        memcpy((char *)data + at, buffer->own, part);
    }
}

static void allreduce_part(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    const ht_team_buffer *buffer = team->state;
    const size_t bytes = count * sizeof *values;
    memcpy(buffer->own, values, bytes);
    team->barrier(team);

    for (int64_t span = 1; span < team->size; span *= RADIX) {
        const int64_t last = team->rank % (span * RADIX) == 0 ? team->rank + span * (RADIX - 1) : 0;
        for (int64_t child = team->rank + span; child <= last && child < team->size; child += span) {
            double others[WORDS];
            buffer->fetch(others, (int)child, count);
            ht_combine(values, others, count, reduction);
            memcpy(buffer->own, values, bytes);
        }
        team->barrier(team);
    }
    pass_down(team, bytes, 0);
    memcpy(values, buffer->own, bytes);
}

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    for (size_t at = 0; at < count; at += WORDS)
        allreduce_part(team, values + at, ht_min(count - at, WORDS), reduction);
}

static void gather(const ht_team *team, int first, int count, const void *mine, size_t bytes, void *all)
{
    const ht_team_buffer *buffer = team->state;
    memcpy(buffer->own, mine, bytes);
    team->barrier(team);
    for (int i = 0; team->rank == 0 && i < count; i++)
        fetch(buffer, (char *)all + (size_t)i * bytes, first + i, bytes);
    team->barrier(team);
}

/* A value comes with a hash of itself and its turn, so one that is old, or half written, is read again. */
static double swap(const ht_team *team, int peer, uint64_t turn, double value)
{
    const ht_team_buffer *buffer = team->state;
    const size_t slot = turn % 2 * 2; /* the peer may still be reading the last turn's */
    uint64_t words[4];
    memcpy(words, &value, sizeof value);
    volatile uint64_t *own = buffer->own;
    own[slot] = words[0];
    own[slot + 1] = ht_hash(ht_mix(turn), words[0]);
    atomic_thread_fence(memory_order_seq_cst);
    do
        buffer->fetch(words, peer, HT_COUNT(words));
    while (words[slot + 1] != ht_hash(ht_mix(turn), words[slot]));
    memcpy(&value, &words[slot], sizeof value);
    return value;
}

void ht_one_sided_team_init(ht_team *team, ht_team_buffer *buffer, void (*barrier)(const ht_team *team))
{
    team->state = buffer;
    team->thread_level = HT_THREAD_SINGLE;
    team->barrier = barrier;
    team->broadcast = broadcast;
    team->allreduce = allreduce;
    team->gather = gather;
    team->swap = swap;
}
