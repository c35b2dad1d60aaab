#include "worker/benchmarks/links/pair_store.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/random.h"

/* An endpoint's places in the list. Two fast pairs each way are what clears it. */
enum { SLOWEST = 8, FASTEST = 2, SAMPLED = HT_PAIRS_KEPT_EACH - SLOWEST - 2 * FASTEST };
enum { SLOWEST_AT = SAMPLED, SENT_AT = SLOWEST_AT + SLOWEST, RECEIVED_AT = SENT_AT + FASTEST };

/* The lower, the more a pair deserves a place. */
typedef double rank_of(const ht_pair *pair);

static double by_lot(const ht_pair *pair)
{
    return (double)ht_hash(ht_hash(0, (uint64_t)pair->from), (uint64_t)pair->to);
}

static double by_slowness(const ht_pair *pair)
{
    return pair->log_speed;
}

static double by_speed(const ht_pair *pair)
{
    return -pair->log_speed;
}

static bool is_whole(const ht_pair_store *self)
{
    return self->rounds <= HT_PAIRS_KEPT_EACH || (size_t)self->endpoints * (size_t)self->rounds <= HT_PAIRS_KEPT_WHOLE;
}

/* No endpoint is paired with itself. */
static bool is_empty(const ht_pair *place)
{
    return place->from == place->to;
}

static void offer(ht_pair *places, int count, rank_of *rank, const ht_pair *pair)
{
    ht_pair *worst = places;
    for (ht_pair *place = places; place < places + count && !is_empty(worst); place++)
        worst = is_empty(place) || rank(place) > rank(worst) ? place : worst;
    if (is_empty(worst) || rank(pair) < rank(worst))
        *worst = *pair;
}

static ht_pair *places_of(const ht_pair_store *self, int endpoint)
{
    return self->list.items + (size_t)endpoint * HT_PAIRS_KEPT_EACH;
}

ht_pair_store ht_pair_store_of(int endpoints, int rounds)
{
    return (ht_pair_store){endpoints, .rounds = rounds};
}

void ht_pair_store_add(ht_pair_store *store, ht_pair pair)
{
    if (is_whole(store)) {
        ht_pair_list_add(&store->list, pair);
        return;
    }
    if (!store->list.items)
        store->list.items = ht_new((size_t)store->endpoints * HT_PAIRS_KEPT_EACH, sizeof(ht_pair));
    offer(places_of(store, pair.from), SAMPLED, by_lot, &pair);
    offer(places_of(store, pair.from) + SLOWEST_AT, SLOWEST, by_slowness, &pair);
    offer(places_of(store, pair.from) + SENT_AT, FASTEST, by_speed, &pair);
    offer(places_of(store, pair.to) + RECEIVED_AT, FASTEST, by_speed, &pair);
}

void ht_pair_store_close(ht_pair_store *store)
{
    if (is_whole(store) || !store->list.items)
        return;
    store->whole_below = ht_new((size_t)store->endpoints, sizeof *store->whole_below);
    for (int from = 0; from < store->endpoints; from++) {
        const ht_pair *slowest = places_of(store, from) + SLOWEST_AT;
        store->whole_below[from] = -INFINITY;
        for (const ht_pair *pair = slowest; pair < slowest + SLOWEST; pair++)
            store->whole_below[from] = fmaxf(store->whole_below[from], is_empty(pair) ? INFINITY : pair->log_speed);
    }
    const size_t count = store->list.count = (size_t)store->endpoints * HT_PAIRS_KEPT_EACH;
    ht_pair_list_sort(&store->list);
    store->list.count = 0;
    for (const ht_pair *pair = store->list.items; pair < store->list.items + count; pair++) {
        const ht_pair *last = store->list.count ? &store->list.items[store->list.count - 1] : NULL;
        if (!is_empty(pair) && !(last && last->from == pair->from && last->to == pair->to))
            store->list.items[store->list.count++] = *pair;
    }
}

void ht_pair_store_free(ht_pair_store *store)
{
    free(store->list.items);
    free(store->whole_below);
    *store = (ht_pair_store){0};
}
