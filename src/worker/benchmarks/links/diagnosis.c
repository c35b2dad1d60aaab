#include "worker/benchmarks/links/diagnosis.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

enum { NOISE_SAMPLES = 1024, GOOD_PAIR_RUNS = 5, PAIRS_BETWEEN_GROUPS = 3, GROUPS_TRIED = 4, CONTENTION_TRIALS = 3 };

/* A route through more switches is a little slower by design. */
enum { UPLINK_MARGINS = 2 };

#define BEYOND_LUCK 2.079 /* ln 8: a scan figure that is so much better was real, even if no retest repeats it */
#define SLIGHT_DROP 0.1   /* about 10% */

typedef enum { SENDING, RECEIVING } direction;

/* One direction of one endpoint. */
typedef struct {
    int pairs, seen, fastest_partner;
    ht_pair median;
    double reached; /* in its retest, or else with its median pair; NaN if it has only one */
    bool explains;  /* its slow pairs: it is at fault, or is a suspect that was not retested */
} side;

typedef struct {
    ht_pair_class class;
    const ht_pair *pairs, *end;
    ht_rules rules;
    const ht_retester *retester;
    ht_diagnosis *diagnosis;
    ht_pair good;
    bool has_groups;
    side (*sides)[2];
} inquiry;

static void report(inquiry *self, ht_finding finding)
{
    self->diagnosis->findings[self->diagnosis->count++] = finding;
}

static bool is_full(const inquiry *self)
{
    return self->diagnosis->count == HT_MAX_FAULTS;
}

static double alone(const inquiry *self, int from, int to)
{
    return self->retester->alone(self->retester->context, from, to);
}

static bool in_class(const inquiry *self, int from, int to)
{
    return from != to && self->retester->in_class(self->retester->context, from, to);
}

static bool is_slow(const inquiry *self, const ht_pair *pair, double level)
{
    return level < ht_threshold(&self->rules, pair, self->good.level);
}

/* Something at this level was neither named nor cleared, so the verdict cannot claim that it would have shown. */
static void leave_open(inquiry *self, double level, bool is_grave)
{
    self->diagnosis->detectable = fmin(self->diagnosis->detectable, level);
    self->diagnosis->undecided += is_grave || level < self->rules.floor;
}

/* Under the user's limit, it is the limit that was expected. */
static ht_retest retest(inquiry *self, const ht_pair *suspects, int count)
{
    ht_retest outcome = ht_retest_in_turns(self->retester, &self->rules, suspects, count, &self->good);
    if (outcome.result == HT_UNDECIDED)
        leave_open(self, outcome.best.level, outcome.best.level < self->good.level - HT_GROSS_DROP);
    if (outcome.best.level < self->rules.floor)
        outcome.expected = self->rules.floor;
    return outcome;
}

static double noise_in_scan(const inquiry *self)
{
    double noises[NOISE_SAMPLES];
    const size_t all = self->class.pairs->count, count = ht_min(all, NOISE_SAMPLES);
    for (size_t i = 0; i < count; i++)
        noises[i] = self->pairs[i * all / count].noise;
    return ht_quantile(noises, count, 0.5);
}

/*
 * The good pair is the median one, unless that is slow beside a faster one. Those are tried at 3/4 of the way up, at
 * 7/8 and so on: so the fast pairs are found however few they are, and a typical one of them is taken.
 */
static void choose_good_pair(inquiry *self)
{
    size_t above = (self->class.pairs->count - 1) / 2;
    self->good = self->end[-1 - (ptrdiff_t)above];
    while (above > 0 && !self->class.within_hosts) {
        above /= 2;
        const ht_pair *faster = self->end - 1 - above;
        if (self->good.level >= ht_threshold(&self->rules, &self->good, faster->level))
            continue;
        const ht_retest outcome = ht_retest_in_turns(self->retester, &self->rules, &self->good, 1, faster);
        self->good.level = outcome.best.level;
        if (outcome.result == HT_SLOW)
            self->good = *faster;
        else if (faster->level - self->good.level > BEYOND_LUCK)
            self->diagnosis->undecided++;
    }

    double levels[GOOD_PAIR_RUNS];
    for (int i = 0; i < GOOD_PAIR_RUNS; i++)
        levels[i] = alone(self, self->good.from, self->good.to);
    self->good.level = (float)ht_quantile(levels, GOOD_PAIR_RUNS, 0.5);
    self->rules.noise = fmax(self->rules.noise, ht_deviation(levels, GOOD_PAIR_RUNS));
}

static void set_thresholds(inquiry *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    diagnosis->healthy = self->good.level;
    diagnosis->threshold = fmax(ht_threshold(&self->rules, &self->good, self->good.level), self->rules.floor);
    diagnosis->detectable = diagnosis->threshold;
    if (self->good.level < self->rules.floor) {
        report(self, (ht_finding){HT_SLOW_FABRIC, -1, -1, self->good.level, self->rules.floor, 0});
        self->rules.floor = -INFINITY; /* or every endpoint would have a finding too */
    }
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++) {
        diagnosis->detectable = fmin(diagnosis->detectable, ht_threshold(&self->rules, pair, self->good.level));
        self->sides[pair->from][SENDING].pairs++;
        self->sides[pair->to][RECEIVING].pairs++;
    }
}

