#include "worker/benchmarks/links/diagnosis.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

enum { NOISE_SAMPLES = 1024, GOOD_PAIR_RUNS = 5, PAIRS_BETWEEN_GROUPS = 3, GROUPS_TRIED = 4, CONTENTION_TRIALS = 3 };

/* A route through more switches is a little slower by design. */
enum { UPLINK_MARGINS = 2 };

#define BEYOND_LUCK log(8) /* a speed in the scan that is this much better was real, even if no retest repeats it */
#define SLIGHT_DROP 0.1    /* about 10% */

typedef enum { SENDING, RECEIVING } direction;

/* An endpoint as a sender, or as a receiver. */
typedef struct {
    int pairs, seen, fastest_partner;
    ht_pair median;
    double reached; /* in its retest, or else with its median pair; NaN if it has only one */
    bool explains;  /* whether it accounts for its slow pairs: it is at fault, or could not be cleared */
} side;

typedef struct {
    ht_pair_set set;
    const ht_pair *pairs, *end;
    ht_rules rules;
    const ht_retester *retester;
    ht_diagnosis *diagnosis;
    ht_pair good;
    bool has_groups;
    side (*sides)[2];
} analysis;

static void report(analysis *self, ht_finding finding)
{
    self->diagnosis->findings[self->diagnosis->count++] = finding;
}

/* Whether there are so many findings that retests have stopped. */
static bool is_full(const analysis *self)
{
    return self->diagnosis->count == HT_MAX_FAULTS;
}

static double alone(const analysis *self, int from, int to)
{
    return self->retester->alone(self->retester->context, from, to);
}

static bool in_set(const analysis *self, int from, int to)
{
    return from != to && self->retester->in_set(self->retester->context, from, to);
}

static bool is_slow(const analysis *self, const ht_pair *pair, double log_speed)
{
    return log_speed < ht_threshold(&self->rules, pair, self->good.log_speed);
}

/* Something at this log speed was neither named nor cleared, so the verdict cannot claim that it would have shown. */
static void leave_undecided(analysis *self, double log_speed, bool is_severe)
{
    self->diagnosis->detectable = fmin(self->diagnosis->detectable, log_speed);
    self->diagnosis->undecided += is_severe || log_speed < self->rules.floor;
}

/* Under the user's limit, it is the limit that was expected. */
static ht_retest retest(analysis *self, const ht_pair *suspects, int count)
{
    ht_retest outcome = ht_retest_in_turns(self->retester, &self->rules, suspects, count, &self->good);
    if (outcome.result == HT_UNDECIDED)
        leave_undecided(self, outcome.best.log_speed, outcome.best.log_speed < self->good.log_speed - HT_GROSS_DROP);
    if (outcome.best.log_speed < self->rules.floor)
        outcome.expected = self->rules.floor;
    return outcome;
}

static double noise_in_scan(const analysis *self)
{
    double noises[NOISE_SAMPLES];
    const size_t all = self->set.pairs->count, count = ht_min(all, NOISE_SAMPLES);
    for (size_t i = 0; i < count; i++)
        noises[i] = self->pairs[i * all / count].noise;
    return ht_quantile(noises, count, 0.5);
}

/*
 * The good pair is the median one, unless that is slow beside a faster one. Those are tried at 3/4 of the way up, at
 * 7/8 and so on: so the fast pairs are found however few they are, and a typical one of them is taken.
 */
static void choose_good_pair(analysis *self)
{
    size_t above = (self->set.pairs->count - 1) / 2;
    self->good = self->end[-1 - (ptrdiff_t)above];
    while (above > 0 && !self->set.within_hosts) {
        above /= 2;
        const ht_pair *faster = self->end - 1 - above;
        if (self->good.log_speed >= ht_threshold(&self->rules, &self->good, faster->log_speed))
            continue;
        const ht_retest outcome = ht_retest_in_turns(self->retester, &self->rules, &self->good, 1, faster);
        self->good.log_speed = outcome.best.log_speed;
        if (outcome.result == HT_SLOW)
            self->good = *faster;
        else if (faster->log_speed - self->good.log_speed > BEYOND_LUCK)
            self->diagnosis->undecided++;
    }

    double runs[GOOD_PAIR_RUNS];
    for (int i = 0; i < GOOD_PAIR_RUNS; i++)
        runs[i] = alone(self, self->good.from, self->good.to);
    self->good.log_speed = (float)ht_quantile(runs, GOOD_PAIR_RUNS, 0.5);
    self->rules.noise = fmax(self->rules.noise, ht_deviation(runs, GOOD_PAIR_RUNS));
}

