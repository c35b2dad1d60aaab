/* Whom a rank exchanges blocks with in a halo or a neighbourhood collective, and which block arrives where. */
#ifndef HT_COMMON_PLAN_NEIGHBOURS_H
#define HT_COMMON_PLAN_NEIGHBOURS_H

#include "common/plan/plan.h"

/* Block i goes to destination i. Block j comes from source j, whose `arriving[j]` it was. A rank may recur. */
typedef struct ht_neighbours {
    int *destinations, *sources, *arriving;
    int out, in;
} ht_neighbours;

bool ht_plan_has_neighbours(const ht_plan *plan);

/* The most neighbours that any rank has, either way. */
int ht_plan_degree(const ht_plan *plan);

/* The plan has its ranks. */
ht_neighbours ht_neighbours_of(const ht_plan *plan, int rank);
void ht_neighbours_free(ht_neighbours *neighbours);

#endif
