/* Where switches are known, a pair is held against those whose routes are as long. */
#include "common/base/arith.h"
#include "worker/benchmarks/links/analysis.h"

enum { PAIRS_TRIED = 5, BRANCHES_TO_COMPARE = 3 };

/* That of its fastest pairs, alone: so slow uplinks do not become the norm, even where they are most. NaN for no pair.
 */
static double speed_over(const ht_analysis *self, int cables)
{
    double runs[PAIRS_TRIED];
    size_t count = 0;
    for (const ht_pair *pair = self->end; count < PAIRS_TRIED && pair-- > self->pairs;)
        if (ht_cables_between(self->switches, pair->from, pair->to) == cables)
            runs[count++] = ht_analysis_alone(self, pair->from, pair->to);
    return count ? ht_quantile(runs, count, 0.5) : NAN;
}

/* Of the branches that routes of this length join. Between two, there is no other uplink to be like. */
static int count_branches(const ht_switches *switches, int cables)
{
    int count = 0;
    for (int leaf = 0; leaf < switches->leaves; leaf++) {
        bool is_first = true, is_joined = false;
        for (int other = 0; other < switches->leaves; other++) {
            is_first &= other >= leaf || ht_cables_between_leaves(switches, leaf, other) >= cables;
            is_joined |= ht_cables_between_leaves(switches, leaf, other) == cables;
        }
        count += is_first && is_joined;
    }
    return count;
}

/* A limit that the user gives holds for every route. */
void ht_allow_for_hops(ht_analysis *analysis)
{
    if (analysis->switches->leaves == 0 || isfinite(analysis->rules.floor))
        return;
    double shortest = NAN;
    for (int cables = 0; cables < HT_MAX_CABLES; cables++) {
        const double log_speed = speed_over(analysis, cables);
        shortest = isnan(shortest) ? log_speed : shortest;
        if (!(log_speed < shortest))
            continue;
        const double allowed =
            analysis->switches->topology && count_branches(analysis->switches, cables) >= BRANCHES_TO_COMPARE
                ? HT_GROSS_DROP
                : HT_UPLINK_MARGINS * analysis->rules.margin;
        analysis->by_design[cables] = shortest - log_speed <= allowed ? log_speed - shortest : 0;
    }
    for (ht_pair *pair = analysis->set.pairs->items; pair < analysis->end; pair++) {
        const float by_design = (float)analysis->by_design[ht_cables_between(analysis->switches, pair->from, pair->to)];
        pair->log_speed -= by_design;
        pair->back -= by_design;
    }
    ht_pair_list_sort(analysis->set.pairs);
}

void ht_restore_hops(ht_analysis *analysis)
{
    ht_diagnosis *diagnosis = analysis->diagnosis;
    for (ht_finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->count; finding++) {
        const double by_design =
            finding->from < 0 ? 0
                              : analysis->by_design[ht_cables_between(analysis->switches, finding->from, finding->to)];
        finding->measured += by_design;
        finding->expected += by_design;
    }
    for (ht_pair *pair = diagnosis->passed; pair < diagnosis->passed + diagnosis->passed_count; pair++)
        pair->log_speed += (float)analysis->by_design[ht_cables_between(analysis->switches, pair->from, pair->to)];
    for (size_t cables = 0; cables < HT_COUNT(analysis->by_design); cables++)
        diagnosis->by_design = fmin(diagnosis->by_design, analysis->by_design[cables]);
    diagnosis->threshold += diagnosis->by_design;
    diagnosis->detectable += diagnosis->by_design;
}