static void set_thresholds(analysis *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    diagnosis->healthy = self->good.log_speed;
    diagnosis->threshold = fmax(ht_threshold(&self->rules, &self->good, self->good.log_speed), self->rules.floor);
    diagnosis->detectable = diagnosis->threshold;
    if (self->good.log_speed < self->rules.floor) {
        report(self, (ht_finding){HT_SLOW_FABRIC, -1, -1, self->good.log_speed, self->rules.floor, 0});
        self->rules.floor = -INFINITY; /* or every endpoint would have a finding too */
    }
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++) {
        diagnosis->detectable = fmin(diagnosis->detectable, ht_threshold(&self->rules, pair, self->good.log_speed));
        self->sides[pair->from][SENDING].pairs++;
        self->sides[pair->to][RECEIVING].pairs++;
    }
}

static void summarise_hosts(analysis *self)
{
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++) {
        for (direction way = SENDING; way <= RECEIVING; way++) {
            side *own = &self->sides[way == SENDING ? pair->from : pair->to][way];
            if (own->seen++ == own->pairs / 2)
                own->median = *pair;
            own->fastest_partner = way == SENDING ? pair->to : pair->from;
        }
    }
}

static int neighbour(const analysis *self, int host, int step)
{
    const int count = self->set.endpoints;
    int other = (host + step + count) % count;
    while (other != host && !in_set(self, host, other))
        other = (other + step + count) % count;
    return other;
}

/*
 * A host is slow only if it is so with a good partner, with its fastest one, and with its neighbours by name. Those are
 * likely to share its switch, and a quick scan may not have tried them.
 */
