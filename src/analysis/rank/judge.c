/*
 * Judges each row against its size's first, by compare's test of two sides over all their sizes. The data chose the
 * first row, so every pair of sides has its share of the false alarms, whether or not it is looked at.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/rank/steps.h"
#include "common/base/arith.h"

typedef struct {
    ht_comparison forward;
    ht_comparison backward; /* with the sides swapped, and only its slower distances found */
} side_pair;

typedef struct {
    ht_ranking *ranking;
    double rate;      /* of each pair */
    side_pair *pairs; /* by the earlier side, which is OLD, and the later. Each is judged when it is first needed */
} judge;

static const ht_series *series_of(const ht_ranked_job *job, const ht_rank_side *side)
{
    for (size_t i = 0; !side->has_wrong_data && i < job->count; i++)
        if (job->entries[i].side == side)
            return job->entries[i].series;
    return NULL;
}

static size_t count_pairs(const ht_ranking *self)
{
    size_t pairs = 0;
    for (const ht_rank_side *a = self->sides; a < self->sides + self->side_count; a++) {
        for (const ht_rank_side *b = self->sides; b < a; b++) {
            bool meet = false;
            for (size_t i = 0; !meet && i < self->job_count; i++)
                meet = series_of(&self->jobs[i], a) && series_of(&self->jobs[i], b);
            pairs += meet;
        }
    }
    return pairs;
}

static bool share_launches(const ht_series *a, const ht_series *b)
{
    bool same = a->table_count == b->table_count;
    for (size_t i = 0; same && i < a->table_count; i++)
        same = a->tables[i]->test->run == b->tables[i]->test->run;
    return same;
}

static ht_comparison match(const ht_ranking *self, const ht_rank_side *before, const ht_rank_side *after)
{
    ht_comparison comparison = {.criteria = self->criteria,
                                .is_one_of_many = true,
                                .series = ht_new(self->job_count, sizeof *comparison.series)};
    bool took_turns = true; /* as the algorithms of one launch do */
    for (const ht_ranked_job *job = self->jobs; job < self->jobs + self->job_count; job++) {
        const ht_series *sides[] = {series_of(job, before), series_of(job, after)};
        if (!sides[HT_OLD] || !sides[HT_NEW])
            continue;
        ht_add_series(&comparison, sides, NULL);
        took_turns &= share_launches(sides[HT_OLD], sides[HT_NEW]);
    }
    if (took_turns && !comparison.criteria.rounds)
        comparison.criteria.rounds = HT_EVERY_LAUNCH;
    return comparison;
}

static const side_pair *pair_of(judge *self, const ht_rank_side *earlier, const ht_rank_side *later)
{
    const ht_ranking *ranking = self->ranking;
    side_pair *pair =
        &self->pairs[(earlier - ranking->sides) * (ptrdiff_t)ranking->side_count + (later - ranking->sides)];
    if (!pair->forward.series) {
        *pair = (side_pair){match(ranking, earlier, later), match(ranking, later, earlier)};
        ht_judge(&pair->forward, self->rate);
        ht_find_slower_distances(&pair->backward);
    }
    return pair;
}

static int by_size(const void *wanted, const void *item)
{
    const int64_t a = *(const int64_t *)wanted, own = ((const ht_compared_point *)item)->cells[HT_OLD]->first->bytes;
    const int64_t b = own > 0 ? own : 0;
    return (a > b) - (a < b);
}

/* Both sides have a time there. `before` is OLD's series. */
static ht_compared_point point_of(const ht_comparison *comparison, const ht_series *before, int64_t bytes)
{
    const ht_compared_series *series = comparison->series;
    while (series->sides[HT_OLD] != before)
        series++;
    return *(const ht_compared_point *)bsearch(&bytes, series->points, series->count, sizeof *series->points, by_size);
}

/* With the interval of `row`'s time over `first`'s. Like its upper end, its lower one reaches any rarer distance. */
static ht_compared_point compare_rows(judge *self, const ht_rank_row *first, const ht_rank_row *row, int64_t bytes)
{
    const bool is_forward = first->entry->side < row->entry->side;
    const ht_rank_entry *earlier = is_forward ? first->entry : row->entry,
                        *later = is_forward ? row->entry : first->entry;
    const side_pair *pair = pair_of(self, earlier->side, later->side);
    ht_compared_point point = point_of(&pair->forward, earlier->series, bytes);
    point.cores_moved |= row->cores_moved;
    if (isnan(point.low) && !point.cores_moved && pair->forward.indicative == pair->forward.undecided)
        self->ranking->launches_needed = ht_max(self->ranking->launches_needed, pair->forward.launches_needed);
    if (isnan(point.low) || point.cores_moved) {
        point.low = point.high = NAN;
        return point;
    }
    const double backward = point_of(&pair->backward, later->series, bytes).worst_distance.ratio;
    point.is_slower_elsewhere |= backward * point.low > 1;
    const double low = backward > 0 ? fmin(point.low, 1 / backward) : point.low, high = point.high;
    point.low = is_forward ? low : 1 / high;
    point.high = is_forward ? high : 1 / low;
    return point;
}

static void judge_row(judge *self, const ht_rank_row *first, ht_rank_row *row, int64_t bytes)
{
    const ht_criteria *criteria = &self->ranking->criteria;
    ht_compared_point point = compare_rows(self, first, row, bytes);
    /* So that the ratio is that of the two times beside it. */
    ht_restate(&point, row->pooled.time.median / first->pooled.time.median, criteria);
    row->ratio = point.ratio;
    row->low = point.low;
    row->high = point.high;
    row->cores_moved = point.cores_moved;
    row->differs_elsewhere = point.is_slower_elsewhere && !isnan(point.low);
    const bool is_bounded = !point.undecided && point.low * (1 + criteria->rule_out) > 1;
    row->verdict = isnan(point.low)             ? HT_RANK_INDICATIVE
                   : point.verdict == HT_SLOWER ? HT_RANK_SLOWER
                   : is_bounded                 ? HT_RANK_TIED
                                                : HT_RANK_INCONCLUSIVE;
    self->ranking->is_open |= row->verdict != HT_RANK_SLOWER && !row->differs_elsewhere &&
                              (row->verdict != HT_RANK_TIED || ht_point_is_open(&point, criteria));
}

/* The first row gets the least certain of the others' verdicts. */
static void judge_size(judge *self, ht_ranked_size *size)
{
    ht_rank_row *first = size->rows;
    if (size->ranked > 0) {
        first->ratio = 1;
        first->verdict = size->ranked > 1 ? HT_RANK_FASTEST : HT_RANK_ALONE;
    }
    for (ht_rank_row *row = first + 1; row < first + size->ranked; row++) {
        judge_row(self, first, row, size->bytes);
        if (row->verdict != HT_RANK_SLOWER && row->verdict > first->verdict)
            first->verdict = row->verdict;
    }
    self->ranking->verdicts[first->verdict]++;
}

void ht_rank_judge(ht_ranking *ranking)
{
    const size_t slots = ranking->side_count * ranking->side_count;
    judge self = {ranking, ranking->criteria.false_alarm_rate / (double)ht_max(count_pairs(ranking), 1),
                  ht_new(slots, sizeof *self.pairs)};
    for (const ht_ranked_job *job = ranking->jobs; job < ranking->jobs + ranking->job_count; job++)
        for (size_t i = 0; i < job->size_count; i++)
            judge_size(&self, &job->sizes[i]);
    for (size_t i = 0; i < slots; i++) {
        ht_comparison_free(&self.pairs[i].forward);
        ht_comparison_free(&self.pairs[i].backward);
    }
    free(self.pairs);
}
