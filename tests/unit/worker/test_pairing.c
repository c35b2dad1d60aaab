#include "support/unit.h"

static void assert_peers(const char *how, const int peers[5])
{
    const ht_pairs *pairs = &plan_of("--pairs %s", how)->pairs;
    for (int rank = 0; rank < 5; rank++)
        assert_int_equal(ht_pairs_assignment(pairs, 5, rank).peer, peers[rank]);
}

TEST(five_ranks_pair_as_the_help_says)
{
    assert_peers("halves", (int[]){2, 3, 0, 1, -1});
    assert_peers("neighbours", (int[]){1, 0, 3, 2, -1});
    assert_peers("neighbors", (int[]){1, 0, 3, 2, -1});
    assert_peers("4:1", (int[]){-1, 4, -1, -1, 1});
    assert_int_equal(ht_pairs_assignment(&plan_of("--pairs 4:1")->pairs, 5, 4).role, HT_ROLE_ORIGIN);
    assert_int_equal(ht_pairs_assignment(&plan_of("--pairs halves")->pairs, 5, 0).role, HT_ROLE_ORIGIN);
    assert_string_equal(ht_pairs_label(&plan_of("--pairs 4:1")->pairs).text, "4:1");
}

static void assert_symmetric(const ht_pairs *pairs, int ranks, int count)
{
    int origins = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const ht_assignment assignment = ht_pairs_assignment(pairs, ranks, rank);
        assert_int_equal(assignment.role == HT_ROLE_IDLE, assignment.peer == -1);
        if (assignment.role == HT_ROLE_IDLE)
            continue;
        assert_in_range(assignment.peer, 0, ranks - 1);
        const ht_assignment other = ht_pairs_assignment(pairs, ranks, assignment.peer);
        assert_int_equal(other.peer, rank);
        assert_int_not_equal(other.role, assignment.role);
        origins += assignment.role == HT_ROLE_ORIGIN;
    }
    assert_int_equal(origins, count);
    assert_int_equal(ht_pairs_count(pairs, ranks), count);
}

TEST(every_rank_is_its_partners_only_partner_in_the_other_role)
{
    for (int ranks = 2; ranks < 200; ranks++) {
        const int origin = (int)random_below((uint64_t)ranks), distance = 1 + (int)random_below((uint64_t)ranks - 1);
        assert_symmetric(&plan_of("--pairs halves")->pairs, ranks, ranks / 2);
        assert_symmetric(&plan_of("--pairs neighbours")->pairs, ranks, ranks / 2);
        assert_symmetric(&plan_of("--pairs %d:%d", origin, (origin + distance) % ranks)->pairs, ranks, 1);
    }
}

TEST(a_pair_that_cannot_exist_is_refused)
{
    const char *const bad[] = {"1:1", "0:", ":1", "-1:0", "0:1:2", "A:B", "0:2147483648", "half", ""};
    ht_error error;
    for (size_t i = 0; i < HT_COUNT(bad); i++)
        assert_int_equal(ht_pairs_parse(bad[i], &(ht_pairs){0}, &error), HT_USAGE);
    assert_int_equal(ht_pairs_check(&plan_of("--pairs 0:3")->pairs, 4, &error), HT_OK);
    assert_int_equal(ht_pairs_check(&plan_of("--pairs 0:4")->pairs, 4, &error), HT_USAGE);
    assert_int_equal(ht_pairs_check(&plan_of("--pairs 4:0")->pairs, 4, &error), HT_USAGE);
    assert_contains(error.message, "0 to 3");
}