static ht_retest retest_host(analysis *self, int host, direction way)
{
    side *own = &self->sides[host][way];
    own->reached = own->pairs < 2 ? NAN : own->median.log_speed;
    if (own->pairs < 2 || !is_slow(self, &own->median, own->median.log_speed))
        return (ht_retest){.result = HT_PASSED};

    const int partners[] = {own->fastest_partner, way == SENDING ? self->good.to : self->good.from,
                            neighbour(self, host, 1), neighbour(self, host, -1)};
    ht_pair pairs[HT_COUNT(partners)];
    int count = 0;
    for (size_t i = 0; i < HT_COUNT(partners); i++) {
        bool is_new = in_set(self, host, partners[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= partners[earlier] != partners[i];
        if (is_new)
            pairs[count++] = way == SENDING ? (ht_pair){host, .to = partners[i]} : (ht_pair){partners[i], .to = host};
    }
    const ht_retest outcome = is_full(self) ? (ht_retest){.result = HT_UNDECIDED} : retest(self, pairs, count);
    self->diagnosis->undecided += is_full(self);
    own->reached = outcome.best.log_speed;
    own->explains = outcome.result != HT_PASSED;
    return outcome;
}

static void judge_host(analysis *self, int host)
{
    const ht_retest out = retest_host(self, host, SENDING);
    const ht_retest in = self->set.symmetric ? out : retest_host(self, host, RECEIVING);
    if (self->set.symmetric)
        self->sides[host][RECEIVING] = self->sides[host][SENDING];
    const double sending = out.result == HT_SLOW ? out.best.log_speed : INFINITY;
    const double receiving = in.result == HT_SLOW ? in.best.log_speed : INFINITY;
    const ht_retest *worse = sending <= receiving ? &out : &in;
    /* Acknowledgements go the other way, so a direction that is far slower drags the other down, and alone is named. */
    ht_finding_kind kind = worse == &out ? HT_SLOW_SENDER : HT_SLOW_RECEIVER;
    if (fabs(sending - receiving) <= HT_GROSS_DROP)
        kind = HT_SLOW_HOST;
    if (worse->result == HT_SLOW)
        report(self, (ht_finding){kind, host, host, worse->best.log_speed, worse->expected, 0});
}

static bool has_only_slow_partners(const analysis *self, int host, direction theirs)
{
    for (int partner = 0; partner < self->set.endpoints; partner++)
        if (in_set(self, host, partner) && !self->sides[partner][theirs].explains)
            return false;
    return true;
}

/* Where all the others send slowly, the one healthy endpoint seems to receive slowly; and the other way round. */
static void clear_the_last_healthy(analysis *self)
{
    const int count = self->diagnosis->count;
    self->diagnosis->count = 0;
    for (int i = 0; i < count; i++) {
        const ht_finding finding = self->diagnosis->findings[i];
        const bool one_way = finding.kind == HT_SLOW_SENDER || finding.kind == HT_SLOW_RECEIVER;
        if (!one_way ||
            !has_only_slow_partners(self, finding.from, finding.kind == HT_SLOW_SENDER ? RECEIVING : SENDING))
            report(self, finding);
    }
}

static bool is_healthy(const analysis *self, int host)
{
    return self->sides[host][SENDING].pairs > 0 && !self->sides[host][SENDING].explains &&
           !self->sides[host][RECEIVING].explains;
}

static void merge(analysis *self, int *sizes, int group, int into)
{
    for (int host = 0; host < self->set.endpoints; host++)
        if (self->diagnosis->groups[host] == group)
            self->diagnosis->groups[host] = into;
    sizes[into] += sizes[group];
    sizes[group] = 0;
}

static int next_member(const analysis *self, int group, int after)
{
    do
        after = (after + 1) % self->set.endpoints;
    while (self->diagnosis->groups[after] != group);
    return after;
}

/* Several members of each are tried, so that one slow link does not part two groups. */
static ht_retest retest_between(analysis *self, int group, int other)
{
    ht_pair out[PAIRS_BETWEEN_GROUPS], in[PAIRS_BETWEEN_GROUPS];
    int count = 0;
    for (int tries = 0, ours = -1, theirs = -1; tries < self->set.endpoints && count < PAIRS_BETWEEN_GROUPS; tries++) {
        ours = tries % 3 == 2 ? ours : next_member(self, group, ours);
        theirs = next_member(self, other, theirs);
        out[count] = (ht_pair){ours, .to = theirs};
        in[count] = (ht_pair){theirs, .to = ours};
        count += in_set(self, ours, theirs);
    }
    if (count == 0)
        return (ht_retest){.result = HT_PASSED};
    const ht_retest outward = retest(self, out, count);
    return outward.result == HT_SLOW || self->set.symmetric ? outward : retest(self, in, count);
}

/* Hosts that were fast with each other, both ways, start as one group. Returns the largest. */
static int group_by_scan(analysis *self, int *sizes)
{
    const int *groups = self->diagnosis->groups;
    int largest = self->good.from;
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++)
        if (groups[pair->from] != groups[pair->to] && is_healthy(self, pair->from) && is_healthy(self, pair->to) &&
            !is_slow(self, pair, fminf(pair->log_speed, pair->back)))
            merge(self, sizes, groups[pair->to], groups[pair->from]);
    for (int group = 0; group < self->set.endpoints; group++)
        largest = sizes[group] > sizes[largest] ? group : largest;
    return largest;
}

/* Where a longer route is a little slower, pairs are held against one that takes it. */
static void lower_expectation(analysis *self, ht_pair longer)
{
    self->good = longer;
    self->diagnosis->threshold = ht_threshold(&self->rules, &longer, longer.log_speed);
    leave_undecided(self, self->diagnosis->threshold, false);
}

/* The largest group is the rest of the fabric. A host by itself is no group: its pairs are judged one by one. */
static void keep_uplinks(analysis *self, int *sizes, int home, int first)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    const int count = diagnosis->count;
    diagnosis->count = first;
    for (int i = first; i < count; i++) {
        ht_finding finding = diagnosis->findings[i];
        if (sizes[finding.group] > sizes[home]) {
            finding.group = home;
            home = diagnosis->findings[i].group;
        }
        const double minimum = fmax(finding.expected - UPLINK_MARGINS * self->rules.margin, self->rules.floor);
        if (sizes[finding.group] > 1 && finding.measured < minimum) {
            self->has_groups = true;
            report(self, finding);
            continue;
        }
        if (sizes[finding.group] > 1 && finding.measured < self->good.log_speed)
            lower_expectation(self, (ht_pair){finding.from, finding.to, .log_speed = (float)finding.measured});
        merge(self, sizes, finding.group, home);
    }
    diagnosis->main_group = home;
}

