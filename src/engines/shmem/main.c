/* halftrip-shmem: starting and stopping OpenSHMEM, and the team. */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "engines/open_mpi.h"
#include "engines/shmem/runtime.h"
#include "launcher.h"
#include "worker/api/one_sided_team.h"

#if defined(HT_OPEN_MPI_4)
#define FAMILY "oshmem-4"
#elif defined(OSHMEM_MAJOR_VERSION)
#define FAMILY "oshmem"
#else
#define FAMILY "shmem"
#endif

static ht_team_buffer buffer;

static void fetch(void *into, int rank, size_t words)
{
    shmem_get64(into, buffer.own, words, rank);
}

static void barrier(const ht_team *team)
{
    (void)team;
    shmem_barrier_all();
}

static void name_library(char *name, size_t capacity)
{
    int major = 0, minor = 0;
    shmem_info_get_version(&major, &minor);
    char vendor[SHMEM_MAX_NAME_LEN] = "";
#ifdef OSHMEM_MAJOR_VERSION
    /* Its own answer is a web address. */
    snprintf(vendor, sizeof vendor, "Open MPI v%d.%d.%d", OSHMEM_MAJOR_VERSION, OSHMEM_MINOR_VERSION,
             OSHMEM_RELEASE_VERSION);
#else
    shmem_info_get_name(vendor);
#endif
    snprintf(name, capacity, "%.100s, OpenSHMEM %d.%d", vendor, major, minor);
}

static void start(ht_team *team)
{
#ifdef HT_OPEN_MPI_4
    /* With its memory patcher, every program crashes in shmem_finalize. */
    setenv("OMPI_MCA_memory", "^patcher", 0);
#endif
    int provided = SHMEM_THREAD_SINGLE;
    if (team->thread_level == HT_THREAD_SINGLE)
        shmem_init();
    else
        shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    team->rank = shmem_my_pe();
    team->size = shmem_n_pes();
    name_library(team->library, sizeof team->library);

    buffer = (ht_team_buffer){ht_must(shmem_malloc(HT_TEAM_BUFFER_BYTES)), fetch};
    ht_one_sided_team_init(team, &buffer, barrier);
    if (provided == SHMEM_THREAD_MULTIPLE)
        team->thread_level = HT_THREAD_MULTIPLE;
}

static void stop(ht_team *team)
{
    (void)team;
    shmem_free(buffer.own);
    shmem_finalize();
}

static const ht_engine *const ENGINES[] = {&HT_SHMEM_ENGINE, NULL};

static const ht_runtime RUNTIME = {
    .program = "halftrip-shmem",
    .launch_note = HT_LAUNCH_NOTE(FAMILY, HT_LAUNCHER),
    .launch_example = "oshrun -n 2 halftrip-shmem",
    .engines = ENGINES,
    .start = start,
    .stop = stop,
    .tell_launcher = ht_hydra_abort,
#ifdef OSHMEM_MAJOR_VERSION
    HT_OPEN_MPI_MEMBERS,
#endif
};

int main(int argc, char **argv)
{
    (void)argc;
    return ht_worker_main(&RUNTIME, argv);
}
