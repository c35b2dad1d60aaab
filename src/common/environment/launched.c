#include "common/environment/launched.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/arith.h"

/* Innermost first: mpirun inside a Slurm job passes Slurm's variables on. */
static const struct {
    const char *launcher, *mark, *rank, *size, *how_to_bind;
} LAUNCHERS[] = {
    {"Open MPI's launcher", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "give mpirun --bind-to core"},
    {"Hydra, the launcher of MPICH and its derivatives", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE",
     "give mpiexec -bind-to core"},
    {"Flux", "FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "give flux run -o cpu-affinity=per-task"},
    {"PALS's mpiexec", "PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "give mpiexec --cpu-bind core"},
    {"Slurm's srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "give srun --cpu-bind=cores"},
    {"a PMI launcher", "PMI_SIZE", "PMI_RANK", "PMI_SIZE", "add --bind, or have the launcher bind them to cores"},
};

static int number_in(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    char *end = NULL;
    const long value = text ? strtol(text, &end, 10) : -1;
    return end != text && value >= 0 && value <= INT_MAX ? (int)value : otherwise;
}

ht_launched ht_launched_by(void)
{
    for (size_t i = 0; i < HT_COUNT(LAUNCHERS); i++)
        if (getenv(LAUNCHERS[i].mark))
            return (ht_launched){LAUNCHERS[i].launcher, LAUNCHERS[i].how_to_bind, number_in(LAUNCHERS[i].rank, 0),
                                 number_in(LAUNCHERS[i].size, 1)};
    return (ht_launched){NULL, LAUNCHERS[HT_COUNT(LAUNCHERS) - 1].how_to_bind, 0, 1};
}

bool ht_launched_by_srun(const ht_launched *launched)
{
    return launched->launcher && strstr(launched->launcher, "srun");
}

int ht_hosts_expected(void)
{
    return number_in(HT_HOSTS_VARIABLE, 1);
}

void ht_hydra_abort(ht_status status)
{
    enum { FORWARD_OUTPUT_MS = 100, BE_ENDED_MS = 500 };
    const int hydra = getenv("MPI_LOCALNRANKS") ? number_in("PMI_FD", -1) : -1;
    if (hydra < 0)
        return;
    char command[] = "cmd=abort exitcode=N\n"; /* of PMI's wire protocol */
    command[sizeof command - 3] = (char)('0' + status);
    poll(NULL, 0, FORWARD_OUTPUT_MS);
    if (send(hydra, command, sizeof command - 1, MSG_NOSIGNAL | MSG_DONTWAIT) > 0)
        poll(NULL, 0, BE_ENDED_MS);
}
