/* A move of the cores changes a time more than most regressions do. So like is compared with like, or not at all. */
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/steps.h"
#include "common/base/arith.h"

/* Where one side did not time its cores, the other's show whether they move: in one launch of so many. */
enum { RESTLESS_ONE_IN = 4 };

static size_t launches_at(const ht_cell *cell, double handoff_ns)
{
    size_t launches = 0, last = SIZE_MAX;
    for (const ht_figure *figure = cell->figures; figure < cell->figures + cell->figure_count; figure++) {
        if (figure->launch != last && ht_same_distance(figure->handoff_ns, handoff_ns)) {
            last = figure->launch;
            launches++;
        }
    }
    return launches;
}

static bool is_timed(const ht_cell *cell)
{
    return cell->handoff_ns > 0;
}

static bool are_timed(const ht_compared_point *point)
{
    return is_timed(point->cells[HT_OLD]) && is_timed(point->cells[HT_NEW]);
}

/* A launch that did not time its cores may have found them at any distance. The caller frees the figures. */
static ht_cell timed_part(const ht_cell *cell)
{
    ht_figure *figures = ht_new(cell->figure_count, sizeof *figures);
    ht_cell part = *cell;
    part.figures = figures;
    part.figure_count = 0;
    for (size_t i = 0; i < cell->figure_count; i++)
        if (cell->figures[i].handoff_ns > 0)
            figures[part.figure_count++] = cell->figures[i];
    part.handoff_ns = ht_pool_distance(figures, part.figure_count, cell->handoff_ns);
    return part;
}

typedef struct {
    double handoff_ns;
    ht_pooled sides[HT_SIDES];
    size_t launches; /* of the poorer side */
} shared_distance;

enum { MAX_SHARED = HT_SIDES * HT_MAX_FIGURES };

/* Those of each side's two commonest distances that the other side has too. One may be listed twice. */
static size_t find_shared(const ht_compared_point *point, shared_distance *shared)
{
    const ht_cell cells[] = {timed_part(point->cells[HT_OLD]), timed_part(point->cells[HT_NEW])};
    size_t count = 0;
    for (const ht_cell *cell = cells; cell < cells + HT_SIDES; cell++) {
        const double found_ns[] = {ht_pool_at(cell->figures, cell->figure_count, cell->handoff_ns).handoff_ns,
                                   ht_pool_elsewhere(cell->figures, cell->figure_count, cell->handoff_ns).handoff_ns};
        for (size_t i = 0; i < HT_COUNT(found_ns) && found_ns[i] > 0; i++) {
            /* Two trips that are each like a third may still be unlike. */
            const ht_pooled before = ht_pool_at(cells[HT_OLD].figures, cells[HT_OLD].figure_count, found_ns[i]),
                            after = ht_pool_at(cells[HT_NEW].figures, cells[HT_NEW].figure_count, found_ns[i]);
            const size_t fewer = ht_min(before.launches, after.launches);
            if (fewer > 0 && ht_same_distance(before.handoff_ns, after.handoff_ns))
                shared[count++] = (shared_distance){found_ns[i], {before, after}, fewer};
        }
    }
    for (int side = 0; side < HT_SIDES; side++)
        free((void *)cells[side].figures);
    return count;
}

/* NaN where the sides share none. */
static double commonest_shared(const ht_compared_point *point)
{
    shared_distance shared[MAX_SHARED], best = {.handoff_ns = NAN};
    const size_t count = find_shared(point, shared);
    for (size_t i = 0; i < count; i++)
        if (shared[i].launches > best.launches)
            best = shared[i];
    return best.handoff_ns;
}

static void find_worst_distance(ht_compared_point *point, double threshold)
{
    shared_distance shared[MAX_SHARED];
    const size_t count = find_shared(point, shared);
    for (const shared_distance *at = shared; at < shared + count; at++) {
        const ht_estimate before = at->sides[HT_OLD].time, after = at->sides[HT_NEW].time;
        const double ratio = after.median / before.median;
        if (at->launches >= HT_MIN_LAUNCHES && after.low > before.high &&
            ratio >= fmax(1 + threshold, point->worst_distance.ratio))
            point->worst_distance = (ht_slower_distance){at->handoff_ns, ratio};
    }
}

