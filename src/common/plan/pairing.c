#include "common/plan/pairing.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/names.h"
#include "common/base/random.h"

#define ALL_TO "all:"

static const char *const KINDS[] = {
    [HT_PAIRS_HALVES] = "halves", [HT_PAIRS_NEIGHBOURS] = "neighbours", [HT_PAIRS_ONE] = "A:B"};

static const char *const DRAWN[] = {
    [HT_PAIRS_RANDOM] = "random", [HT_PAIRS_RANDOM_HALVES] = "random-halves", [HT_PAIRS_RANDOM_RING] = "random-ring"};

static ht_status parse_rank(const char *text, int *rank, ht_error *error)
{
    uint64_t value = 0;
    if (ht_units_parse(text, HT_UNIT_COUNT, &value, error) != HT_OK || value > INT_MAX)
        return ht_fail(error, HT_USAGE, "'%.60s' is not a rank; a pair is written as in 0:3", text);
    *rank = (int)value;
    return HT_OK;
}

static ht_status parse_one_pair(const char *text, ht_pairs *pairs, ht_error *error)
{
    char *copy = ht_format("%s", text), *second = copy;
    pairs->kind = HT_PAIRS_ONE;
    ht_status status = parse_rank(strsep(&second, ":"), &pairs->origin, error);
    if (!status)
        status = parse_rank(second, &pairs->target, error);
    free(copy);
    if (!status && pairs->origin == pairs->target)
        return ht_fail(error, HT_USAGE, "rank %d cannot be paired with itself", pairs->origin);
    return status;
}

ht_status ht_pairs_parse(const char *text, ht_pairs *pairs, ht_error *error)
{
    if (strchr(text, ':'))
        return parse_one_pair(text, pairs, error);

    const ht_names names = HT_NAMES(KINDS);
    int kind = 0;
    const ht_status status =
        ht_names_choose(&names, "pairing", strcmp(text, "neighbors") == 0 ? "neighbours" : text, &kind, error);
    if (!status)
        *pairs = (ht_pairs){.kind = (ht_pairs_kind)kind};
    return status;
}

ht_label ht_pairs_label(const ht_pairs *pairs)
{
    ht_label label;
    if (pairs->kind == HT_PAIRS_ONE)
        snprintf(label.text, sizeof label.text, "%d:%d", pairs->origin, pairs->target);
    else if (pairs->target_of)
        snprintf(label.text, sizeof label.text, "all-to-host");
    else if (pairs->kind == HT_PAIRS_ALL_TO_ONE)
        snprintf(label.text, sizeof label.text, ALL_TO "%d", pairs->target);
    else
        snprintf(label.text, sizeof label.text, "%s", (ht_pairs_are_drawn(pairs) ? DRAWN : KINDS)[pairs->kind]);
    return label;
}

const char *ht_pairs_label_target(const char *label)
{
    return label && strncmp(label, ALL_TO, strlen(ALL_TO)) == 0 ? label + strlen(ALL_TO) : NULL;
}

bool ht_pairs_are_drawn(const ht_pairs *pairs)
{
    return pairs->kind >= HT_PAIRS_RANDOM;
}

ht_status ht_pairs_check(const ht_pairs *pairs, int ranks, ht_error *error)
{
    if (pairs->kind == HT_PAIRS_ONE && (pairs->origin >= ranks || pairs->target >= ranks))
        return ht_fail(error, HT_USAGE, "--pairs %s names a rank that this job lacks: its ranks are 0 to %d",
                       ht_pairs_label(pairs).text, ranks - 1);
    if (pairs->kind == HT_PAIRS_ALL_TO_ONE && pairs->target >= ranks)
        return ht_fail(error, HT_USAGE, "the target, %d, is a rank that this job lacks: its ranks are 0 to %d",
                       pairs->target, ranks - 1);
    if (pairs->count > ranks / 2)
        return ht_fail(error, HT_USAGE, "%d pairs need %lld ranks, and this job has %d", pairs->count,
                       2LL * pairs->count, ranks);
    return HT_OK;
}

int ht_pairs_origins_per_target(const ht_pairs *pairs, int ranks)
{
    if (pairs->kind == HT_PAIRS_RANDOM_RING)
        return 2;
    if (pairs->target_of)
        return ranks / pairs->targets - 1;
    return pairs->kind == HT_PAIRS_ALL_TO_ONE && ranks > 1 ? ranks - 1 : 1;
}

int ht_pairs_count(const ht_pairs *pairs, int ranks)
{
    if (pairs->kind == HT_PAIRS_ALL_TO_ONE)
        return ranks - (pairs->target_of ? pairs->targets : 1);
    return pairs->kind == HT_PAIRS_ONE ? 1 : pairs->count ? pairs->count : ranks / 2;
}

static ht_assignment look_up(const int *target_of, int rank)
{
    if (target_of[rank] != rank)
        return (ht_assignment){HT_ROLE_ORIGIN, target_of[rank]};
    int origin = 0;
    while (origin == rank || target_of[origin] != rank)
        origin++;
    return (ht_assignment){HT_ROLE_TARGET, origin};
}

ht_assignment ht_pairs_assignment(const ht_pairs *pairs, int ranks, int rank)
{
    const ht_assignment idle = {HT_ROLE_IDLE, -1};
    const int half = ht_pairs_count(pairs, ranks);

    if (ht_pairs_are_drawn(pairs))
        return (ht_assignment){HT_ROLE_ORIGIN, -1};
    if (pairs->target_of)
        return look_up(pairs->target_of, rank);
    if (pairs->kind == HT_PAIRS_ALL_TO_ONE)
        return rank == pairs->target ? (ht_assignment){HT_ROLE_TARGET, (rank + 1) % ranks}
                                     : (ht_assignment){HT_ROLE_ORIGIN, pairs->target};
    if (pairs->kind == HT_PAIRS_ONE) {
        if (rank == pairs->origin)
            return (ht_assignment){HT_ROLE_ORIGIN, pairs->target};
        return rank == pairs->target ? (ht_assignment){HT_ROLE_TARGET, pairs->origin} : idle;
    }
    if (rank >= 2 * half)
        return idle;
    if (pairs->kind == HT_PAIRS_NEIGHBOURS)
        return (ht_assignment){rank % 2 ? HT_ROLE_TARGET : HT_ROLE_ORIGIN, rank ^ 1};
    return rank < half ? (ht_assignment){HT_ROLE_ORIGIN, rank + half} : (ht_assignment){HT_ROLE_TARGET, rank - half};
}

void ht_order_peers(ht_order order, uint64_t seed, int ranks, int rank, int *peers)
{
    uint64_t random = ht_hash(ht_mix(seed), (uint64_t)rank);
    for (int i = 0; i < ranks - 1; i++) {
        /* Fisher and Yates's shuffle, from the inside out. */
        const int place = order == HT_ORDER_RANDOM ? (int)(ht_random_next(&random) % (uint64_t)(i + 1)) : i;
        if (place != i)
            peers[i] = peers[place];
        peers[place] = (int)(((int64_t)rank + 1 + i) % ranks);
    }
}
