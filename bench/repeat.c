/* Linked into a copy of halftrip-mpi, with --wrap, it makes one launch run its sweep many times. */
#include "worker/measure/test.h"

enum { REPEATS = 12 };

__typeof__(ht_run_plan) __real_ht_run_plan, __wrap_ht_run_plan;

ht_status __wrap_ht_run_plan(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                             ht_reporter *reporter, ht_error *error)
{
    ht_status status = HT_OK;
    for (int i = 0; !status && i < REPEATS; i++)
        status = __real_ht_run_plan(launch, plan, selection, reporter, error);
    return status;
}
