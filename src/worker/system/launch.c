#include "worker/system/launch.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/environment/machine.h"
#include "common/environment/secrets.h"
#include "worker/system/gpu.h"

static void fill_record(ht_launch *launch, char *const *arguments, ht_clock_quality clock)
{
    const time_t now = time(NULL);
    struct tm utc;
    strftime(launch->started, sizeof launch->started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    ht_text command;
    ht_quote_command(ht_text_open(&command), arguments);
    launch->command = ht_mask_secrets(ht_text_close(&command));
    free(command.data);

    const ht_team *team = launch->team;
    const ht_placement *placement = &launch->placement;
    launch->record.as.run = (ht_run_record){
        .schema = HT_SCHEMA_VERSION,
        .version = HT_VERSION,
        .started = launch->started,
        .command = launch->command,
        .library = team->library,
        .conduit = team->conduit,
        .ranks = team->size,
        .hosts = {placement->hosts.items, placement->hosts.count},
        .binding = ht_binding_name(placement->binding),
        .placement = {placement->places, (size_t)team->size},
        .clock = {team->clock.name, clock.cost_ns, clock.resolution_ns},
        .tuning = {launch->tuning.variables, launch->tuning.count},
        .tuning_differences = {launch->tuning.differences, launch->tuning.difference_count},
    };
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
