/*
 * Starting and stopping MPI, and the team. It uses collectives only, under their PMPI_ names, so that a profiler sees
 * just the calls that are measured.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "engines/mpi/messenger.h"
#include "engines/mpi/runtime.h"

static void barrier(const ht_team *team)
{
    (void)team;
    PMPI_Barrier(MPI_COMM_WORLD);
}

static void broadcast(const ht_team *team, void *data, size_t bytes, int root)
{
    (void)team;
    PMPI_Bcast(data, (int)bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

/*
 * Not the library's own operations: Open MPI does those with AVX-512, after which some processors stay slower. On a
 * Skylake Xeon, one such reduction added a sixth to the time of every later send.
 */
#define COMBINER(name, reduction)                                                \
    static void name(void *others, void *values, int *count, MPI_Datatype *type) \
    {                                                                            \
        (void)type;                                                              \
        ht_combine(values, others, (size_t)*count, reduction);                   \
    }

/* NOLINTBEGIN(readability-non-const-parameter): MPI's type */
COMBINER(least, HT_MIN)
COMBINER(greatest, HT_MAX)
COMBINER(total, HT_SUM)
/* NOLINTEND(readability-non-const-parameter) */

static MPI_User_function *const COMBINERS[] = {[HT_MIN] = least, [HT_MAX] = greatest, [HT_SUM] = total};

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    const MPI_Op *ops = team->state;
    PMPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, ops[reduction], MPI_COMM_WORLD);
}

static void gather(const ht_team *team, int first, int count, const void *mine, size_t bytes, void *all)
{
    const size_t listed = team->rank == 0 ? (size_t)team->size : 0;
    int *lengths = ht_new(listed, sizeof *lengths), *offsets = ht_new(listed, sizeof *offsets);
    for (int i = 0; listed && i < count; i++) {
        lengths[first + i] = (int)bytes;
        offsets[first + i] = i * (int)bytes;
    }
    const bool asked = team->rank >= first && team->rank - first < count;
    PMPI_Gatherv(mine, asked ? (int)bytes : 0, MPI_BYTE, all, lengths, offsets, MPI_BYTE, 0, MPI_COMM_WORLD);
    free(lengths);
    free(offsets);
}

static void abort_job(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

#ifdef HT_SIMGRID
/* Only code that smpicc compiles sees the simulated time. */
static uint64_t simulated_ns(void)
{
    return (uint64_t)(MPI_Wtime() * 1e9 + 0.5);
}
#endif

/* Libraries answer with anything up to a page. Their name and version come first: "MPICH Version:\t4.0.2\n...". */
static void name_library(char *name, size_t capacity)
{
    char *version = ht_new(MPI_MAX_LIBRARY_VERSION_STRING, 1);
    int length = 0;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';

    size_t used = 0;
    for (char *rest = version; rest && used < capacity;) {
        const char *word = strsep(&rest, " \t");
        if (*word && strcmp(word, ":") != 0 && strcmp(word, "Version:") != 0)
            used += (size_t)snprintf(name + used, capacity - used, "%s%s", used ? " " : "", word);
    }
    free(version);
}

void ht_mpi_start(ht_team *team)
{
    const uint64_t before_ns = team->clock.now_ns();
    /* Not MPI_Init_thread: a higher thread level turns on locks in the library, which changes what is measured. */
    MPI_Init(NULL, NULL);
    team->start_ns = team->clock.now_ns() - before_ns;
    ht_mpi_abort_on_errors();
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);

    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    snprintf(team->host, sizeof team->host, "%.*s", (int)sizeof team->host - 1, host);
    name_library(team->library, sizeof team->library);

#ifdef HT_SIMGRID
    team->clock = (ht_clock){"MPI_Wtime", simulated_ns};
#endif
    MPI_Op *ops = team->state = ht_new(HT_COUNT(COMBINERS), sizeof(MPI_Op));
    for (size_t i = 0; i < HT_COUNT(COMBINERS); i++)
        MPI_Op_create(COMBINERS[i], true, &ops[i]);
    team->barrier = barrier;
    team->broadcast = broadcast;
    team->allreduce = allreduce;
    team->gather = gather;
    team->messenger = &HT_MPI_MESSENGER;
    team->abort = abort_job;
    team->cuda_awareness = ht_mpi_cuda_awareness;
}

void ht_mpi_stop(ht_team *team)
{
    MPI_Op *ops = team->state;
    for (size_t i = 0; i < HT_COUNT(COMBINERS); i++)
        MPI_Op_free(&ops[i]);
    free(ops);
    MPI_Finalize();
}
