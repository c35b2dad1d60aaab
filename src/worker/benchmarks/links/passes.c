#include "worker/benchmarks/links/passes.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/random.h"
#include "worker/benchmarks/links/pair_drafts.h"
#include "worker/system/watchdog.h"

typedef struct {
    ht_scan *scan;
    ht_test *test;
    int endpoints;
    bool quick;
    size_t passes, visits_done;
    uint64_t start_ns;
    ht_pair_drafts drafts; /* on rank 0 */
} passes;

static const ht_team *team_of(const passes *self)
{
    return self->test->driver.job.team;
}

static void show_progress(passes *self)
{
    const double done = (double)self->visits_done / (double)self->passes / ht_scan_rounds(self->endpoints, self->quick);
    const double spent_s = (double)(team_of(self)->clock.now_ns() - self->start_ns) / 1e9;
    const ht_speed_range so_far = ht_pair_drafts_range(&self->drafts);
    ht_progress_show(&self->test->reporter->progress, "%.0f%%, %.0f s left; pairs so far: %s to %s MB/s",
                     floor(100 * done), ceil(spent_s / done - spent_s), ht_label_real(so_far.min_mb_per_s, 3).text,
                     ht_label_real(so_far.max_mb_per_s, 3).text);
}

/* `place` is the round's in the block that starts at `first`. */
static ht_status visit(passes *self, int first, size_t place, ht_round_samples *samples, ht_error *error)
{
    const int round = ht_scan_round(self->endpoints, self->quick, first + (int)place);
    const ht_status status = ht_scan_visit_round(self->scan, round, samples, error);
    ht_watchdog_phase("reporting", 0);
    if (status || team_of(self)->rank != 0)
        return status;
    if (samples->turns->visits < self->passes)
        ht_pair_drafts_save(&self->drafts, place, round);
    else
        ht_pair_drafts_finish(&self->drafts, place, round);
    self->visits_done++;
    show_progress(self);
    return HT_OK;
}

/* The first pass keeps the schedule's order, so that scans of one broken fabric stall on the same pair. */
static ht_status run_block(passes *self, int first, size_t rounds, ht_error *error)
{
    const ht_team *team = team_of(self);
    ht_round_samples *samples = ht_new(rounds, sizeof *samples);
    size_t *order = ht_new(rounds, sizeof *order);
    for (size_t place = 0; place < rounds; place++)
        order[place] = place;
    if (team->rank == 0)
        ht_pair_drafts_open(&self->drafts, rounds);

    ht_status status = HT_OK;
    for (size_t pass = 0; !status && pass < self->passes; pass++) {
        for (size_t i = 0; !status && i < rounds; i++)
            status = visit(self, first, order[i], &samples[order[i]], error);
        if (!status)
            status = ht_team_agree(team, ht_reporter_status(self->test->reporter, error), error);
        /* Each half by itself, so that a round's visits are always half a pass apart or more. */
        ht_shuffle(order, rounds / 2, &self->test->random);
        ht_shuffle(order + rounds / 2, rounds - rounds / 2, &self->test->random);
    }

    if (team->rank == 0)
        ht_pair_drafts_close(&self->drafts);
    for (size_t place = 0; place < rounds; place++)
        ht_round_samples_free(&samples[place]);
    free(samples);
    free(order);
    return status;
}

ht_status ht_passes_run(ht_scan *scan, ht_error *error)
{
    ht_test *test = scan->probe.test;
    passes self = {scan,
                   test,
                   scan->probe.endpoints->count,
                   ht_links_options_of(test->plan)->quick,
                   ht_probe_visits(test->plan),
                   .start_ns = test->launch->team->clock.now_ns(),
                   .drafts = ht_pair_drafts_of(scan)};
    ht_progress_show(&test->reporter->progress, "connecting the first pairs");
    ht_status status = HT_OK;
    for (int first = 0, end = 0; !status && first < ht_scan_rounds(self.endpoints, self.quick); first = end) {
        end = ht_scan_block_end(self.endpoints, self.quick, first);
        status = run_block(&self, first, (size_t)(end - first), error);
    }
    return status;
}
