/*
 * What patterns_mpi.c and patterns_shmem.c share. Each has rank 0's loop for every pattern, as one would write it by
 * hand for one size and one peer, to be run with the library's calls made empty. They share nothing with halftrip.
 *
 *     patterns-mpi BATCHES ITERATIONS NAME...
 *
 * For each name in turn, it prints the median nanoseconds of an iteration.
 */
#ifndef BENCH_BARE_PATTERNS_H
#define BENCH_BARE_PATTERNS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PEER = 1, BYTES = 8, WINDOW = 64, STRIDE = 64, SIDE = WINDOW * STRIDE, MAX_BATCHES = 1000 };

typedef struct {
    const char *name;
    void (*loop)(long iterations);
} pattern;

/* What lies inside an overlapped operation. It is given no work, which the compiler cannot know. */
static volatile long no_work;

__attribute__((noinline)) static void compute(long work)
{
    while (work--)
        __asm__ volatile("");
}

static int earlier(const void *a, const void *b)
{
    const long difference = *(const long *)a - *(const long *)b;
    return (difference > 0) - (difference < 0);
}

static double median_ns(void (*loop)(long), long batches, long iterations)
{
    long batch_ns[MAX_BATCHES];
    for (long batch = 0; batch < batches; batch++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        loop(iterations);
        clock_gettime(CLOCK_MONOTONIC, &end);
        batch_ns[batch] = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
    }
    qsort(batch_ns, (size_t)batches, sizeof *batch_ns, earlier);
    const long middle = batch_ns[batches / 2];
    return (double)middle / (double)iterations;
}

/* `patterns` ends with a row that has no name. Returns the exit status. */
static int time_patterns(const pattern *patterns, int argc, char **argv)
{
    const long batches = argc > 3 ? strtol(argv[1], NULL, 10) : 0,
               iterations = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    if (batches < 1 || batches > MAX_BATCHES || iterations < 1) {
        fprintf(stderr, "Usage: %s BATCHES ITERATIONS NAME..., with 1 to %d batches\n", argv[0], MAX_BATCHES);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        const pattern *found = patterns;
        while (found->name && strcmp(found->name, argv[i]) != 0)
            found++;
        if (!found->name) {
            fprintf(stderr, "%s: there is no loop %s\n", argv[0], argv[i]);
            return 2;
        }
        printf("%.4f\n", median_ns(found->loop, batches, iterations));
    }
    return 0;
}

#endif
