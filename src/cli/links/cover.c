#include "cli/links/cover.h"

#include <stdlib.h>

#include "common/base/alloc.h"

/* After so many failures and no success, so many pairs of other hosts show whether anything works. */
enum { FAILURES_BEFORE_DOUBT = 3, SANITY_TRIALS = 3 };

typedef struct {
    ht_cover found;
    int count;
    ht_cover_launcher *launch;
    void *context;
    int failures;
    bool has_worked;
} search;

static bool is_over(const search *self)
{
    return self->found.was_stopped || self->found.nothing_connects || self->failures >= HT_MAX_FAILED_LAUNCHES;
}

static ht_launch_outcome attempt(search *self, const int *hosts, int count, ht_launch_purpose purpose)
{
    if (is_over(self))
        return (ht_launch_outcome){.kind = HT_MUST_STOP};
    const ht_launch_outcome outcome = self->launch(self->context, hosts, count, purpose);
    self->found.was_stopped = outcome.kind == HT_MUST_STOP;
    self->has_worked |= outcome.kind == HT_GOT_THROUGH;
    self->failures += outcome.kind == HT_PAIR_HUNG || outcome.kind == HT_JOB_BROKE;
    return outcome;
}

static ht_launch_outcome attempt_pair(search *self, int one, int other, ht_launch_purpose purpose)
{
    return attempt(self, (int[]){one < other ? one : other, one < other ? other : one}, 2, purpose);
}

static bool has_end(const ht_dead_pair *pair, int host)
{
    return pair->from == host || pair->to == host;
}

static bool is_dead_pair(const search *self, int one, int other)
{
    for (int i = 0; i < self->found.pair_count; i++)
        if (has_end(&self->found.pairs[i], one) && has_end(&self->found.pairs[i], other))
            return true;
    return false;
}

static void add_pair(search *self, ht_dead_pair pair)
{
    self->found.pairs[self->found.pair_count++] = pair;
    self->found.hosts[pair.from].dead_pairs++;
    self->found.hosts[pair.to].dead_pairs++;
}

static void remove_pair(search *self, int index)
{
    ht_dead_pair *pair = &self->found.pairs[index];
    self->found.hosts[pair->from].dead_pairs--;
    self->found.hosts[pair->to].dead_pairs--;
    *pair = self->found.pairs[--self->found.pair_count];
}

/* Returns whether the launch failed. A launch of two has only one pair to fail on. */
static bool learn(search *self, ht_launch_outcome outcome, const int *hosts, int count)
{
    if (outcome.kind == HT_PAIR_HUNG)
        add_pair(self, (ht_dead_pair){outcome.from, outcome.to, outcome.lost_bytes, true, count == 2});
    if (outcome.kind == HT_JOB_BROKE && count == 2)
        add_pair(self, (ht_dead_pair){hosts[0], hosts[1], .was_alone = true});
    return outcome.kind == HT_PAIR_HUNG || outcome.kind == HT_JOB_BROKE;
}

static bool pair_fails(search *self, int one, int other)
{
    return is_dead_pair(self, one, other) ||
           learn(self, attempt_pair(self, one, other, HT_TRIAL), (int[]){one, other}, 2);
}

/*
 * The fewest of the first hosts that fail together, with `last` unless that is -1; `high` of them are known to. It
 * stops as soon as a pair has been learnt.
 */
static int fewest_failing(search *self, const int *hosts, int low, int high, int last)
{
    int *some = ht_new((size_t)high + 1, sizeof *some);
    for (const int known = self->found.pair_count; low < high && known == self->found.pair_count && !is_over(self);) {
        const int middle = (low + high) / 2, count = middle + (last >= 0);
        for (int i = 0; i < count; i++)
            some[i] = i < middle ? hosts[i] : last;
        if (learn(self, attempt(self, some, count, HT_TRIAL), some, count))
            high = middle;
        else
            low = middle + 1;
    }
    free(some);
    return high;
}

/* A library that connects as it starts, or that aborts, names no pair. Returns whether halving has found one. */
static bool isolate(search *self, const int *hosts, int count)
{
    const int known = self->found.pair_count, before = fewest_failing(self, hosts, 2, count, -1) - 1;
    if (self->found.pair_count == known && !pair_fails(self, hosts[0], hosts[before]) && before > 1) {
        const int partner = fewest_failing(self, hosts, 2, before, hosts[before]) - 1;
        if (self->found.pair_count == known)
            pair_fails(self, hosts[partner], hosts[before]);
    }
    return self->found.pair_count > known;
}

/* The next by name that is not dead; or with `scanned`, that has been scanned. It is `host` where there is none. */
static int neighbour(const search *self, int host, int step, bool scanned)
{
    int other = host;
    do
        other = (other + step + self->count) % self->count;
    while (other != host &&
           (scanned ? self->found.hosts[other].state != HT_SCANNED : self->found.hosts[other].state == HT_DEAD));
    return other;
}

/*
 * A dead host fails with one that is known to work, and with its neighbours by name. Those are likely to share its
 * switch: if they reach it, what is dead lies further on.
 */
static void examine(search *self, int host)
{
    ht_cover_host *own = &self->found.hosts[host];
    if (own->dead_pairs < 2 || own->is_examined || own->state != HT_UNSCANNED || neighbour(self, host, 1, true) == host)
        return;
    own->is_examined = true;
    if (!pair_fails(self, host, neighbour(self, host, 1, true)) ||
        !pair_fails(self, host, neighbour(self, host, 1, false)) ||
        !pair_fails(self, host, neighbour(self, host, -1, false)))
        return;
    own->state = HT_DEAD;
    own->lost_bytes = INT64_MAX;
    for (int i = self->found.pair_count; i-- > 0;) {
        if (has_end(&self->found.pairs[i], host)) {
            const int64_t lost_bytes = self->found.pairs[i].lost_bytes;
            own->lost_bytes = lost_bytes < own->lost_bytes ? lost_bytes : own->lost_bytes;
            remove_pair(self, i);
        }
    }
}

