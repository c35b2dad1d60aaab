/*
 * Names the pair that a scan stalls on. A rank inside a library's collective cannot say whom it waits for, so the
 * team's calls become messages to and from rank 0. Rank 0 then always knows the pair: its own, or that of the rank
 * which is late. Where the team has no messenger, these calls do nothing, and each rank reports its own stall.
 */
#ifndef HT_WORKER_BENCHMARKS_LINKS_STALL_H
#define HT_WORKER_BENCHMARKS_LINKS_STALL_H

#include "worker/benchmarks/links/endpoints.h"
#include "worker/benchmarks/links/links.h"
#include "worker/benchmarks/links/schedule.h"

/*
 * Every rank calls it; it does nothing on a team that is being watched. It tries the link between rank 0 and each other
 * rank. If one is dead and `reporter` has no sinks yet, it starts the result file itself. It keeps its arguments, and
 * sets the team's `relay`.
 */
void ht_stall_watch(ht_team *team, const ht_plan *plan, const ht_launch_options *launch, ht_reporter *reporter);

/* These pairs now transfer, until it is called with NULL. It keeps both. */
void ht_stall_turn(const ht_team *team, const ht_endpoints *endpoints, const ht_turn *turn);

/* The scan is over, and a stall is no longer a finding. */
void ht_stall_end(const ht_team *team);

#endif
