/*
 * Says where a rank was when it stalled, was told to stop, or crashed in shutdown. It has no thread, since asking a
 * runtime for threads changes what is measured: a one-shot timer is set again between steps, and signal handlers write
 * lines that were prepared before. Until it is started, and on any thread but the one that starts it, calls do nothing.
 */
#ifndef HT_WORKER_SYSTEM_WATCHDOG_H
#define HT_WORKER_SYSTEM_WATCHDOG_H

#include <stdbool.h>

#include "worker/api/team.h"

/* With a timeout of 0 it still explains signals. It is never stopped: runtimes also hang after main has returned. */
void ht_watchdog_start(uint64_t timeout_ns, void (*tell_launcher)(ht_status status));

/* Who this is: first as the launcher says, then as the runtime does, whose handlers it then also takes over. */
void ht_watchdog_guess(int rank, int size, const char *host);
void ht_watchdog_join(const ht_team *team);

/* A line for standard output if the job is cut short, so that a table does not look whole. It keeps `line`. */
void ht_watchdog_last_line(const char *line);

/* What is being worked on, for the phases that follow; NULL for nothing. `peer` is -1 where there is none. */
void ht_watchdog_subject(const char *subject, int peer, const char *peer_host);

/*
 * There has been progress, and `phase` starts. The deadline is the timeout plus several times `expected_ns`, and there
 * is none if that is infinite.
 */
void ht_watchdog_phase(const char *phase, double expected_ns);

/* Whether this rank is in its kernel, and so waits for its peer and not for all ranks. It is one store. */
void ht_watchdog_transferring(bool transferring);

/* Rank 0 knows more than the others, which from here on report a stall only if it does not. */
void ht_watchdog_leave_to_rank_0(void);

/*
 * The cause of a stall, to be printed in place of this rank's own line; NULL withdraws it. It keeps `cause`. `save` is
 * called in a signal handler, before the job ends.
 */
void ht_watchdog_explain(const char *cause, void (*save)(void));
/* Ends the job now, with that cause. */
void ht_watchdog_give_up(void);

/* The result file is closed. From here on, a crash or stall ends with `status` if that is a failure. */
void ht_watchdog_shutdown(ht_status status);

#endif
