/* Takes the place of the worker's own computation, which lasts no time on a simulated clock. A step is one flop. */
#include <smpi/smpi.h>

#include "worker/api/work.h"

void ht_compute(uint64_t work)
{
    smpi_execute_flops((double)work);
}
