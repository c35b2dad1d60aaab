#define _GNU_SOURCE
#include "bare.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 101 };

void bare_bind(int argc, char **argv, int rank)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (char *next = rank + 1 < argc ? argv[rank + 1] : NULL; next; next = *next == ',' ? next + 1 : NULL) {
        const unsigned long first = strtoul(next, &next, 10);
        const unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
    }
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) {
        fprintf(stderr, "%s: cannot bind rank %d; give a list of CPUs for each rank, as in 0 1\n", argv[0], rank);
        exit(EXIT_FAILURE);
    }
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void bare_time(void (*loop)(long iterations))
{
    double samples[BATCHES];
    long iterations = 1;
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now_ns();
        loop(iterations);
        const double elapsed = now_ns() - start;
        samples[batch] = elapsed / (double)iterations;
        if (elapsed < 1e5) { /* too short for the clock: start over with longer batches */
            iterations *= 2;
            batch = -1;
        }
    }
    qsort(samples, BATCHES, sizeof samples[0], ascending);
    printf("%.4f\n", samples[BATCHES / 2]);
}
