/* The one-sided team's collectives, at sizes on both sides of a level of its tree, back to back with no barrier
 * between. */
#include "support/ranks.h"
#include "support/unit.h"
#include "worker/api/one_sided_team.h"

static _Atomic int wrong, finished;

static void at_every_size(rank_main *body)
{
    const int sizes[] = {1, 2, 3, 32, 33, 70};
    for (size_t i = 0; i < HT_COUNT(sizes); i++) {
        wrong = finished = 0;
        run_ranks(sizes[i], body, NULL);
        assert_int_equal(wrong, 0);
        assert_int_equal(finished, sizes[i]);
    }
}

static unsigned char byte_of(int rank, size_t at)
{
    return (unsigned char)((size_t)rank + 1 + at % 251);
}

static void broadcast_once(const ht_team *team, size_t bytes, int root)
{
    unsigned char data[3 * HT_TEAM_BUFFER_BYTES];
    for (size_t at = 0; at <= bytes; at++)
        data[at] = byte_of(team->rank, at);
    team->broadcast(team, data, bytes, root);
    for (size_t at = 0; at <= bytes; at++)
        if (data[at] != byte_of(at < bytes ? root : team->rank, at))
            wrong++;
}

static void broadcast_all(const ht_team *team, void *context)
{
    (void)context;
    for (int root = 0; root < team->size; root++)
        broadcast_once(team, (size_t)(root + 5) % 19, root);
    broadcast_once(team, HT_TEAM_BUFFER_BYTES, team->size / 2);
    broadcast_once(team, 2 * HT_TEAM_BUFFER_BYTES + 3, team->size - 1);
    finished++;
}

TEST(a_broadcast_from_any_root_delivers_its_bytes_and_no_more)
{
    at_every_size(broadcast_all);
}

static void reduce_all(const ht_team *team, void *context)
{
    enum { COUNT = 2 * HT_TEAM_BUFFER_BYTES / 8 + 5 };
    const int size = team->size;
    const double of_ranks[] = {[HT_MIN] = 0, [HT_MAX] = size - 1, [HT_SUM] = size * (size - 1) / 2.0};
    (void)context;
    for (ht_reduction reduction = HT_MIN; reduction <= HT_SUM; reduction++) {
        /* Each rank holds the least and the greatest of some element. */
        double values[COUNT];
        for (int i = 0; i < COUNT; i++)
            values[i] = (team->rank + i) % size - i;
        team->allreduce(team, values, COUNT, reduction);
        for (int i = 0; i < COUNT; i++)
            if (values[i] != of_ranks[reduction] - i * (reduction == HT_SUM ? size : 1))
                wrong++;
    }
    finished++;
}

TEST(a_reduction_larger_than_the_teams_buffer_counts_every_rank_once)
{
    at_every_size(reduce_all);
}

static void gather_range(const ht_team *team, int first, size_t bytes)
{
    unsigned char mine[HT_MAX_GATHERED_BYTES] = {0};
    const int count = team->size - first;
    unsigned char *all = team->rank == 0 ? calloc((size_t)count, bytes) : NULL;
    for (size_t at = 0; at < bytes; at++)
        mine[at] = byte_of(team->rank, at);
    team->gather(team, first, count, mine, bytes, all);
    for (size_t at = 0; all && at < (size_t)count * bytes; at++)
        if (all[at] != byte_of(first + (int)(at / bytes), at % bytes))
            wrong++;
    free(all);
}

static void gather_all(const ht_team *team, void *context)
{
    (void)context;
    gather_range(team, 0, HT_MAX_GATHERED_BYTES);
    gather_range(team, team->size / 2, 13);
    finished++;
}

TEST(a_gather_brings_a_range_of_ranks_in_order)
{
    at_every_size(gather_all);
}

static void agree_all(const ht_team *team, void *context)
{
    const int first = team->size / 2;
    ht_error error, lowest;
    (void)context;
    ht_error_set(&error, "rank %d", team->rank);
    ht_error_set(&lowest, "rank %d", first);
    wrong += ht_team_agree(team, HT_OK, &error) != HT_OK;
    const ht_status own = team->rank < first ? HT_OK : team->rank == first ? HT_USAGE : HT_CORRUPT;
    wrong += ht_team_agree(team, own, &error) != HT_USAGE || strcmp(error.message, lowest.message) != 0;
    finished++;
}

TEST(all_ranks_agree_on_the_failure_of_the_lowest)
{
    at_every_size(agree_all);
}

static void split_all(const ht_team *team, void *context)
{
    ht_team part;
    ht_error error;
    (void)context;
    wrong += ht_team_split(team, team->rank % 2, &part, &error) != HT_USAGE || !strstr(error.message, "cannot split");
    finished++;
}

TEST(a_split_is_refused_with_the_reason)
{
    at_every_size(split_all);
}
