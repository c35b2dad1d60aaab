#include "worker/measure/start.h"

#include <math.h>

#include "common/base/arith.h"
#include "common/stats/stats.h"
#include "worker/system/node.h"

enum { EXCHANGES = 16, TURNS_IN_A_LEVEL = EXCHANGES + 4, READINGS_TO_SPARE = 16, READINGS_STILL_ON_TIME = 4 };
enum { MET_TRIALS = 4, MAX_TRIALS = 24 };

/* A time server changes a clock's rate, so neither a synchronisation nor a drift holds for long. */
#define MAX_VALID_NS 5e7
#define DRIFT_SPAN_NS 1e9

/* A long call leaves the caches cold, so that ranks need more notice; and beside it, the wait costs nothing. */
#define NOTICE_SHARE 0.02
#define MAX_NOTICE_NS 2e5

static double own_time_ns(const ht_team *team)
{
    return (double)team->clock.now_ns();
}

static double offset_at(const ht_start_clock *self, double own_ns)
{
    return self->latest.offset_ns + self->drift * (own_ns - self->latest.at_ns);
}

/*
 * The peer's clock less this rank's. A reading arrives after it was taken, so the quickest message each way gives a
 * bound, and the answer lies half-way. Ranks of one host read one clock, unless the bounds say otherwise.
 */
static double peer_offset_ns(const ht_team *team, int peer, uint64_t *turn)
{
    const double host = (double)(uint32_t)ht_own_host(team).hash;
    const bool on_one_host = team->swap(team, peer, ++*turn, host) == host;
    double at_least_ns = -INFINITY;
    for (int i = 0; i < EXCHANGES; i++) {
        const double its_ns = team->swap(team, peer, ++*turn, own_time_ns(team));
        at_least_ns = fmax(at_least_ns, its_ns - own_time_ns(team));
    }
    const double at_most_ns = -team->swap(team, peer, ++*turn, at_least_ns);
    return on_one_host && at_least_ns <= 0 && at_most_ns >= 0 ? 0 : (at_least_ns + at_most_ns) / 2;
}

static void add_offset(ht_start_clock *self, ht_clock_offset found)
{
    if (self->latest.at_ns == 0)
        self->older = self->newer = found;
    if (found.at_ns - self->newer.at_ns > DRIFT_SPAN_NS) {
        self->older = self->newer;
        self->newer = found;
    }
    if (found.at_ns > self->older.at_ns)
        self->drift = (found.offset_ns - self->older.offset_ns) / (found.at_ns - self->older.at_ns);
    self->latest = found;
}

/* Down a binomial tree: at each level, the ranks that are in step serve as many more. */
static void synchronise(ht_start_clock *self, const ht_team *team)
{
    for (int64_t span = 1; span < team->size; span *= 2, self->turns += TURNS_IN_A_LEVEL) {
        const bool serves = team->rank < span;
        const int64_t peer = serves ? team->rank + span : team->rank - span;
        if (team->rank < 2 * span && peer < team->size) {
            uint64_t turn = self->turns;
            const double ahead_ns = peer_offset_ns(team, (int)peer, &turn), at_ns = own_time_ns(team);
            const double its_offset_ns = team->swap(team, (int)peer, ++turn, offset_at(self, at_ns));
            if (!serves)
                add_offset(self, (ht_clock_offset){at_ns, ahead_ns + its_offset_ns});
        }
        team->barrier(team);
    }
}

static double common_time_ns(const ht_start_clock *self, const ht_team *team)
{
    const double own_ns = own_time_ns(team);
    return own_ns + offset_at(self, own_ns);
}

/* Returns when the last rank came, and learns how long the agreement before this one took. */
static double agree(ht_start_clock *self, const ht_team *team)
{
    double latest[] = {common_time_ns(self, team), self->own_delay_ns};
    team->allreduce(team, latest, HT_COUNT(latest), HT_MAX);
    self->own_delay_ns = fmax(common_time_ns(self, team) - latest[0], 0);
    self->delays_ns[self->starts++ % HT_DELAYS_KEPT] = latest[1];
    return latest[0];
}

uint64_t ht_start_next(ht_start_clock *clock, const ht_team *team, double reading_ns)
{
    if (clock->starts == 0) {
        team->barrier(team);
        synchronise(clock, team);
        clock->first_ns = clock->last_ns = agree(clock, team);
        for (int i = 0; i < HT_DELAYS_KEPT; i++)
            agree(clock, team);
    }
    double now_ns = agree(clock, team);
    if (now_ns >= clock->next_ns) {
        synchronise(clock, team);
        now_ns = agree(clock, team);
        /* Carried no further than it was watched, the drift adds no more error than one synchronisation has. */
        clock->next_ns = now_ns + fmin(now_ns - clock->first_ns, MAX_VALID_NS);
    }
    const double notice_ns = fmin(NOTICE_SHARE * fmax(now_ns - clock->last_ns, 0), MAX_NOTICE_NS);
    clock->last_ns = now_ns;
    const double start_ns = now_ns + notice_ns + 2 * ht_stats_estimate(clock->delays_ns, HT_DELAYS_KEPT).median +
                            READINGS_TO_SPARE * reading_ns;
    return ht_to_count(start_ns - offset_at(clock, start_ns - clock->latest.offset_ns));
}

bool ht_start_was_met(uint64_t start_ns, uint64_t begun_ns, double reading_ns)
{
    return (double)(begun_ns - start_ns) <= READINGS_STILL_ON_TIME * fmax(reading_ns, 1);
}

bool ht_start_can_be_met(const ht_team *team, double reading_ns)
{
    ht_start_clock clock = {0};
    int met = 0;
    for (int trial = 0; met < MET_TRIALS && trial < MAX_TRIALS; trial++) {
        const uint64_t start_ns = ht_start_next(&clock, team, reading_ns);
        met += ht_team_reduce(team, ht_start_was_met(start_ns, ht_start_await(&team->clock, start_ns), reading_ns),
                              HT_MIN) > 0;
    }
    return met == MET_TRIALS;
}