void ht_find_slower_distances(ht_comparison *comparison)
{
    for (ht_compared_series *series = comparison->series;
         !comparison->criteria.across_distances && series < comparison->series + comparison->count; series++)
        for (ht_compared_point *point = series->points; point < series->points + series->count; point++)
            if (are_timed(point))
                find_worst_distance(point, comparison->criteria.threshold);
}

static ht_cell narrow(const ht_cell *cell, double handoff_ns, bool only_timed)
{
    ht_cell kept = only_timed ? timed_part(cell) : *cell;
    ht_figure *figures = ht_new(kept.figure_count, sizeof *figures);
    kept.launches = kept.figure_count = ht_pool_select(kept.figures, kept.figure_count, handoff_ns, figures);
    if (only_timed)
        free((void *)kept.figures);
    kept.figures = figures;
    kept.times_ns = ht_new(kept.launches, sizeof *kept.times_ns);
    kept.launch_of = ht_new(kept.launches, sizeof *kept.launch_of);
    kept.elsewhere = cell->launches - kept.launches;
    kept.handoff_ns = handoff_ns;
    for (size_t i = 0; i < kept.launches; i++) {
        kept.times_ns[i] = figures[i].time.median;
        kept.launch_of[i] = figures[i].launch;
    }
    return kept;
}

/*
 * Where one side did not time its cores; NaN where the other's show that they move. The blind side keeps its launches
 * at another distance, and even a small share of those looks like a change once they are several.
 */
static double steady_distance(const ht_compared_point *point)
{
    const int side = is_timed(point->cells[HT_OLD]) ? HT_OLD : HT_NEW;
    const ht_cell *timed = point->cells[side];
    const size_t elsewhere = timed->launches - launches_at(timed, timed->handoff_ns);
    const bool is_restless = elsewhere * RESTLESS_ONE_IN >= timed->launches ||
                             elsewhere * point->cells[!side]->launches >= HT_MIN_LAUNCHES * timed->launches;
    return is_restless ? NAN : timed->handoff_ns;
}

static void narrow_point(ht_compared_series *series, size_t index)
{
    ht_compared_point *point = &series->points[index];
    const bool both_timed = are_timed(point);
    const double handoff_ns = both_timed ? commonest_shared(point) : steady_distance(point);
    point->cores_moved = isnan(handoff_ns);
    if (!series->narrowed)
        series->narrowed = ht_new(HT_SIDES * series->count, sizeof *series->narrowed);
    for (int side = 0; !point->cores_moved && side < HT_SIDES; side++) {
        if (!is_timed(point->cells[side]))
            continue;
        ht_cell *kept = &series->narrowed[HT_SIDES * index + (size_t)side];
        *kept = narrow(point->cells[side], handoff_ns, both_timed);
        point->cells[side] = kept;
    }
}

/* Sides that took turns met the same moves. So where one cannot leave a distance out, neither does. */
static bool is_to_narrow(const ht_compared_point *point, const ht_criteria *criteria)
{
    const bool any_timed = is_timed(point->cells[HT_OLD]) || is_timed(point->cells[HT_NEW]);
    return !point->pairs && !criteria->across_distances && (criteria->rounds ? are_timed(point) : any_timed);
}

void ht_keep_one_distance(ht_comparison *comparison)
{
    for (ht_compared_series *series = comparison->series; series < comparison->series + comparison->count; series++)
        for (size_t i = 0; i < series->count; i++)
            if (is_to_narrow(&series->points[i], &comparison->criteria))
                narrow_point(series, i);
}

void ht_narrowed_free(ht_compared_series *series)
{
    for (size_t i = 0; series->narrowed && i < HT_SIDES * series->count; i++) {
        free(series->narrowed[i].times_ns);
        free(series->narrowed[i].launch_of);
        free((void *)series->narrowed[i].figures);
    }
    free(series->narrowed);
}
