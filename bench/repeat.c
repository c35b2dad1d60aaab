/* Linked into a copy of halftrip-mpi, with --wrap, it makes one launch run its sweep many times. */
#include "worker/measure/sweep.h"

enum { REPEATS = 12 };

__typeof__(ht_sweep) __real_ht_sweep, __wrap_ht_sweep;

ht_status __wrap_ht_sweep(const ht_launch *launch, const ht_plan *plan, const ht_selection *selection,
                          ht_sweep_sequel *sequel, ht_reporter *reporter, ht_error *error)
{
    ht_status status = HT_OK;
    for (int i = 0; !status && i < REPEATS; i++)
        status = __real_ht_sweep(launch, plan, selection, sequel, reporter, error);
    return status;
}
