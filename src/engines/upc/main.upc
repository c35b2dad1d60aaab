/* halftrip-upc: the team. The runtime has started before main, and stops after it. */
#include <stdio.h>

#include "common/base/alloc.h"
#include "engines/upc/runtime.h"
#include "launcher.h"
#include "worker/api/one_sided_team.h"
#include "worker/queries.h"

#if defined(__BERKELEY_UPC__)
#define FAMILY "bupc"
#define EXAMPLE "upcrun -n 2 halftrip-upc"
#else
#define FAMILY "upc-self"
#define EXAMPLE "halftrip-upc -n 2"
#endif

#if defined(__BERKELEY_UPC_SMP_CONDUIT__)
#define CONDUIT "smp"
#elif defined(__BERKELEY_UPC_UDP_CONDUIT__)
#define CONDUIT "udp"
#elif defined(__BERKELEY_UPC_MPI_CONDUIT__)
#define CONDUIT "mpi"
#elif defined(__BERKELEY_UPC_IBV_CONDUIT__)
#define CONDUIT "ibv"
#elif defined(__BERKELEY_UPC_OFI_CONDUIT__)
#define CONDUIT "ofi"
#elif defined(__BERKELEY_UPC_UCX_CONDUIT__)
#define CONDUIT "ucx"
#elif defined(__BERKELEY_UPC_ARIES_CONDUIT__)
#define CONDUIT "aries"
#else
#define CONDUIT "unknown"
#endif

static ht_upc_address shared buffer_of[THREADS];
static ht_team_buffer buffer;

static void fetch(void *into, int rank, size_t words)
{
    upc_memget(into, buffer_of[rank], words * 8);
}

static void barrier(const ht_team *team)
{
    (void)team;
    upc_barrier;
}

static void name_library(ht_team *team)
{
    const char *language = __UPC_VERSION__ >= 201311L ? "1.3" : "1.2";
#if defined(__BERKELEY_UPC__)
    snprintf(team->library, sizeof team->library, "Berkeley UPC %d.%d.%d, UPC %s", __BERKELEY_UPC__,
             __BERKELEY_UPC_MINOR__, __BERKELEY_UPC_PATCHLEVEL__, language);
    team->conduit = CONDUIT;
#elif defined(__clang_upc__)
    snprintf(team->library, sizeof team->library, "Clang UPC on clang %d.%d, UPC %s", __clang_major__, __clang_minor__,
             language);
#else
    snprintf(team->library, sizeof team->library, "GNU UPC %s, UPC %s", __VERSION__, language);
#endif
}

/* Clang UPC and GNU UPC wait for the other threads when one merely exits. */
static void abort_job(int status)
{
    upc_global_exit(status);
}

static void start(ht_team *team)
{
    team->rank = MYTHREAD;
    team->size = THREADS;
    team->abort = abort_job;
    name_library(team);

    const ht_upc_address own = (ht_upc_address)upc_alloc(HT_TEAM_BUFFER_BYTES);
    buffer_of[MYTHREAD] = own;
    buffer.own = ht_must((char *)own);
    buffer.fetch = fetch;
    ht_one_sided_team_init(team, &buffer, barrier);
    upc_barrier;
}

static void stop(ht_team *team)
{
    (void)team;
    upc_free(buffer_of[MYTHREAD]);
}

int main(int argc, char **argv)
{
    /* Clang UPC takes its own options out of the arguments, but leaves the end of the list where it was. */
    argv[argc] = NULL;
    if (ht_is_query(argv) && MYTHREAD != 0)
        return 0;

    const ht_engine *engines[2] = {NULL, NULL};
    engines[0] = ht_upc_engine();
    ht_runtime runtime = {0};
    runtime.program = "halftrip-upc";
    runtime.launch_note = HT_LAUNCH_NOTE(FAMILY, HT_LAUNCHER);
    runtime.launch_example = EXAMPLE;
    runtime.engines = engines;
    runtime.start = start;
    runtime.stop = stop;
#ifdef __BERKELEY_UPC__
    runtime.takes_first_status = true; /* as GASNet does */
    runtime.tell_launcher = ht_hydra_abort;
#endif
    return ht_worker_main(&runtime, argv);
}
