/*
 * --shuffle: each size is visited in many rounds, so that a slow spell of the machine falls on all sizes alike. The
 * first round checks the data and sizes the visits; the last checks it again, and is the sweep's own, in order. A
 * sample is then the median of one visit. Every rank has one of these, and makes each call.
 */
#ifndef HT_WORKER_MEASURE_SHUFFLE_H
#define HT_WORKER_MEASURE_SHUFFLE_H

#include "worker/api/team.h"
#include "worker/measure/sampler.h"

enum { HT_SHUFFLE_VISITS = HT_MIN_FOR_STRETCHES }; /* that count */

typedef struct ht_shuffle ht_shuffle;

ht_shuffle *ht_shuffle_new(const ht_plan *plan);
void ht_shuffle_free(ht_shuffle *shuffle);

/* The next size to visit, as its place in the plan. False when only the last round is left. */
bool ht_shuffle_next(ht_shuffle *shuffle, size_t *index);

/* Gives `visit` the counts and the checking of that size's next visit. */
void ht_shuffle_prepare(const ht_shuffle *shuffle, size_t index, ht_plan *visit);

/* Takes the visit's samples. After a size's last visit, the sampler holds those of the whole point in their place. */
void ht_shuffle_record(ht_shuffle *shuffle, size_t index, const ht_team *team, ht_sampler *sampler);

#endif
