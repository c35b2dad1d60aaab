#include "worker/system/launch.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/environment/machine.h"
#include "common/environment/secrets.h"
#include "worker/system/gpu.h"

ht_record ht_run_record_start(const ht_team *team, char started[HT_DATE_BYTES])
{
    ht_date_now(started);
    ht_record record = ht_record_blank(HT_RECORD_RUN);
    ht_run_record *run = &record.as.run;
    run->schema = HT_SCHEMA_VERSION;
    run->version = HT_VERSION;
    run->started = started;
    run->library = team->library;
    run->conduit = team->conduit;
    run->ranks = team->size;
    return record;
}

static void fill_record(ht_launch *launch, char *const *arguments, ht_clock_quality clock)
{
    ht_text command;
    ht_quote_command(ht_text_open(&command), arguments);
    launch->command = ht_mask_secrets(ht_text_close(&command));
    free(command.data);

    const ht_team *team = launch->team;
    const ht_placement *placement = &launch->placement;
    launch->record = ht_run_record_start(team, launch->started);
    ht_run_record *run = &launch->record.as.run;
    run->command = launch->command;
    run->hosts = (ht_list){placement->hosts.items, placement->hosts.count};
    run->binding = ht_binding_name(placement->binding);
    run->placement = (ht_list){placement->places, (size_t)team->size};
    run->clock = (ht_clock_record){team->clock.name, clock.cost_ns, clock.resolution_ns};
    run->tuning = (ht_list){launch->tuning.variables, launch->tuning.count};
    run->tuning_differences = (ht_list){launch->tuning.differences, launch->tuning.difference_count};
}

void ht_launch_describe(ht_launch *launch, const ht_team *team, char *const *arguments)
{
    *launch = (ht_launch){.team = team, .record = ht_record_blank(HT_RECORD_RUN)};
    const ht_clock_quality clock = ht_clock_assess(&team->clock);
    const ht_cuda *gpu = ht_gpu_in_use(team);
    const uint64_t cache_bytes = ht_max(ht_machine_cache_bytes(), gpu ? gpu->device.cache_bytes : 0);
    double worst[] = {(double)ht_machine_page_bytes(), (double)cache_bytes,
                      fmax(fmax(clock.cost_ns, clock.resolution_ns), 0)};
    team->allreduce(team, worst, HT_COUNT(worst), HT_MAX);
    launch->geometry = (ht_geometry){(uint64_t)worst[0], (uint64_t)worst[1]};
    launch->clock_ns = worst[2];

    ht_placement_gather(&launch->placement, team);
    launch->crowded =
        team->rank == 0 && !team->simulated && ht_placement_crowding(&launch->placement).crowded_rank >= 0;
    team->broadcast(team, &launch->crowded, sizeof launch->crowded, 0);
    ht_tuning_collect(&launch->tuning, environ);
    ht_tuning_compare(&launch->tuning, team);
    if (team->rank == 0)
        fill_record(launch, arguments, clock);
}

void ht_launch_free(ht_launch *launch)
{
    ht_placement_free(&launch->placement);
    ht_tuning_free(&launch->tuning);
    free(launch->command);
}