static void check_sanity(search *self)
{
    if (self->has_worked || self->failures < FAILURES_BEFORE_DOUBT)
        return;
    int trials = 0;
    for (int host = self->count, other = -1; host-- > 0 && trials < SANITY_TRIALS && !self->has_worked;) {
        if (self->found.hosts[host].dead_pairs > 0 || self->found.hosts[host].state == HT_DEAD)
            continue;
        if (other >= 0) {
            pair_fails(self, host, other);
            trials++;
        }
        other = other < 0 ? host : -1;
    }
    self->found.nothing_connects = trials == SANITY_TRIALS && !self->has_worked && !self->found.was_stopped;
}

static bool fits(const search *self, const bool *chosen, int host)
{
    for (const ht_dead_pair *pair = self->found.pairs; pair < self->found.pairs + self->found.pair_count; pair++)
        if (has_end(pair, host) && chosen[pair->from + pair->to - host])
            return false;
    return true;
}

/* Unscanned hosts come first, and the least suspect of them first. Returns 0 where none of them has a partner. */
static int choose(const search *self, int *hosts)
{
    bool *chosen = ht_new((size_t)self->count, sizeof *chosen), has_new = false;
    for (unsigned state = HT_UNSCANNED; state <= HT_SCANNED; state++) {
        for (int dead_pairs = 0; dead_pairs <= self->found.pair_count; dead_pairs++) {
            for (int host = 0; host < self->count; host++) {
                const ht_cover_host *own = &self->found.hosts[host];
                if (own->state == state && own->dead_pairs == dead_pairs && fits(self, chosen, host)) {
                    chosen[host] = true;
                    has_new |= state == HT_UNSCANNED;
                }
            }
        }
    }
    int count = 0;
    for (int host = 0; host < self->count; host++)
        if (chosen[host])
            hosts[count++] = host;
    free(chosen);
    return has_new && count > 1 ? count : 0;
}

/* Returns whether to go on. */
static bool scan(search *self, const int *hosts, int count)
{
    const ht_launch_outcome outcome = attempt(self, hosts, count, HT_SCAN);
    for (int i = 0; outcome.kind == HT_GOT_THROUGH && i < count; i++)
        self->found.hosts[hosts[i]].state = HT_SCANNED;
    if (learn(self, outcome, hosts, count) && outcome.kind == HT_JOB_BROKE && count > 2 && !isolate(self, hosts, count))
        return false;
    check_sanity(self);
    for (int host = 0; host < self->count; host++)
        examine(self, host);
    return !is_over(self);
}

/* One stall in a large job may have been the machine's, and not the link's. */
static void confirm(search *self)
{
    for (int i = self->found.pair_count; i-- > 0;) {
        const ht_dead_pair pair = self->found.pairs[i];
        const bool is_lone = self->found.hosts[pair.from].dead_pairs + self->found.hosts[pair.to].dead_pairs == 2;
        if (is_lone && (!pair.was_alone || self->count == 2) &&
            attempt_pair(self, pair.from, pair.to, HT_PATIENT_TRIAL).kind == HT_GOT_THROUGH) {
            self->found.recovered = pair;
            remove_pair(self, i);
        }
    }
}

/* Where no scan got through and nobody is to blame, the library may only be slow to start. */
static void scan_patiently(search *self)
{
    bool is_in_vain = self->count > 1 && self->found.pair_count == 0 && self->found.recovered.from < 0;
    for (int host = 0; host < self->count; host++)
        is_in_vain &= self->found.hosts[host].state == HT_UNSCANNED;
    if (!is_in_vain || self->found.was_stopped || self->failures >= HT_MAX_FAILED_LAUNCHES)
        return;
    int *all = ht_new((size_t)self->count, sizeof *all);
    for (int host = 0; host < self->count; host++)
        all[host] = host;
    const ht_launch_outcome outcome = self->launch(self->context, all, self->count, HT_PATIENT_SCAN);
    free(all);
    self->found.was_stopped = outcome.kind == HT_MUST_STOP;
    self->found.nothing_connects &= outcome.kind != HT_GOT_THROUGH;
    for (int host = 0; outcome.kind == HT_GOT_THROUGH && host < self->count; host++)
        self->found.hosts[host].state = HT_SCANNED;
}

ht_cover ht_cover_rail(int hosts, ht_cover_launcher *launch, void *context)
{
    search self = {
        {ht_new((size_t)hosts, sizeof(ht_cover_host)), .recovered.from = -1}, hosts, launch, .context = context};
    int *chosen = ht_new((size_t)hosts, sizeof *chosen);
    for (int count = choose(&self, chosen); count > 0 && scan(&self, chosen, count);)
        count = choose(&self, chosen);
    free(chosen);
    confirm(&self);

    /* Where nothing has worked, only a scan that started and then named its pair is evidence against that pair. */
    const bool has_one_named_pair = self.failures <= 2 && self.found.pair_count == 1 && self.found.pairs->is_named;
    if (!self.has_worked && !has_one_named_pair) {
        self.found.nothing_connects = !self.found.was_stopped;
        self.found.pair_count = 0;
        for (int host = 0; host < hosts; host++)
            self.found.hosts[host].state = HT_UNSCANNED;
    }
    scan_patiently(&self);
    return self.found;
}
