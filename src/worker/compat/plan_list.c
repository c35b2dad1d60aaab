/* A launch's plans, and the sink that prints a classic program's text. */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "worker/compat/classic.h"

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
    free(list->state);
}

typedef struct {
    ht_sink sink;
    ht_plan_list *list;
} list_sink;

static ht_status write_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    ht_plan_list *list = ((list_sink *)sink)->list;
    const ht_status status = list->print(list, record, error);
    return status ? status : ht_flush_stdout(error);
}

ht_sink *ht_plan_list_sink(ht_plan_list *list)
{
    list_sink *self = ht_new(1, sizeof *self);
    *self = (list_sink){{write_record, ht_sink_free}, list};
    return &self->sink;
}
