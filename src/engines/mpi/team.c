/*
 * Starting and stopping MPI, and the team. It communicates under the PMPI_ names, so that a profiler sees
 * just the calls that are measured.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/alloc.h"
#include "engines/mpi/control_variables.h"
#include "engines/mpi/runtime.h"

#ifdef HT_SIMGRID
#include <xbt/config.h>
#endif

/* An algorithm that is forced on a collective may be slow or wrong, so the team's own calls do without it. */
#define UNFORCED(team, call)                                                                 \
    do {                                                                                     \
        const ht_mpi_overrides *overrides = ((const ht_mpi_team *)(team)->state)->overrides; \
        if (overrides)                                                                       \
            ht_mpi_overrides_apply(overrides, false);                                        \
        call;                                                                                \
        if (overrides)                                                                       \
            ht_mpi_overrides_apply(overrides, true);                                         \
    } while (0)

static void barrier(const ht_team *team)
{
    UNFORCED(team, PMPI_Barrier(ht_mpi_comm(team)));
}

static void arrive(const ht_team *team, double *values, size_t count)
{
    ht_mpi_team *state = team->state;
#ifdef HT_SIMGRID
    sg_cfg_set_double("smpi/test", 0); /* or each test of the request sleeps, and longer than the one before */
#endif
    if (count == 0)
        PMPI_Ibarrier(state->comm, &state->barrier);
    else
        PMPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, state->reductions[HT_MAX], state->comm,
                        &state->barrier);
}

static bool passed(const ht_team *team, bool waits)
{
    ht_mpi_team *state = team->state;
    int done = waits;
    if (waits)
        PMPI_Wait(&state->barrier, MPI_STATUS_IGNORE);
    else
        PMPI_Test(&state->barrier, &done, MPI_STATUS_IGNORE);
    return done;
}

static void broadcast(const ht_team *team, void *data, size_t bytes, int root)
{
    UNFORCED(team, PMPI_Bcast(data, (int)bytes, MPI_BYTE, root, ht_mpi_comm(team)));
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
COMBINER(minimum, HT_MIN)
COMBINER(maximum, HT_MAX)
COMBINER(sum, HT_SUM)
/* NOLINTEND(readability-non-const-parameter) */

static MPI_User_function *const COMBINERS[] = {[HT_MIN] = minimum, [HT_MAX] = maximum, [HT_SUM] = sum};

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    const ht_mpi_team *state = team->state;
    UNFORCED(team,
             PMPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, state->reductions[reduction], state->comm));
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
    UNFORCED(team, PMPI_Gatherv(mine, asked ? (int)bytes : 0, MPI_BYTE, all, lengths, offsets, MPI_BYTE, 0,
                                ht_mpi_comm(team)));
    free(lengths);
    free(offsets);
}

/* The team takes the highest tags that every MPI must have. Kernels count theirs from 0. */
enum { TAG_SWAP = 32765, TAG_TRANSFER, TAG_POSTED };

static double swap(const ht_team *team, int peer, uint64_t turn, double value)
{
    (void)turn;
    double other = 0;
    PMPI_Sendrecv(&value, 1, MPI_DOUBLE, peer, TAG_SWAP, &other, 1, MPI_DOUBLE, peer, TAG_SWAP, ht_mpi_comm(team),
                  MPI_STATUS_IGNORE);
    return other;
}

