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

/* The one at which the poorer side has most launches; NaN where the sides share none. */
static double shared_distance(const ht_cell *const *cells)
{
    double best_ns = NAN;
    size_t most = 0;
    for (int side = 0; side < HT_SIDES; side++) {
        const ht_cell *cell = cells[side];
        const double found_ns[] = {ht_pool_at(cell->figures, cell->figure_count, cell->handoff_ns).handoff_ns,
                                   ht_pool_elsewhere(cell->figures, cell->figure_count, cell->handoff_ns).handoff_ns};
        for (size_t i = 0; i < HT_COUNT(found_ns); i++) {
            /* Two trips that are each like a third may still be unlike. */
            const ht_pooled before = ht_pool_at(cells[HT_OLD]->figures, cells[HT_OLD]->figure_count, found_ns[i]),
                            after = ht_pool_at(cells[HT_NEW]->figures, cells[HT_NEW]->figure_count, found_ns[i]);
            const size_t fewer = ht_min(before.launches, after.launches);
            if (found_ns[i] > 0 && fewer > most && ht_same_distance(before.handoff_ns, after.handoff_ns)) {
                most = fewer;
                best_ns = found_ns[i];
            }
        }
    }
    return best_ns;
}

static ht_cell narrow(const ht_cell *cell, double handoff_ns)
{
    ht_cell kept = *cell;
    ht_figure *figures = ht_new(cell->figure_count, sizeof *figures);
    kept.launches = ht_pool_select(cell->figures, cell->figure_count, handoff_ns, figures);
    kept.times_ns = ht_new(kept.launches, sizeof *kept.times_ns);
    kept.launch_of = ht_new(kept.launches, sizeof *kept.launch_of);
    kept.elsewhere = cell->launches - kept.launches;
    kept.handoff_ns = handoff_ns;
    for (size_t i = 0; i < kept.launches; i++) {
        kept.times_ns[i] = figures[i].time.median;
        kept.launch_of[i] = figures[i].launch;
    }
    free(figures);
    return kept;
}

/* NaN where there is none to compare at. */
static double distance_for(const ht_cell *const *cells)
{
    if (is_timed(cells[HT_OLD]) && is_timed(cells[HT_NEW]))
        return shared_distance(cells);
    const ht_cell *timed = cells[is_timed(cells[HT_OLD]) ? HT_OLD : HT_NEW];
    const size_t elsewhere = timed->launches - launches_at(timed, timed->handoff_ns);
    return elsewhere * RESTLESS_ONE_IN >= timed->launches ? NAN : timed->handoff_ns;
}

static void narrow_point(ht_compared_series *series, size_t index)
{
    ht_compared_point *point = &series->points[index];
    const double handoff_ns = distance_for(point->cells);
    point->cores_moved = isnan(handoff_ns);
    if (!series->narrowed)
        series->narrowed = ht_new(HT_SIDES * series->count, sizeof *series->narrowed);
    for (int side = 0; !point->cores_moved && side < HT_SIDES; side++) {
        if (!is_timed(point->cells[side]))
            continue;
        ht_cell *kept = &series->narrowed[HT_SIDES * index + (size_t)side];
        *kept = narrow(point->cells[side], handoff_ns);
        point->cells[side] = kept;
    }
}

void ht_keep_one_distance(ht_comparison *comparison)
{
    for (ht_compared_series *series = comparison->series;
         !comparison->criteria.across_distances && series < comparison->series + comparison->count; series++)
        for (size_t i = 0; i < series->count; i++)
            if (!series->points[i].pairs &&
                (is_timed(series->points[i].cells[HT_OLD]) || is_timed(series->points[i].cells[HT_NEW])))
                narrow_point(series, i);
}

void ht_narrowed_free(ht_compared_series *series)
{
    for (size_t i = 0; series->narrowed && i < HT_SIDES * series->count; i++) {
        free(series->narrowed[i].times_ns);
        free(series->narrowed[i].launch_of);
    }
    free(series->narrowed);
}
