#include "cli/compare_steering.h"

#include <stdlib.h>

/* The list has to fit an environment variable. */
enum { MAX_OPEN_SIZES = 500 };

/* A log, a stand-in and a launch with a fixed count have no rounds to give away. */
static bool can_focus(const ht_compared_series *series)
{
    bool can = true;
    for (int side = 0; side < HT_SIDES; side++) {
        const ht_test_record *test = series->sides[side]->test;
        can &= test->visits > 0 && test->iterations <= 0 && !test->part_of;
    }
    return can;
}

static void widen(ht_steering *self)
{
    free(self->open_sizes);
    self->open_sizes = NULL;
}

void ht_steering_choose(ht_steering *steering, const ht_comparison *comparison)
{
    widen(steering);
    ht_text list;
    FILE *out = ht_text_open(&list);
    size_t open = 0, points = 0;
    bool can = !steering->is_unheard;
    for (const ht_compared_series *series = comparison->series; series < comparison->series + comparison->count;
         series++) {
        can &= can_focus(series);
        for (const ht_compared_point *point = series->points; can && point < series->points + series->count; point++) {
            points++;
            if (ht_point_is_open(point, &comparison->criteria))
                fprintf(out, "%s%lld", open++ ? "," : "", (long long)point->cells[HT_NEW]->first->bytes);
        }
    }
    steering->open_sizes = ht_text_close(&list);
    if (!can || open == points || open > MAX_OPEN_SIZES)
        widen(steering);
}

static bool was_focused(const ht_results *results)
{
    const ht_saved_launch *last = results->count ? &results->launches[results->count - 1] : NULL;
    return last && last->table_count > 0 && last->tables->test->focused;
}

void ht_steering_check(ht_steering *steering, const ht_results *results)
{
    steering->is_unheard |= was_focused(&results[HT_OLD]) != was_focused(&results[HT_NEW]);
    if (steering->is_unheard)
        widen(steering);
}
