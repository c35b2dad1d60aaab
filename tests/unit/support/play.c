#include "support/play.h"

#include "worker/select.h"

static recording recorded;

typedef struct {
    const ht_plan *plan;
    ht_selection selection;
    ht_status statuses[MAX_RANKS];
    ht_error errors[MAX_RANKS];
} sweep_call;

static ht_status record_one(ht_sink *sink, const ht_record *record, ht_error *error)
{
    (void)sink;
    FILE *json = ht_must(fmemopen(recorded.json, sizeof recorded.json, "a"));
    ht_print_jsonl(json, record, &(unsigned){0});
    if (fclose(json) != 0 || recorded.point_count == MAX_POINTS)
        return ht_fail(error, HT_FAILED, "the recording is full");
    if (record->type != HT_RECORD_POINT)
        return HT_OK;

    const size_t index = recorded.point_count++;
    ht_point_record *point = &recorded.points[index];
    *point = record->as.point;
    point->of = NULL;
    if (point->reason) {
        ht_error_set(&recorded.reasons[index], "%s", point->reason);
        point->reason = recorded.reasons[index].message;
    }
    if (point->samples_ns.items)
        point->samples_ns.items =
            memcpy(recorded.samples_ns[index], point->samples_ns.items, point->samples_ns.count * sizeof(double));
    return HT_OK;
}

static ht_status close_recorder(ht_sink *sink, ht_error *error)
{
    (void)sink;
    (void)error;
    return HT_OK;
}

static void sweep_as_rank(const ht_team *team, void *context)
{
    sweep_call *call = context;
    ht_sink recorder = {.write = record_one, .close = close_recorder};
    ht_reporter reporter = {0};
    if (team->rank == 0)
        ht_reporter_add(&reporter, &recorder);

    ht_launch launch;
    /* The clock is assessed at 1 ns. After that readings are free, so that results are exact. */
    set_reading_ns(1);
    ht_launch_describe(&launch, team, (char *[]){"scripted", NULL});
    set_reading_ns(0);
    launch.options = &last_options.launch;
    launch.launched = ht_launched_by();
    /* Rotating past a real cache would take long, and differently so on each machine. */
    launch.geometry.cache_bytes = 64 * HT_KIB;
    call->statuses[team->rank] =
        ht_run_plan(&launch, call->plan, &call->selection, &reporter, &call->errors[team->rank]);
    ht_launch_free(&launch);
    ht_reporter_close(&reporter, &(ht_error){""});
}

const recording *play(const list *with, ht_plan *plan)
{
    const int ranks = with->ranks ? with->ranks : 2;
    const ht_engine *const engines[] = {scripted_engine(with), NULL};
    sweep_call call = {.plan = plan};
    memset(&recorded, 0, sizeof recorded);
    if (ht_select(engines, plan, &call.selection, &recorded.error) != HT_OK)
        fail_msg("%s", recorded.error.message);

    /* A scripted clock stands still while a rank watches it. */
    if (ht_plan_pattern(plan)->collective)
        plan->start = HT_START_BARRIER;
    plan->ranks = ranks;
    run_ranks(ranks, sweep_as_rank, &call);
    recorded.status = call.statuses[0];
    recorded.error = call.errors[0];
    for (int rank = 1; rank < ranks; rank++) {
        assert_int_equal(call.statuses[rank], recorded.status);
        assert_string_equal(call.errors[rank].message, recorded.error.message);
    }
    return &recorded;
}

const ht_point_record *play_point(const list *with, ht_plan *plan)
{
    const recording *result = play(with, plan);
    if (result->status != HT_OK)
        fail_msg("%s", result->error.message);
    assert_int_equal(result->point_count, 1);
    return &result->points[0];
}
