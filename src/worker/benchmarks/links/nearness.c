#include "worker/benchmarks/links/nearness.h"

#include <stdlib.h>

#include "common/base/alloc.h"

/* Two more switches and cables add about 0.3 us to InfiniBand's 1 us. */
#define STEP 1.15

/* Smaller groups come about by chance. Three quarters of the endpoints must be in larger ones. */
enum { MIN_GROUP = 3 };

static int quickest_first(const void *left, const void *right)
{
    const ht_route *a = left, *b = right;
    return (a->latency_ns > b->latency_ns) - (a->latency_ns < b->latency_ns);
}

/* A root holds its group's size, negated, and any other endpoint one that is nearer the root. */
static int *new_groups(int endpoints)
{
    int *groups = ht_new((size_t)endpoints, sizeof *groups);
    for (int i = 0; i < endpoints; i++)
        groups[i] = -1;
    return groups;
}

static int root_of(const int *groups, int endpoint)
{
    while (groups[endpoint] >= 0)
        endpoint = groups[endpoint];
    return endpoint;
}

static bool join(int *groups, const ht_route *route)
{
    const int one = root_of(groups, route->one), other = root_of(groups, route->other);
    const int larger = groups[one] < groups[other] ? one : other, smaller = one + other - larger;
    if (one == other)
        return false;
    groups[larger] += groups[smaller];
    groups[smaller] = larger;
    return true;
}

/* Kruskal's algorithm. */
static void keep_tree(ht_nearness *self)
{
    int *groups = new_groups(self->endpoints);
    const size_t count = self->count;
    qsort(self->routes, count, sizeof *self->routes, quickest_first);
    self->count = 0;
    for (size_t i = 0; i < count; i++)
        if (join(groups, &self->routes[i]))
            self->routes[self->count++] = self->routes[i];
    free(groups);
}

void ht_nearness_add(ht_nearness *nearness, ht_route route)
{
    const size_t capacity = 2 * (size_t)nearness->endpoints;
    if (!nearness->routes)
        nearness->routes = ht_new(capacity, sizeof *nearness->routes);
    if (nearness->count == capacity)
        keep_tree(nearness);
    nearness->routes[nearness->count++] = route;
}

static ht_switches switches_of(const int *groups, int endpoints)
{
    ht_switches found = {.leaf_of = ht_new((size_t)endpoints, sizeof(int))};
    int grouped = 0;
    for (int i = 0; i < endpoints; i++) {
        found.leaf_of[i] = groups[i] <= -MIN_GROUP ? found.leaves++ : -1;
        grouped -= groups[i] <= -MIN_GROUP ? groups[i] : 0;
    }
    for (int i = 0; i < endpoints; i++)
        found.leaf_of[i] = found.leaf_of[root_of(groups, i)];
    if (found.leaves < 2 || 4 * grouped < 3 * endpoints)
        ht_switches_free(&found);
    return found;
}

ht_switches ht_nearness_switches(ht_nearness *nearness)
{
    ht_switches found = {0};
    if (nearness->count == 0)
        return found;
    keep_tree(nearness);
    int *groups = new_groups(nearness->endpoints);
    for (size_t i = 0; found.leaves == 0 && i + 1 < nearness->count; i++) {
        join(groups, &nearness->routes[i]);
        if (nearness->routes[i + 1].latency_ns > STEP * nearness->routes[i].latency_ns)
            found = switches_of(groups, nearness->endpoints);
    }
    free(groups);
    return found;
}
