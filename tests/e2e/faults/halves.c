/*
 * Linked into a copy of halftrip-mpi, with --wrap, it splits the job into its even and its odd ranks, and runs a whole
 * worker on each half at once:
 *
 *     halves EVEN_ARGUMENTS... + ODD_ARGUMENTS...
 *
 * THREAD_LEVEL, as a number, is asked of the runtime in place of the plan's, and checked.
 */
#include <stdlib.h>
#include <string.h>

#include "common/environment/launched.h"
#include "worker/worker.h"

static const ht_runtime *real;
static ht_team world;

static void start(ht_team *team)
{
    const char *level = getenv("THREAD_LEVEL");
    const ht_thread_level needed = level ? (ht_thread_level)strtol(level, NULL, 10) : team->thread_level;
    world = *team;
    world.thread_level = needed;
    real->start(&world);

    ht_error error;
    if (ht_team_check_threads(&world, needed, &error) || ht_team_split(&world, world.rank % 2, team, &error)) {
        ht_error_print(&error);
        world.abort(HT_FAILED);
    }
}

static void stop(ht_team *team)
{
    team->free_part(team);
    real->stop(&world);
}

int __real_ht_worker_main(const ht_runtime *runtime, char *const *argv);
int __wrap_ht_worker_main(const ht_runtime *runtime, char **argv);

int __wrap_ht_worker_main(const ht_runtime *runtime, char **argv)
{
    char **plus = argv;
    while (*plus && strcmp(*plus, "+") != 0)
        plus++;
    if (!*plus)
        return HT_USAGE;
    const bool odd = ht_launched_by().rank % 2;
    *plus = odd ? argv[0] : NULL;

    ht_runtime halved = *(real = runtime);
    halved.start = start;
    halved.stop = stop;
    return __real_ht_worker_main(&halved, odd ? plus : argv);
}
