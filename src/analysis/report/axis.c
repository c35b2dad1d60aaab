#include "analysis/report/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/markup.h"

/* Beyond these, a file's figures would overflow the arithmetic here. */
static const double SMALLEST = 1e-100, LARGEST = 1e100;
/* Keeps a value that is a tick, but for rounding, on that tick. */
static const double SLACK = 1e-9;

static ht_label label_of(const ht_axis *axis, double value)
{
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T"};
    ht_label label;
    const int prefix = axis->high >= 1e6 && value >= 1e3 && value < 1e15 ? (int)(log10(value) / 3 + SLACK) : 0;
    if (prefix == 0 && value >= 1e3)
        return ht_spell_number(value, 1);
    snprintf(label.text, sizeof label.text, "%g%s", value / pow(1e3, prefix), PREFIXES[prefix]);
    return label;
}

static void add_tick(ht_axis *axis, double value, ht_label label)
{
    if (axis->count < HT_MAX_TICKS)
        axis->ticks[axis->count++] = (ht_tick){value, label};
}

/* 1, 2, 5, 10, 20 ... for 0, 1, 2, 3, 4 ... */
static double rung(int index)
{
    static const double FIRST[] = {1, 2, 5};
    const int decade = (int)floor(index / 3.0);
    return FIRST[index - 3 * decade] * pow(10, decade);
}

static int rung_at_or_above(double value)
{
    int index = 3 * (int)floor(log10(value));
    while (rung(index) < value * (1 - SLACK))
        index++;
    return index;
}

static ht_axis evenly(double least, double most, bool logarithmic)
{
    const double step = rung(rung_at_or_above((most - least) / (logarithmic ? 8 : 6)));
    const double first = floor(least / step + SLACK), last = ceil(most / step - SLACK);
    ht_axis axis = {.logarithmic = logarithmic, .low = first * step, .high = last * step};
    for (int i = 0; i <= (int)(last - first); i++)
        add_tick(&axis, (first + i) * step, label_of(&axis, (first + i) * step));
    return axis;
}

static double bounded(double value)
{
    return fmin(fmax(value, SMALLEST), LARGEST);
}

ht_axis ht_axis_logarithmic(double least, double most)
{
    least = bounded(least) / 1.03;
    most = bounded(most) * 1.03;
    if (most < 3 * least)
        return evenly(least, most, true);

    const int first = rung_at_or_above(least) - 1, last = rung_at_or_above(most);
    const int step = last - first <= 10 ? 1 : 3 * ((last - first) / 28 + 1);
    ht_axis axis = {.logarithmic = true, .low = rung(first), .high = rung(last)};
    for (int index = first; index <= last; index++)
        if (index % step == 0)
            add_tick(&axis, rung(index), label_of(&axis, rung(index)));
    return axis;
}

ht_axis ht_axis_from_zero(double most)
{
    return evenly(0, most > 0 ? bounded(most) : 1, false);
}

ht_axis ht_axis_of_sizes(double least, double most)
{
    ht_axis axis = {.logarithmic = true, .low = least, .high = most};
    const int first = (int)ceil(log2(least)), last = (int)floor(log2(most));
    if (last - first < 2) {
        /* Sizes that lie close are most often round in decimal, unless they are large. */
        const double apart = fmax((most - least) / 4, 1);
        const double step = least >= 65536 ? exp2(ceil(log2(apart))) : rung(rung_at_or_above(apart));
        const double start = ceil(least / step) * step;
        for (int i = 0; i <= 4 && start + i * step <= most; i++)
            add_tick(&axis, start + i * step, ht_label_bytes((uint64_t)(start + i * step)));
        if (axis.count < 2) {
            axis.count = 0;
            add_tick(&axis, least, ht_label_bytes((uint64_t)least));
        }
        if (axis.count < 2 && most > least)
            add_tick(&axis, most, ht_label_bytes((uint64_t)most));
        return axis;
    }
    int step = (last - first) / 7 + 1;
    step += step > 1 && (last - first) % step != 0 && (last - first) % (step + 1) == 0; /* to end on the last */
    for (int power = first; power <= last; power += step)
        add_tick(&axis, exp2(power), ht_label_bytes((uint64_t)exp2(power)));
    return axis;
}

double ht_axis_share(const ht_axis *axis, double value)
{
    if (axis->high <= axis->low)
        return 0.5;
    value = fmin(fmax(value, axis->low), axis->high);
    if (axis->logarithmic)
        return log(value / axis->low) / log(axis->high / axis->low);
    return (value - axis->low) / (axis->high - axis->low);
}
