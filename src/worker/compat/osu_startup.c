/* osu_hello and osu_init, which only start the runtime. */
#include "worker/compat/osu.h"

ht_status ht_osu_say_hello(ht_plan_list *list, const ht_team *team, ht_error *error)
{
    const ht_osu_request *request = list->options;
    if (team->rank == 0) {
        ht_osu_print_title(stdout, request->program, false);
        printf("This is a test with %d processes\n", team->size);
    }
    return ht_flush_stdout(error);
}

ht_status ht_osu_print_start_time(ht_plan_list *list, const ht_team *team, ht_error *error)
{
    const ht_osu_request *request = list->options;
    const double own_ms = (double)team->start_ns / 1e6;
    const double min_ms = ht_team_reduce(team, own_ms, HT_MIN);
    const double max_ms = ht_team_reduce(team, own_ms, HT_MAX);
    const double mean_ms = ht_team_reduce(team, own_ms, HT_SUM) / team->size;
    if (team->rank == 0) {
        ht_osu_print_title(stdout, request->program, false);
        printf("nprocs: %d, min: %.0f ms, max: %.0f ms, avg: %.0f ms\n", team->size, min_ms, max_ms, mean_ms);
    }
    return ht_flush_stdout(error);
}
