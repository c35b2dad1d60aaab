/*
 * Judges one collective by the guidelines of Träff, Gropp and Thakur ("Self-consistent MPI performance guidelines",
 * 2010): it should be no slower than other collectives that give the same result, nor than itself on more data.
 */
#ifndef HT_WORKER_BENCHMARKS_COLLECTIVES_GUIDELINE_H
#define HT_WORKER_BENCHMARKS_COLLECTIVES_GUIDELINE_H

#include "common/output/reporter.h"
#include "worker/measure/sweep.h"

/* No verdict is given unless a collective that takes this many times as long would have shown. */
#define HT_GUIDELINE_POWER 2.0

/* Of all collectives so far. It starts zeroed. */
typedef struct {
    size_t collectives, slow_collectives;
    size_t points, slow_points, open_points;
    double widest; /* the largest ratio that the intervals allow, at the points with no finding */
} ht_guideline_summary;

/* `variants` start with the collective itself, and have their times. Each size at which it is slow is one finding. */
void ht_guideline_judge(const ht_variant *variants, size_t count, const ht_sizes *sizes, double threshold,
                        ht_reporter *reporter, ht_guideline_summary *summary);

/* HT_OK, HT_VERDICT or HT_NO_VERDICT. The message is set in each case. */
ht_status ht_guideline_verdict(const ht_guideline_summary *summary, double threshold, ht_error *answer);

#endif
