/*
 * An uplink that has lost half of its cables is as fast as ever for one pair. So all hosts of each branch stream out of
 * it at once, and then into it, and the branch is held against the others of its level.
 */
#include <stdlib.h>

#include "common/base/alloc.h"
#include "worker/benchmarks/links/analysis.h"

/* Fixed routes can collide, so a branch is slow only if it is so with every draw of partners. */
enum { MIN_BRANCHES = 3, MIN_HOSTS = 2, DRAWS = 5 };

typedef struct {
    ht_branch branch;
    int *hosts, count; /* the healthy ones */
    double log_speed;  /* of its median pair */
    ht_pair example;
} loaded_branch;

typedef struct {
    ht_analysis *analysis;
    loaded_branch *branches;
    int count;
    ht_direction way;
} level;

static void find_branches(level *self, int cables)
{
    const ht_analysis *analysis = self->analysis;
    const ht_switches *switches = analysis->switches;
    bool *is_taken = ht_new((size_t)analysis->set.endpoints, sizeof *is_taken);
    for (int leaf = 0; leaf < switches->leaves; leaf++) {
        loaded_branch found = {.branch = {leaf, cables}};
        for (int host = 0; host < analysis->set.endpoints; host++) {
            if (is_taken[host] || !ht_branch_has(switches, found.branch, host) ||
                !ht_analysis_is_healthy(analysis, host) || analysis->is_named[switches->leaf_of[host]])
                continue;
            is_taken[host] = true;
            found.hosts = ht_grow(found.hosts, (size_t)found.count, sizeof *found.hosts);
            found.hosts[found.count++] = host;
        }
        if (found.count >= MIN_HOSTS)
            self->branches[self->count++] = found;
        else
            free(found.hosts);
    }
    free(is_taken);
}

/* Partners are spread over the other branches, each at the host's own place there, as routing by destination expects.
 */
static size_t draw_pairs(const level *self, int index, int draw, ht_pair *pairs)
{
    const loaded_branch *own = &self->branches[index];
    bool *is_taken = ht_new((size_t)self->analysis->set.endpoints, sizeof *is_taken);
    size_t count = 0;
    for (int i = 0; i < own->count; i++) {
        const loaded_branch *other = &self->branches[(index + 1 + (i + draw) % (self->count - 1)) % self->count];
        int partner = -1;
        for (int place = i + draw; partner < 0 && place < i + draw + other->count; place++)
            partner = is_taken[other->hosts[place % other->count]] ? -1 : other->hosts[place % other->count];
        if (partner < 0)
            continue;
        is_taken[partner] = true;
        pairs[count++] =
            self->way == HT_SENDING ? (ht_pair){own->hosts[i], .to = partner} : (ht_pair){partner, .to = own->hosts[i]};
    }
    free(is_taken);
    return count;
}

/* It keeps the branch's best. */
static void load(const level *self, int index, int draw)
{
    const ht_analysis *analysis = self->analysis;
    loaded_branch *own = &self->branches[index];
    ht_pair_list list = {.items = ht_new((size_t)own->count, sizeof(ht_pair))};
    list.count = draw_pairs(self, index, draw, list.items);
    analysis->retester->together(analysis->retester->context, list.items, list.count);
    for (ht_pair *pair = list.items; pair < list.items + list.count; pair++)
        pair->log_speed -= (float)analysis->by_design[ht_cables_between(analysis->switches, pair->from, pair->to)];
    ht_pair_list_sort(&list);
    const ht_pair *median = &list.items[list.count / 2];
    if (draw == 0 || median->log_speed > own->log_speed) {
        own->log_speed = median->log_speed;
        own->example = *median;
    }
    free(list.items);
}

/*
 * What the branch's pairs should reach. With more hosts than others it may get less for each, and with fewer less in
 * all, so the lower of the two is taken.
 */
static double expected_of(const level *self, int index)
{
    double *each = ht_new((size_t)self->count, sizeof *each), *in_all = ht_new((size_t)self->count, sizeof *in_all);
    size_t count = 0;
    for (int i = 0; i < self->count; i++) {
        if (i != index) {
            each[count] = self->branches[i].log_speed;
            in_all[count++] = self->branches[i].log_speed + log(self->branches[i].count);
        }
    }
    const double expected =
        fmin(ht_quantile(each, count, 0.5), ht_quantile(in_all, count, 0.5) - log(self->branches[index].count));
    free(each);
    free(in_all);
    return expected;
}

static bool is_slow(const level *self, int index)
{
    const loaded_branch *own = &self->branches[index];
    ht_rules rules = self->analysis->rules;
    rules.margin *= HT_UPLINK_MARGINS;
    rules.floor = -INFINITY;
    return own->log_speed < ht_threshold(&rules, &own->example, expected_of(self, index));
}

static void judge_branch(level *self, int index)
{
    ht_analysis *analysis = self->analysis;
    const loaded_branch *own = &self->branches[index];
    for (int draw = 1; draw < DRAWS && is_slow(self, index); draw++)
        load(self, index, draw);
    if (!is_slow(self, index) || ht_analysis_is_full(analysis) ||
        analysis->is_named[analysis->switches->leaf_of[*own->hosts]])
        return;
    ht_analysis_report(analysis,
                       (ht_finding){HT_SLOW_UPLINK, own->example.from, own->example.to, own->log_speed,
                                    expected_of(self, index), .slow_when = HT_UNDER_LOAD, .branch = own->branch});
    for (int i = 0; i < own->count; i++)
        analysis->is_named[analysis->switches->leaf_of[own->hosts[i]]] = true;
}

static void judge_level(ht_analysis *analysis, int cables)
{
    level self = {analysis, .branches = ht_new((size_t)analysis->switches->leaves, sizeof(loaded_branch))};
    find_branches(&self, cables);
    for (self.way = HT_SENDING; self.count >= MIN_BRANCHES && self.way <= HT_RECEIVING; self.way++) {
        for (int i = 0; i < self.count; i++)
            load(&self, i, 0);
        for (int i = 0; i < self.count; i++)
            judge_branch(&self, i);
    }
    analysis->diagnosis->loaded_uplinks += self.count >= MIN_BRANCHES ? self.count : 0;
    for (int i = 0; i < self.count; i++)
        free(self.branches[i].hosts);
    free(self.branches);
}

/* From the top: a slow uplink there slows every leaf under it. */
void ht_judge_uplinks_under_load(ht_analysis *analysis)
{
    const ht_switches *switches = analysis->switches;
    bool occurs[HT_MAX_CABLES + 1] = {false};
    for (int leaf = 0; leaf < switches->leaves; leaf++)
        for (int other = 0; other <= leaf; other++)
            occurs[ht_cables_between_leaves(switches, leaf, other)] = true;
    for (int cables = HT_MAX_CABLES - 1; cables >= 0; cables--)
        if (occurs[cables])
            judge_level(analysis, cables);
}
