/*
 * Gives a simulated cluster the faults of timing that a real one has. The environment says which; each is off at 0.
 *
 *   SKEW_RELEASE_NS     the team's barrier and allreduce release the last rank this long after the first
 *   SKEW_OFFSET_NS      the ranks' clocks are up to this far apart
 *   SKEW_DRIFT_PPM      and their rates up to this far
 *   SKEW_ON_TIME_EVERY  only one in so many of rank 1's waits for a start ends on time, and the others LATE_NS late
 *   SKEW_SPELL_NS       for so long, from SKEW_SPELL_AT_NS on the true clock, every MPI_Isend takes LATE_NS more
 */
#include <mpi.h>
#include <simgrid/engine.h>
#include <stdlib.h>
#include <time.h>

enum { LATE_NS = 50000 };

int __real_PMPI_Barrier(MPI_Comm comm);
int __real_PMPI_Allreduce(const void *from, void *into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int __real_MPI_Isend(const void *from, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *sent);
double __real_MPI_Wtime(void);
int __real_smpi_nanosleep(const struct timespec *span, struct timespec *left);

static double setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

static int own_rank(void)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* From 0 to 1, each rank its own. It starts at `first`, so that rank 0 is not at the same end of everything. */
static double own_share(int first)
{
    int size = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return (double)((own_rank() + first) % size) / (size - 1);
}

static void sleep_ns(long time_ns)
{
    if (time_ns > 0)
        __real_smpi_nanosleep(&(struct timespec){time_ns / 1000000000, time_ns % 1000000000}, NULL);
}

static int release(int code)
{
    const double release_ns = setting("SKEW_RELEASE_NS");
    if (release_ns > 0)
        sleep_ns((long)(release_ns * own_share(0)));
    return code;
}

int __wrap_PMPI_Barrier(MPI_Comm comm)
{
    return release(__real_PMPI_Barrier(comm));
}

int __wrap_PMPI_Allreduce(const void *from, void *into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return release(__real_PMPI_Allreduce(from, into, count, type, op, comm));
}

double __wrap_MPI_Wtime(void)
{
    const double true_s = __real_MPI_Wtime(), offset_ns = setting("SKEW_OFFSET_NS"), ppm = setting("SKEW_DRIFT_PPM");
    if (offset_ns == 0 && ppm == 0)
        return true_s;
    return true_s * (1 + (own_share(2) - 0.5) * ppm / 1e6) + own_share(1) * offset_ns / 1e9;
}

int __wrap_smpi_nanosleep(const struct timespec *span, struct timespec *left)
{
    static long sleeps;
    const long every = (long)setting("SKEW_ON_TIME_EVERY");
    if (every > 0 && own_rank() == 1 && ++sleeps % every != 0)
        sleep_ns(LATE_NS);
    return __real_smpi_nanosleep(span, left);
}

int __wrap_MPI_Isend(const void *from, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *sent)
{
    const double into_spell_ns = simgrid_get_clock() * 1e9 - setting("SKEW_SPELL_AT_NS");
    if (into_spell_ns >= 0 && into_spell_ns < setting("SKEW_SPELL_NS"))
        sleep_ns(LATE_NS);
    return __real_MPI_Isend(from, count, type, to, tag, comm, sent);
}