/* A group that is fast, alone, with the main one or with one of the last few that were set apart joins it. */
static void judge_groups(analysis *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    int *sizes = ht_new((size_t)self->set.endpoints, sizeof *sizes);
    for (int host = 0; host < self->set.endpoints; host++)
        sizes[host] = is_healthy(self, host);
    int home = group_by_scan(self, sizes);

    const int first = diagnosis->count;
    for (int group = 0; group < self->set.endpoints && !is_full(self); group++) {
        if (group == home || sizes[group] == 0)
            continue;
        const ht_retest outcome = retest_between(self, group, home);
        int joins = outcome.result == HT_SLOW ? -1 : home;
        for (int i = diagnosis->count - 1; joins < 0 && i >= first && i >= diagnosis->count - GROUPS_TRIED; i--)
            if (retest_between(self, group, diagnosis->findings[i].group).result != HT_SLOW)
                joins = diagnosis->findings[i].group;
        if (joins >= 0)
            merge(self, sizes, group, joins);
        else
            report(self, (ht_finding){HT_SLOW_UPLINK, outcome.best.from, outcome.best.to, outcome.best.log_speed,
                                      outcome.expected, group});
    }

    keep_uplinks(self, sizes, home, first);
    free(sizes);
}

static bool is_explained(const analysis *self, const ht_pair *pair)
{
    const int *groups = self->diagnosis->groups;
    return self->sides[pair->from][SENDING].explains || self->sides[pair->to][RECEIVING].explains ||
           (self->has_groups && groups[pair->from] != groups[pair->to]) ||
           (self->set.symmetric && pair->from > pair->to);
}

static void judge_pairs(analysis *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++) {
        if (!is_slow(self, pair, pair->log_speed) || is_explained(self, pair))
            continue;
        /* A host that only just passed has many pairs that only just fail, and its partners are not to blame. */
        const double reached = fmin(self->sides[pair->from][SENDING].reached, self->sides[pair->to][RECEIVING].reached);
        if (is_full(self) || diagnosis->passed_count == HT_MAX_PASSED ||
            (pair->log_speed > reached - SLIGHT_DROP && pair->log_speed >= self->rules.floor)) {
            leave_undecided(self, pair->log_speed, is_full(self));
            continue;
        }
        ht_retest outcome = retest(self, pair, 1);
        outcome.best.back = pair->log_speed;
        if (outcome.result != HT_SLOW)
            diagnosis->passed[diagnosis->passed_count++] = outcome.best;
        /* As with a host, a far slower way back holds this way's acknowledgements up, and has a finding of its own. */
        else if (pair->back >= outcome.best.log_speed - HT_GROSS_DROP ||
                 alone(self, pair->to, pair->from) >= outcome.best.log_speed - HT_GROSS_DROP)
            report(self, (ht_finding){HT_SLOW_LINK, pair->from, pair->to, outcome.best.log_speed, outcome.expected, 0});
    }
}

/* A pair that was only unlucky is fast when its round runs again. One that is slow again is held up by the others. */
static void look_for_contention(analysis *self)
{
    for (int i = 0; i < self->diagnosis->passed_count && i < CONTENTION_TRIALS; i++) {
        const ht_pair *pair = &self->diagnosis->passed[i];
        const double log_speed =
            fmax(pair->back, self->retester->in_round(self->retester->context, pair->from, pair->to));
        if (is_slow(self, pair, log_speed) && log_speed < ht_threshold(&self->rules, pair, pair->log_speed)) {
            report(self, (ht_finding){HT_CONTENTION, pair->from, pair->to, log_speed, pair->log_speed, 0});
            return;
        }
    }
}

void ht_diagnose(const ht_pair_set *judged, const ht_rules *rules, const ht_retester *retester, ht_diagnosis *diagnosis)
{
    const size_t endpoints = (size_t)judged->endpoints;
    ht_pair_list_sort(judged->pairs);
    *diagnosis = (ht_diagnosis){.groups = ht_new(endpoints, sizeof *diagnosis->groups)};
    for (int host = 0; host < judged->endpoints; host++)
        diagnosis->groups[host] = host;
    analysis self = {*judged,
                     judged->pairs->items,
                     judged->pairs->items + judged->pairs->count,
                     *rules,
                     retester,
                     diagnosis,
                     .sides = ht_new(endpoints, sizeof *self.sides)};
    self.rules.noise = noise_in_scan(&self);
    choose_good_pair(&self);
    set_thresholds(&self);
    summarise_hosts(&self);

    for (int host = 0; host < judged->endpoints; host++)
        judge_host(&self, host);
    clear_the_last_healthy(&self);
    if (!judged->within_hosts)
        judge_groups(&self);
    judge_pairs(&self);
    look_for_contention(&self);
    free(self.sides);
}
