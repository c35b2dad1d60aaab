#include "common/plan/neighbours.h"

#include <stdlib.h>

#include "common/base/alloc.h"

bool ht_plan_has_neighbours(const ht_plan *plan)
{
    return ht_plan_pattern(plan)->collective && HT_COLLECTIVES[plan->collective].shape.receives == HT_PART_NEIGHBOURS;
}

int ht_plan_degree(const ht_plan *plan)
{
    return plan->classic.list_neighbours ? plan->classic.max_degree : 2 * ht_grid_dims(&plan->grid, plan->ranks);
}

/* A graph's sources are in the order in which a rank that recurs sends, since that is the order in which MPI matches.
 */
static ht_neighbours lists_of(const ht_plan *plan, int rank)
{
    const int degree = ht_plan_degree(plan);
    int *lists = ht_new(3 * (size_t)degree, sizeof *lists);
    ht_neighbours self = {lists, lists + degree, lists + 2 * (size_t)degree, degree, degree};
    if (plan->classic.list_neighbours) {
        plan->classic.list_neighbours(plan, rank, &self);
        return self;
    }
    for (int face = 0; face < degree; face++) {
        self.arriving[face] = plan->comm == HT_COMM_GRAPH ? face : face ^ 1;
        self.destinations[face] = ht_grid_neighbour(&plan->grid, rank, face);
        self.sources[face] = ht_grid_neighbour(&plan->grid, rank, self.arriving[face] ^ 1);
    }
    return self;
}

/* The n-th edge from a source is the source's n-th edge to this rank. */
static int block_that_arrives(const ht_plan *plan, const ht_neighbours *own, int rank, int block)
{
    int earlier = 0, sent = 0;
    for (int i = 0; i < block; i++)
        earlier += own->sources[i] == own->sources[block];
    ht_neighbours source = lists_of(plan, own->sources[block]);
    while (sent < source.out && (source.destinations[sent] != rank || earlier-- > 0))
        sent++;
    ht_neighbours_free(&source);
    return sent;
}

ht_neighbours ht_neighbours_of(const ht_plan *plan, int rank)
{
    ht_neighbours self = lists_of(plan, rank);
    for (int block = 0; plan->classic.list_neighbours && block < self.in; block++)
        self.arriving[block] = block_that_arrives(plan, &self, rank, block);
    return self;
}

void ht_neighbours_free(ht_neighbours *neighbours)
{
    free(neighbours->destinations);
}
