#include "worker/measure/drafts.h"

#include <math.h>
#include <stdlib.h>

#include "worker/system/watchdog.h"

#define SAVE_EVERY_NS 500000000
#define SHOW_EVERY_NS 100000000

typedef struct ht_draft {
    ht_record point;
    ht_last_record lines;
    uint64_t saved_at_ns; /* 0 while there is none */
} draft;

static void write_all(void *context)
{
    const ht_drafts *self = context;
    for (size_t size = 0; size < self->count; size++)
        ht_reporter_write_last(self->reporter, &self->items[size].lines);
}

void ht_drafts_open(ht_drafts *drafts, ht_reporter *reporter, const ht_sizes *sizes, size_t count)
{
    *drafts = (ht_drafts){reporter, count, ht_new(count, sizeof *drafts->items), sizes->count,
                          .interim = ht_new(sizes->count, sizeof *drafts->interim)};
    for (size_t size = 0; size < sizes->count; size++)
        drafts->interim[size] = (ht_interim){sizes->bytes[size], {NAN, NAN, NAN}};
    ht_watchdog_last_results(write_all, drafts);
}

void ht_drafts_close(ht_drafts *drafts)
{
    ht_watchdog_last_results(NULL, NULL);
    for (size_t size = 0; size < drafts->count; size++)
        ht_reporter_prepare_last(drafts->reporter, NULL, &drafts->items[size].lines);
    free(drafts->items);
    free(drafts->interim);
}

bool ht_drafts_want(const ht_drafts *drafts, size_t size)
{
    const uint64_t saved_at_ns = drafts->items[size].saved_at_ns;
    return saved_at_ns == 0 || HT_MONOTONIC_CLOCK.now_ns() - saved_at_ns > SAVE_EVERY_NS;
}

void ht_drafts_save(ht_drafts *drafts, size_t size, const ht_record *point)
{
    draft *self = &drafts->items[size];
    self->point = *point;
    self->point.as.point.samples_ns = (ht_list){NULL, 0};
    self->saved_at_ns = HT_MONOTONIC_CLOCK.now_ns();
    ht_record partial = self->point;
    partial.type = HT_RECORD_PARTIAL;
    ht_report(drafts->reporter, &partial);
    ht_reporter_prepare_last(drafts->reporter, &self->point, &self->lines);
}

void ht_drafts_show(ht_drafts *drafts, size_t size, ht_estimate time_ns, size_t round, size_t rounds)
{
    ht_progress *progress = &drafts->reporter->progress;
    const uint64_t now_ns = HT_MONOTONIC_CLOCK.now_ns();
    drafts->interim[size].time_ns = time_ns;
    if (progress->showing && now_ns - drafts->shown_at_ns < SHOW_EVERY_NS)
        return;
    drafts->shown_at_ns = now_ns;
    ht_progress_show_results(progress, drafts->interim, drafts->shown, "round %zu of %zu; times so far, in us",
                             round + 1, ht_max(round + 1, rounds));
}

/* The draft goes first: a signal between the two steps then leaves the `partial` record, and not the point twice. */
void ht_drafts_finish(ht_drafts *drafts, size_t size, const ht_record *point)
{
    draft *self = &drafts->items[size];
    ht_reporter_prepare_last(drafts->reporter, NULL, &self->lines);
    if (point || self->saved_at_ns)
        ht_report(drafts->reporter, point ? point : &self->point);
    self->saved_at_ns = 0;
}
