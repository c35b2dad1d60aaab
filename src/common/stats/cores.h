/*
 * What the cores of one host did beside the library. A hypervisor or a scheduler can move two ranks to other dies, and
 * can run other work on their cores' second threads. Either lasts longer than a run, so no pooling averages it out.
 */
#ifndef HT_COMMON_STATS_CORES_H
#define HT_COMMON_STATS_CORES_H

#include <stdbool.h>

#include "common/stats/stats.h"

/*
 * The distance between cores is told by a cache line's trip. At one distance, its medians agree within a factor of 1.2;
 * two threads of a core, two cores of a die and two dies lie 1.5 times apart or more. NaN, for no timing, is like any.
 */
bool ht_same_distance(double one_ns, double other_ns);

/* The trip that most of these are like; NaN where none was timed. */
double ht_usual_distance(const double *handoffs_ns, size_t count);

/* A point leaves its curve's usual distance only for one that has this many times its samples. */
enum { HT_OUTNUMBERED = 4 };

/*
 * Other work made the cores `slowdown` times as slow as at their best. In another minute it may be gone, or doubled,
 * so an interval is widened to that factor each way. A slowdown that is NaN changes nothing.
 */
ht_estimate ht_allow_for_slowdown(ht_estimate estimate, double slowdown);

/* One that is worth a line under a table. */
#define HT_NOTABLE_SLOWDOWN 1.05

#endif