static void summarise_hosts(inquiry *self)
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

static int neighbour(const inquiry *self, int host, int step)
{
    const int count = self->class.endpoints;
    int other = (host + step + count) % count;
    while (other != host && !in_class(self, host, other))
        other = (other + step + count) % count;
    return other;
}

/*
 * A host is slow only if it is so with a good partner, with its fastest one, and with its neighbours by name. Those are
 * likely to share its switch, and a quick scan may not have tried them.
 */
static ht_retest retest_host(inquiry *self, int host, direction way)
{
    side *own = &self->sides[host][way];
    own->reached = own->pairs < 2 ? NAN : own->median.level;
    if (own->pairs < 2 || !is_slow(self, &own->median, own->median.level))
        return (ht_retest){.result = HT_PASSED};

    const int partners[] = {own->fastest_partner, way == SENDING ? self->good.to : self->good.from,
                            neighbour(self, host, 1), neighbour(self, host, -1)};
    ht_pair pairs[HT_COUNT(partners)];
    int count = 0;
    for (size_t i = 0; i < HT_COUNT(partners); i++) {
        bool is_new = in_class(self, host, partners[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= partners[earlier] != partners[i];
        if (is_new)
            pairs[count++] = way == SENDING ? (ht_pair){host, .to = partners[i]} : (ht_pair){partners[i], .to = host};
    }
    const ht_retest outcome = is_full(self) ? (ht_retest){.result = HT_UNDECIDED} : retest(self, pairs, count);
    self->diagnosis->undecided += is_full(self);
    own->reached = outcome.best.level;
    own->explains = outcome.result != HT_PASSED;
    return outcome;
}

static void judge_host(inquiry *self, int host)
{
    const ht_retest out = retest_host(self, host, SENDING);
    const ht_retest in = self->class.symmetric ? out : retest_host(self, host, RECEIVING);
    if (self->class.symmetric)
        self->sides[host][RECEIVING] = self->sides[host][SENDING];
    const double sending = out.result == HT_SLOW ? out.best.level : INFINITY;
    const double receiving = in.result == HT_SLOW ? in.best.level : INFINITY;
    const ht_retest *worse = sending <= receiving ? &out : &in;
    /* Acknowledgements go the other way, so a direction that is far slower drags the other down, and alone is named. */
    ht_finding_kind kind = worse == &out ? HT_SLOW_SENDER : HT_SLOW_RECEIVER;
    if (fabs(sending - receiving) <= HT_GROSS_DROP)
        kind = HT_SLOW_HOST;
    if (worse->result == HT_SLOW)
        report(self, (ht_finding){kind, host, host, worse->best.level, worse->expected, 0});
}

static bool has_only_slow_partners(const inquiry *self, int host, direction theirs)
{
    for (int partner = 0; partner < self->class.endpoints; partner++)
        if (in_class(self, host, partner) && !self->sides[partner][theirs].explains)
            return false;
    return true;
}

/* Where all the others send slowly, the one healthy endpoint seems to receive slowly; and the other way round. */
static void acquit_the_last_healthy(inquiry *self)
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

static bool is_sound(const inquiry *self, int host)
{
    return self->sides[host][SENDING].pairs > 0 && !self->sides[host][SENDING].explains &&
           !self->sides[host][RECEIVING].explains;
}

static void merge(inquiry *self, int *sizes, int group, int into)
{
    for (int host = 0; host < self->class.endpoints; host++)
        if (self->diagnosis->groups[host] == group)
            self->diagnosis->groups[host] = into;
    sizes[into] += sizes[group];
    sizes[group] = 0;
}

static int next_member(const inquiry *self, int group, int after)
{
    do
        after = (after + 1) % self->class.endpoints;
    while (self->diagnosis->groups[after] != group);
    return after;
}

/* Several members of each are tried, so that one slow link does not part two groups. */
static ht_retest retest_between(inquiry *self, int group, int other)
{
    ht_pair out[PAIRS_BETWEEN_GROUPS], in[PAIRS_BETWEEN_GROUPS];
    int count = 0;
    for (int tries = 0, ours = -1, theirs = -1; tries < self->class.endpoints && count < PAIRS_BETWEEN_GROUPS;
         tries++) {
        ours = tries % 3 == 2 ? ours : next_member(self, group, ours);
        theirs = next_member(self, other, theirs);
        out[count] = (ht_pair){ours, .to = theirs};
        in[count] = (ht_pair){theirs, .to = ours};
        count += in_class(self, ours, theirs);
    }
    if (count == 0)
        return (ht_retest){.result = HT_PASSED};
    const ht_retest outward = retest(self, out, count);
    return outward.result == HT_SLOW || self->class.symmetric ? outward : retest(self, in, count);
}

/* Hosts that were fast with each other, both ways, start as one group. Returns the largest. */
static int group_by_scan(inquiry *self, int *sizes)
{
    const int *groups = self->diagnosis->groups;
    int largest = self->good.from;
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++)
        if (groups[pair->from] != groups[pair->to] && is_sound(self, pair->from) && is_sound(self, pair->to) &&
            !is_slow(self, pair, fminf(pair->level, pair->back)))
            merge(self, sizes, groups[pair->to], groups[pair->from]);
    for (int group = 0; group < self->class.endpoints; group++)
        largest = sizes[group] > sizes[largest] ? group : largest;
    return largest;
}

/* Where a longer route is a little slower, pairs are held against one that takes it. */
static void expect_only(inquiry *self, ht_pair longer)
{
    self->good = longer;
    self->diagnosis->threshold = ht_threshold(&self->rules, &longer, longer.level);
    leave_open(self, self->diagnosis->threshold, false);
}

/* The largest group is the rest of the fabric. A host by itself is no group: its pairs are judged one by one. */
static void keep_uplinks(inquiry *self, int *sizes, int home, int first)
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
        const double least = fmax(finding.expected - UPLINK_MARGINS * self->rules.margin, self->rules.floor);
        if (sizes[finding.group] > 1 && finding.measured < least) {
            self->has_groups = true;
            report(self, finding);
            continue;
        }
        if (sizes[finding.group] > 1 && finding.measured < self->good.level)
            expect_only(self, (ht_pair){finding.from, finding.to, .level = (float)finding.measured});
        merge(self, sizes, finding.group, home);
    }
    diagnosis->main_group = home;
}

