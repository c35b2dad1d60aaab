/* Pretends that the launcher dealt the ranks in turn to two sockets of two cores: CPUs 1000-1001 and 1002-1003. */
#include <sched.h>
#include <stdlib.h>

enum { FIRST_CPU = 1000 };

static cpu_set_t allowed;

__attribute__((constructor)) static void deal(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK") ? getenv("OMPI_COMM_WORLD_RANK") : getenv("PMI_RANK");
    const size_t first = FIRST_CPU + (rank ? strtoul(rank, NULL, 10) % 2 * 2 : 0);
    CPU_SET(first, &allowed);
    CPU_SET(first + 1, &allowed);
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
    (void)pid;
    CPU_ZERO_S(size, set);
    CPU_OR_S(size < sizeof allowed ? size : sizeof allowed, set, set, &allowed);
    return 0;
}

/* Libraries probe the real CPUs through it, and that is ignored. */
int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set)
{
    (void)pid;
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    CPU_AND_S(size < sizeof allowed ? size : sizeof allowed, &wanted, set, &allowed);
    if (CPU_COUNT(&wanted) > 0)
        allowed = wanted;
    return 0;
}
