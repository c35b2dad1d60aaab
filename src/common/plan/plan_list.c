#include "common/plan/plan_list.h"

#include <stdlib.h>

#include "common/base/alloc.h"

ht_plan *ht_plan_list_add(ht_plan_list *list, const ht_plan *plan)
{
    list->plans = ht_resize(list->plans, list->count + 1, sizeof *list->plans);
    list->plans[list->count] = *plan;
    return &list->plans[list->count++];
}

void ht_plan_list_free(ht_plan_list *list)
{
    free(list->plans);
    free(list->answer);
    free(list->options);
    free(list->shared);
    free(list->spans);
}