/* A group that is fast, alone, with the main one or with one of the last few that were set apart joins it. */
static void judge_groups(inquiry *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    int *sizes = ht_new((size_t)self->class.endpoints, sizeof *sizes);
    for (int host = 0; host < self->class.endpoints; host++)
        sizes[host] = is_sound(self, host);
    int home = group_by_scan(self, sizes);

    const int first = diagnosis->count;
    for (int group = 0; group < self->class.endpoints && !is_full(self); group++) {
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
            report(self, (ht_finding){HT_SLOW_UPLINK, outcome.best.from, outcome.best.to, outcome.best.level,
                                      outcome.expected, group});
    }

    keep_uplinks(self, sizes, home, first);
    free(sizes);
}

static bool is_explained(const inquiry *self, const ht_pair *pair)
{
    const int *groups = self->diagnosis->groups;
    return self->sides[pair->from][SENDING].explains || self->sides[pair->to][RECEIVING].explains ||
           (self->has_groups && groups[pair->from] != groups[pair->to]) ||
           (self->class.symmetric && pair->from > pair->to);
}

static void judge_pairs(inquiry *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++) {
        if (!is_slow(self, pair, pair->level) || is_explained(self, pair))
            continue;
        /* A host that only just passed has many pairs that only just fail, and its partners are not to blame. */
        const double reached = fmin(self->sides[pair->from][SENDING].reached, self->sides[pair->to][RECEIVING].reached);
        if (is_full(self) || diagnosis->passed_count == HT_MAX_PASSED ||
            (pair->level > reached - SLIGHT_DROP && pair->level >= self->rules.floor)) {
            leave_open(self, pair->level, is_full(self));
            continue;
        }
        ht_retest outcome = retest(self, pair, 1);
        outcome.best.back = pair->level;
        if (outcome.result != HT_SLOW)
            diagnosis->passed[diagnosis->passed_count++] = outcome.best;
        /* As with a host, a far slower way back holds this way's acknowledgements up, and has a finding of its own. */
        else if (pair->back >= outcome.best.level - HT_GROSS_DROP ||
                 alone(self, pair->to, pair->from) >= outcome.best.level - HT_GROSS_DROP)
            report(self, (ht_finding){HT_SLOW_LINK, pair->from, pair->to, outcome.best.level, outcome.expected, 0});
    }
}

/* A pair that was only unlucky is fast when its round runs again. One that is slow again is held up by the others. */
static void look_for_contention(inquiry *self)
{
    for (int i = 0; i < self->diagnosis->passed_count && i < CONTENTION_TRIALS; i++) {
        const ht_pair *pair = &self->diagnosis->passed[i];
        const double level = fmax(pair->back, self->retester->in_round(self->retester->context, pair->from, pair->to));
        if (is_slow(self, pair, level) && level < ht_threshold(&self->rules, pair, pair->level)) {
            report(self, (ht_finding){HT_CONTENTION, pair->from, pair->to, level, pair->level, 0});
            return;
        }
    }
}

void ht_diagnose(const ht_pair_class *judged, const ht_rules *rules, const ht_retester *retester,
                 ht_diagnosis *diagnosis)
{
    const size_t endpoints = (size_t)judged->endpoints;
    ht_pair_list_sort(judged->pairs);
    *diagnosis = (ht_diagnosis){.groups = ht_new(endpoints, sizeof *diagnosis->groups)};
    for (int host = 0; host < judged->endpoints; host++)
        diagnosis->groups[host] = host;
    inquiry self = {*judged,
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
    acquit_the_last_healthy(&self);
    if (!judged->within_hosts)
        judge_groups(&self);
    judge_pairs(&self);
    look_for_contention(&self);
    free(self.sides);
}
