/* What Open MPI's MPI and its OpenSHMEM both need in their ht_runtime. */
#ifndef HT_ENGINES_OPEN_MPI_H
#define HT_ENGINES_OPEN_MPI_H

#include <stdlib.h>

#include "worker/worker.h"

#define HT_NO_PMIX "halftrip: Open MPI ended the process while it started, under a launcher that offers no PMIx\n  "
#define HT_PMIX_ADVICE "give srun --mpi=pmix (see srun --mpi=list), or use mpirun inside the allocation"

/* Whether an Open MPI can do without PMIx depends on how it was built, so this is no ground to refuse. */
static inline const char *ht_open_mpi_start_failure(const ht_launched *launched)
{
    if (!launched->launcher || launched->rank != 0 || getenv("PMIX_RANK"))
        return NULL;
    return ht_launched_by_srun(launched) ? HT_NO_PMIX HT_PMIX_ADVICE "\n" : HT_NO_PMIX HT_OWN_LAUNCHER_ADVICE "\n";
}

#define HT_OPEN_MPI_MEMBERS \
    .receives_variables = true, .srun_advice = HT_PMIX_ADVICE, .start_failure = ht_open_mpi_start_failure

#endif
