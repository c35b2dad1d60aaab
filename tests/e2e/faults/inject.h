/*
 * Decides what becomes of each call that the preloaded wrappers see. The environment says what to do:
 *
 *   FAULT_CALL    the function to disturb, as in MPI_Send
 *   FAULT_ACTION  corrupt, drop, delay, stop, hang or crash; skip, a delay that only the program's clock and timer see;
 *                 age, which moves only its clock, by 100 s; or swap, which sends what the call before it sent
 *   FAULT_MS      how long `delay` and `skip` take
 *   FAULT_RANK    only on this rank
 *   FAULT_BYTES   only calls of this size, which keeps flags and acknowledgements out of it
 *   FAULT_OVER    only calls of more bytes than this
 *   FAULT_COMM    only collectives on a communicator of this name
 *   FAULT_UNLESS  no collective, if the variable of this name is set
 *   FAULT_FIRST   how many such calls pass before the first is hit (0)
 *   FAULT_EVERY   the period after that, or 0 for no more (1)
 *   FAULT_OFFSET  the byte whose top bit `corrupt` flips (0)
 *   FAULT_ERROR   with 1, an MPI_Isend that is dropped fails with an MPI error
 *   FAULT_TRACE   a folder, in which each rank lists its calls in a file named by its number
 *   FAULT_LOCALE  a locale with a decimal comma, to be set as some libraries set the user's
 *
 * clock.c has more.
 */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include <stddef.h>
#include <stdint.h>

typedef enum { FAULT_NONE, FAULT_CORRUPT, FAULT_DROP, FAULT_SWAP } fault_action;

typedef struct {
    const char *name;
    int rank, peer;
    size_t bytes;
    const void *local;
    uintptr_t remote; /* an address or a displacement; 0 in a two-sided call */
} fault_call;

fault_action fault_at(fault_call call);

/* For a call that moves no data, and may come before the runtime knows the rank. It is not traced. */
void fault_in(const char *name);

long fault_setting(const char *name, long fallback);

/* Memory that lasts as long as the process. */
void *fault_scratch(size_t bytes);

/* What to send: `source`, a corrupt copy, or for a swap the source of the one before. */
const void *fault_source(fault_action action, const void *source, size_t bytes);

/* For data that has arrived. */
void fault_flip(void *data);

/* The definition that a wrapper hides. */
#define FAULT_NEXT(function) ((__typeof__(&(function)))fault_next(#function))
void *fault_next(const char *name);

/* How often the program itself, and not a library under it, has read a clock. */
unsigned long fault_clock_reads(void);

/* Time passes at once: on the program's clock, or on both that and its timer. */
void fault_clock_advance(int64_t time_ns);
void fault_skip(int64_t time_ns);

#endif
