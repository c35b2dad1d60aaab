/* Finds groups of hosts that are fast with each other, and slow with the rest. */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "worker/benchmarks/links/analysis.h"

enum { PAIRS_BETWEEN_GROUPS = 3 };

static void merge(ht_analysis *self, int *sizes, int group, int into)
{
    for (int host = 0; host < self->set.endpoints; host++)
        if (self->diagnosis->groups[host] == group)
            self->diagnosis->groups[host] = into;
    sizes[into] += sizes[group];
    sizes[group] = 0;
}

static int next_member(const ht_analysis *self, int group, int after)
{
    do
        after = (after + 1) % self->set.endpoints;
    while (self->diagnosis->groups[after] != group);
    return after;
}

/* Several members of each are tried, so that one slow link does not part two groups. */
static ht_retest retest_between(ht_analysis *self, int group, int other)
{
    ht_pair out[PAIRS_BETWEEN_GROUPS], in[PAIRS_BETWEEN_GROUPS];
    int count = 0;
    for (int tries = 0, ours = -1, theirs = -1; tries < self->set.endpoints && count < PAIRS_BETWEEN_GROUPS; tries++) {
        ours = tries % 3 == 2 ? ours : next_member(self, group, ours);
        theirs = next_member(self, other, theirs);
        out[count] = (ht_pair){ours, .to = theirs};
        in[count] = (ht_pair){theirs, .to = ours};
        count += ht_analysis_has(self, ours, theirs);
    }
    if (count == 0)
        return (ht_retest){.result = HT_PASSED};
    const ht_retest outward = ht_analysis_retest(self, out, count);
    return outward.result == HT_SLOW || self->set.symmetric ? outward : ht_analysis_retest(self, in, count);
}

/* A quick scan may not have tried the hosts of one switch with each other. */
static void group_by_topology(ht_analysis *self, int *sizes)
{
    int *firsts = ht_new((size_t)self->switches->leaves, sizeof *firsts); /* from 1 */
    for (int host = 0; self->switches->topology && host < self->set.endpoints; host++) {
        const int leaf = self->switches->leaf_of[host];
        if (leaf < 0 || !ht_analysis_is_healthy(self, host))
            continue;
        if (firsts[leaf] == 0) {
            firsts[leaf] = host + 1;
            continue;
        }
        self->diagnosis->groups[host] = firsts[leaf] - 1;
        sizes[firsts[leaf] - 1]++;
        sizes[host] = 0;
    }
    free(firsts);
}

/* Hosts that were fast with each other, both ways, start as one group. Returns the largest. */
static int group_by_scan(ht_analysis *self, int *sizes)
{
    const int *groups = self->diagnosis->groups;
    int largest = self->good.from;
    for (const ht_pair *pair = self->pairs; pair < self->end; pair++)
        if (groups[pair->from] != groups[pair->to] && ht_analysis_is_healthy(self, pair->from) &&
            ht_analysis_is_healthy(self, pair->to) &&
            !ht_analysis_is_slow(self, pair, fminf(pair->log_speed, pair->back)))
            merge(self, sizes, groups[pair->to], groups[pair->from]);
    for (int group = 0; group < self->set.endpoints; group++)
        largest = sizes[group] > sizes[largest] ? group : largest;
    return largest;
}

/* Where a longer route is a little slower, pairs are held against one that takes it. */
static void lower_expectation(ht_analysis *self, ht_pair longer)
{
    self->good = longer;
    self->diagnosis->threshold = ht_threshold(&self->rules, &longer, longer.log_speed);
    ht_analysis_leave_undecided(self, self->diagnosis->threshold, false);
}

/* The largest group is the rest of the fabric. A host by itself is no group: its pairs are judged one by one. */
static void keep_uplinks(ht_analysis *self, int *sizes, int home, int first)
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
        const double minimum = fmax(finding.expected - HT_UPLINK_MARGINS * self->rules.margin, self->rules.floor);
        if (sizes[finding.group] > 1 && finding.measured < minimum) {
            self->has_groups = true;
            ht_analysis_report(self, finding);
            continue;
        }
        if (sizes[finding.group] > 1 && finding.measured < self->good.log_speed)
            lower_expectation(self, (ht_pair){finding.from, finding.to, .log_speed = (float)finding.measured});
        merge(self, sizes, finding.group, home);
    }
    diagnosis->main_group = home;
}

/* A group that is fast, alone, with the main one or with one that was set apart, joins it. */
void ht_judge_groups(ht_analysis *self)
{
    ht_diagnosis *diagnosis = self->diagnosis;
    int *sizes = ht_new((size_t)self->set.endpoints, sizeof *sizes);
    for (int host = 0; host < self->set.endpoints; host++)
        sizes[host] = ht_analysis_is_healthy(self, host);
    group_by_topology(self, sizes);
    int home = group_by_scan(self, sizes);

    const int first = diagnosis->count;
    for (int group = 0; group < self->set.endpoints && !ht_analysis_is_full(self); group++) {
        if (group == home || sizes[group] == 0)
            continue;
        const ht_retest outcome = retest_between(self, group, home);
        int joins = outcome.result == HT_SLOW ? -1 : home;
        for (int i = diagnosis->count - 1; joins < 0 && i >= first; i--)
            if (retest_between(self, group, diagnosis->findings[i].group).result != HT_SLOW)
                joins = diagnosis->findings[i].group;
        if (joins >= 0)
            merge(self, sizes, group, joins);
        else
            ht_analysis_report(self, (ht_finding){HT_SLOW_UPLINK, outcome.best.from, outcome.best.to,
                                                  outcome.best.log_speed, outcome.expected, .group = group});
    }

    keep_uplinks(self, sizes, home, first);
    for (int host = 0; self->switches->leaves && host < self->set.endpoints; host++)
        if (self->switches->leaf_of[host] >= 0 && ht_analysis_is_healthy(self, host))
            self->is_named[self->switches->leaf_of[host]] |= diagnosis->groups[host] != diagnosis->main_group;
    free(sizes);
}
