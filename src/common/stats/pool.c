#include "common/stats/pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

ht_estimate ht_pool(const double *values, size_t launches, ht_estimate own)
{
    double *measured = ht_new(launches, sizeof *measured);
    size_t count = 0;
    for (size_t i = 0; i < launches; i++)
        if (isfinite(values[i]))
            measured[count++] = values[i];
    ht_estimate pooled = count ? ht_stats_estimate(measured, count) : (ht_estimate){NAN, NAN, NAN};
    for (size_t i = 0; count > 1 && count < HT_MIN_FOR_INTERVAL && i < count; i++) {
        pooled.low = fmin(pooled.low, measured[i]);
        pooled.high = fmax(pooled.high, measured[i]);
    }
    free(measured);
    return count == 1 && own.median == pooled.median ? own : pooled;
}

size_t ht_figures_of(const ht_point_record *point, size_t launch, ht_figure *figures)
{
    const ht_distance_record *other = &point->other_distance;
    figures[0] =
        (ht_figure){{point->time_ns, point->low_ns, point->high_ns}, point->handoff_ns, point->core_slowdown, launch};
    if (!(other->time_ns > 0 && other->handoff_ns > 0))
        return 1;
    figures[1] =
        (ht_figure){{other->time_ns, other->low_ns, other->high_ns}, other->handoff_ns, other->core_slowdown, launch};
    return 2;
}

static size_t count_at(const ht_figure *figures, size_t count, double handoff_ns)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += ht_same_distance(figures[i].handoff_ns, handoff_ns);
    return found;
}

/* One member of each figure. The caller frees it. */
static double *column_of(const ht_figure *figures, size_t count, size_t member)
{
    double *values = ht_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        memcpy(&values[i], (const char *)&figures[i] + member, sizeof *values);
    return values;
}

double ht_pool_distance(const ht_figure *figures, size_t count, double usual_ns)
{
    double *handoffs_ns = column_of(figures, count, offsetof(ht_figure, handoff_ns));
    const double own_ns = ht_usual_distance(handoffs_ns, count);
    free(handoffs_ns);
    const bool stays = own_ns > 0 && usual_ns > 0 &&
                       count_at(figures, count, own_ns) <= HT_OUTNUMBERED * count_at(figures, count, usual_ns);
    return stays ? usual_ns : own_ns;
}

size_t ht_pool_select(const ht_figure *figures, size_t count, double handoff_ns, ht_figure *selected)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (ht_same_distance(figures[i].handoff_ns, handoff_ns) &&
            (kept == 0 || selected[kept - 1].launch != figures[i].launch))
            selected[kept++] = figures[i];
    return kept;
}

ht_pooled ht_pool_at(const ht_figure *figures, size_t count, double handoff_ns)
{
    ht_figure *selected = ht_new(count + 1, sizeof *selected);
    const size_t launches = ht_pool_select(figures, count, handoff_ns, selected);
    double *times = column_of(selected, launches, offsetof(ht_figure, time.median)),
           *handoffs_ns = column_of(selected, launches, offsetof(ht_figure, handoff_ns)),
           *slowdowns = column_of(selected, launches, offsetof(ht_figure, core_slowdown));
    const double slowdown = ht_stats_median(slowdowns, launches);
    const ht_pooled pooled = {ht_allow_for_slowdown(ht_pool(times, launches, selected->time), slowdown),
                              ht_stats_median(handoffs_ns, launches), slowdown, launches};
    free(slowdowns);
    free(handoffs_ns);
    free(times);
    free(selected);
    return pooled;
}

ht_pooled ht_pool_elsewhere(const ht_figure *figures, size_t count, double handoff_ns)
{
    ht_figure *others = ht_new(count, sizeof *others);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!ht_same_distance(figures[i].handoff_ns, handoff_ns))
            others[kept++] = figures[i];
    const ht_pooled pooled = ht_pool_at(others, kept, ht_pool_distance(others, kept, NAN));
    free(others);
    return pooled;
}

const char *ht_pool_interval_name(size_t launches)
{
    return launches < HT_MIN_FOR_INTERVAL ? "their range" : "the 95% interval";
}
