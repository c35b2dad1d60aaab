/*
 * A sweep's points are finished only in its last round. Until then, their results so far are shown on a terminal,
 * saved as `partial` records in case the job is killed, and kept ready to be written as points if it is cut short.
 */
#ifndef HT_WORKER_MEASURE_DRAFTS_H
#define HT_WORKER_MEASURE_DRAFTS_H

#include "common/output/reporter.h"
#include "common/plan/sizes.h"

/* Rank 0 alone has one. It must not move. */
typedef struct {
    ht_reporter *reporter;
    size_t count;
    struct ht_draft *items;
    size_t shown;
    ht_interim *interim;
    uint64_t shown_at_ns;
} ht_drafts;

/* `count` is of the points: the sizes of all variants. */
void ht_drafts_open(ht_drafts *drafts, ht_reporter *reporter, const ht_sizes *sizes, size_t count);
void ht_drafts_close(ht_drafts *drafts);

/* Whether the size's record is so old that a new one is worth making. */
bool ht_drafts_want(const ht_drafts *drafts, size_t size);
void ht_drafts_save(ht_drafts *drafts, size_t size, const ht_record *point);

/* Takes the time so far at this place of the plan's sizes, and shows all if it is time to. */
void ht_drafts_show(ht_drafts *drafts, size_t size, ht_estimate time_ns, size_t round, size_t rounds);

/* Reports the size's point, in place of its draft; with NULL, the draft itself, if there is one. */
void ht_drafts_finish(ht_drafts *drafts, size_t size, const ht_record *point);

#endif
