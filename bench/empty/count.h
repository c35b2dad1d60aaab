/*
 * mpi.c and shmem.c stand in for a runtime, so that one process runs under callgrind as rank 0 of 2. Transfers do
 * nothing, and the other rank has always said the same as this one. count.c counts between readings of the clock.
 */
#ifndef BENCH_EMPTY_COUNT_H
#define BENCH_EMPTY_COUNT_H

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Of the calls that a timed loop may make, since the clock was last read. */
extern unsigned long empty_calls;

#endif
