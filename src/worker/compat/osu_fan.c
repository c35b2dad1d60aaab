/* osu_bw_fan_in and osu_bw_fan_out: each rank of one host is the target of those that have its place on the others. */
#include <stdlib.h>
#include <string.h>

#include "worker/benchmarks/load/hosts.h"
#include "worker/compat/osu.h"
#include "worker/system/node.h"

typedef struct {
    ht_short_host host;
    int place;
} rank_place;

typedef struct {
    ht_short_host first; /* by name, of the hosts seen so far */
    int *rank_at;        /* by place, on that host */
    int *place_of;       /* by rank */
} search;

/* No rank of the host that comes first has been seen before that host takes the lead, so all of them stay. */
static void note_rank(void *context, int rank, const void *its)
{
    search *self = context;
    const rank_place *other = its;
    if (strcmp(other->host.name, self->first.name) < 0 || rank == 0)
        self->first = other->host;
    if (other->host.hash == self->first.hash)
        self->rank_at[other->place] = rank;
    self->place_of[rank] = other->place;
}

ht_status ht_osu_find_fans(ht_plan_list *list, const ht_team *team, ht_error *error)
{
    const char *name = list->plans->classic.name;
    size_t hosts = 0;
    if (ht_hosts_count(team, name, &hosts, error))
        return HT_USAGE;
    const ht_node node = ht_node_find(team, -1);
    if (node.ranks == team->size)
        return ht_fail(error, HT_USAGE,
                       "%s needs at least 2 hosts, and this job has 1\n  for the ranks of one host, use the test %s",
                       name, list->plans->test);

    ht_osu_request *request = list->options =
        ht_resize(list->options, 1, sizeof *request + (size_t)team->size * sizeof *request->target_of);
    search found = {.rank_at = ht_new((size_t)node.ranks, sizeof(int)), .place_of = request->target_of};
    const rank_place own = {ht_own_host(team), node.place};
    ht_team_visit(team, &own, sizeof own, true, note_rank, &found);
    for (int rank = 0; rank < team->size; rank++)
        request->target_of[rank] = found.rank_at[found.place_of[rank]];
    free(found.rank_at);

    for (ht_plan *plan = list->plans; plan < list->plans + list->count; plan++)
        plan->pairs = (ht_pairs){HT_PAIRS_ALL_TO_ONE, .target = request->target_of[0],
                                 .target_of = node.ranks > 1 ? request->target_of : NULL, .targets = node.ranks};
    return HT_OK;
}

/* OSU's time is the mean over the senders. A fan-out's receivers are timed too, and can end before their sender. */
static double senders_mean_ns(const ht_plan *plan, const int *target_of, const ht_point_record *point)
{
    const bool targets_send = ht_flows_to_origin(plan->pattern, plan->op);
    double sum_ns = 0, senders = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        if ((target_of[rank] == rank) == targets_send) {
            sum_ns += point->by_rank_ns[rank];
            senders++;
        }
    }
    return sum_ns / senders;
}

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    const ht_osu_request *request = list->options;
    ht_record shown = *record;
    if (record->type == HT_RECORD_TEST && record->as.test.id == 0)
        fprintf(stderr, "halftrip: the values are in MB/s, although OSU's heading for %s says latency\n",
                request->program->name);
    if (record->type == HT_RECORD_POINT && record->as.point.by_rank_ns)
        shown.as.point.over_ranks.mean_ns = senders_mean_ns(list->plans, request->target_of, &record->as.point);
    return ht_osu_print(list, &shown, error);
}

ht_sink *ht_osu_fan_screen(ht_plan_list *list)
{
    return ht_classic_sink(list, print);
}