static void transfer(bool sends, int peer, void *data, size_t bytes, void (*while_waiting)(void *), void *context)
{
    MPI_Request request;
    if (sends)
        PMPI_Isend(data, (int)bytes, MPI_BYTE, peer, TAG_TRANSFER, MPI_COMM_WORLD, &request);
    else
        PMPI_Irecv(data, (int)bytes, MPI_BYTE, peer, TAG_TRANSFER, MPI_COMM_WORLD, &request);
    if (!while_waiting) {
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    int done = 0;
    for (PMPI_Test(&request, &done, MPI_STATUS_IGNORE); !done; PMPI_Test(&request, &done, MPI_STATUS_IGNORE))
        while_waiting(context);
}

/* The copy is never freed: over a dead link, the send may not end while the process lasts. */
static void post(int peer, const void *data, size_t bytes)
{
    MPI_Request request;
    PMPI_Isend(memcpy(ht_new(1, bytes), data, bytes), (int)bytes, MPI_BYTE, peer, TAG_POSTED, MPI_COMM_WORLD, &request);
    PMPI_Request_free(&request);
}

static bool take(void *data, size_t bytes)
{
    int arrived = 0;
    MPI_Status status;
    PMPI_Iprobe(MPI_ANY_SOURCE, TAG_POSTED, MPI_COMM_WORLD, &arrived, &status);
    if (arrived)
        PMPI_Recv(data, (int)bytes, MPI_BYTE, status.MPI_SOURCE, TAG_POSTED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return arrived;
}

static const ht_messenger MESSENGER = {transfer, post, take};

static void abort_job(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void use_comm(ht_team *team, MPI_Comm comm)
{
    ht_mpi_team *state = team->state = ht_new(1, sizeof *state);
    state->comm = comm;
    for (size_t i = 0; i < HT_COUNT(COMBINERS); i++)
        MPI_Op_create(COMBINERS[i], true, &state->reductions[i]);
    MPI_Comm_rank(comm, &team->rank);
    MPI_Comm_size(comm, &team->size);
    team->barrier = barrier;
    team->arrive = arrive;
    team->passed = passed;
    team->broadcast = broadcast;
    team->allreduce = allreduce;
    team->gather = gather;
    team->swap = swap;
    team->messenger = comm == MPI_COMM_WORLD ? &MESSENGER : NULL;
}

static void split(const ht_team *team, int color, ht_team *part)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(ht_mpi_comm(team), color, team->rank, &comm);
    use_comm(part, comm);
}

static void free_team(ht_team *team)
{
    ht_mpi_team *state = team->state;
    for (size_t i = 0; i < HT_COUNT(COMBINERS); i++)
        MPI_Op_free(&state->reductions[i]);
    if (state->comm != MPI_COMM_WORLD)
        MPI_Comm_free(&state->comm);
    free(state);
}

#ifdef HT_SIMGRID
/* Only code that smpicc compiles sees the simulated time. */
static uint64_t simulated_ns(void)
{
    return (uint64_t)(MPI_Wtime() * 1e9 + 0.5);
}

static void simulated_sleep(uint64_t time_ns)
{
    const struct timespec span = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
    nanosleep(&span, NULL);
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

/* Returns the level that the library gave, or the one that was asked for if that is lower. */
static ht_thread_level initialise(ht_thread_level asked)
{
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    int provided = MPI_THREAD_SINGLE;
    if (asked == HT_THREAD_SINGLE)
        MPI_Init(NULL, NULL);
    else
        MPI_Init_thread(NULL, NULL, levels[asked], &provided);
    while (levels[asked] > provided)
        asked--;
    return asked;
}

void ht_mpi_start(ht_team *team)
{
    const uint64_t before_ns = team->clock.now_ns();
    team->thread_level = initialise(team->thread_level);
    team->start_ns = team->clock.now_ns() - before_ns;
    use_comm(team, MPI_COMM_WORLD);
    ht_mpi_abort_on_errors(team);

    name_library(team->library, sizeof team->library);

#ifdef HT_SIMGRID
    /* Elsewhere a host keeps the name that `hostname` prints, which a library may shorten. */
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    snprintf(team->host, sizeof team->host, "%.*s", (int)sizeof team->host - 1, host);
    team->clock = (ht_clock){"MPI_Wtime", simulated_ns, simulated_sleep};
#endif
    team->split = split;
    team->free_part = free_team;
    team->choose_sides = ht_mpi_choose_sides;
    team->time_graph_ns = ht_mpi_time_graph_ns;
    team->abort = abort_job;
    team->cuda_awareness = ht_mpi_cuda_awareness;
}

void ht_mpi_stop(ht_team *team)
{
    free_team(team);
    MPI_Finalize();
}
