/* Thread 0 gets 8 KiB from thread 1, a double at a time. */
#include <upc_relaxed.h>

#include "bare.h"

enum { ELEMENTS = 1024 };

/* clang-format off */
typedef volatile shared [] double *remote_array;
/* clang-format on */

static remote_array shared sources[THREADS];
static double *destination;

static void loop(long iterations)
{
    const remote_array from = sources[1];
    double *const to = destination;
    while (iterations--)
        for (long i = 0; i < ELEMENTS; i++)
            to[i] = from[i];
}

int main(int argc, char **argv)
{
    bare_bind(argc, argv, MYTHREAD);
    destination = (double *)upc_alloc(ELEMENTS * sizeof(double));
    sources[MYTHREAD] = (remote_array)upc_alloc(ELEMENTS * sizeof(double));
    for (long i = 0; i < ELEMENTS; i++)
        sources[MYTHREAD][i] = (double)i;
    upc_barrier;
    if (MYTHREAD == 0)
        bare_time(loop);
    upc_barrier;
    return 0;
}
