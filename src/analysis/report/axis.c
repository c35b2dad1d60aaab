#include "analysis/report/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/markup.h"

/* Beyond these, a file's values would overflow the arithmetic here. */
static const double SMALLEST = 1e-100, LARGEST = 1e100;
/* Keeps a value that is a tick, but for rounding, on that tick. */
static const double EPSILON = 1e-9;

static ht_label label_of(const ht_axis *axis, double value)
{
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T"};
    ht_label label;
    const int prefix = axis->high >= 1e6 && value >= 1e3 && value < 1e15 ? (int)(log10(value) / 3 + EPSILON) : 0;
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
static double round_number(int index)
{
    static const double FIRST[] = {1, 2, 5};
    const int decade = (int)floor(index / 3.0);
    return FIRST[index - 3 * decade] * pow(10, decade);
}

static int round_index_at_or_above(double value)
{
    int index = 3 * (int)floor(log10(value));
    while (round_number(index) < value * (1 - EPSILON))
        index++;
    return index;
}

static ht_axis with_even_ticks(double min, double max, bool logarithmic)
{
    const double step = round_number(round_index_at_or_above((max - min) / (logarithmic ? 8 : 6)));
    const double first = floor(min / step + EPSILON), last = ceil(max / step - EPSILON);
    ht_axis axis = {.logarithmic = logarithmic, .low = first * step, .high = last * step};
    for (int i = 0; i <= (int)(last - first); i++)
        add_tick(&axis, (first + i) * step, label_of(&axis, (first + i) * step));
    return axis;
}

static double bounded(double value)
{
    return fmin(fmax(value, SMALLEST), LARGEST);
}

ht_axis ht_axis_logarithmic(double min, double max)
{
    min = bounded(min) / 1.03; /* a margin, so that no marker lies on the frame */
    max = bounded(max) * 1.03;
    if (max < 3 * min)
        return with_even_ticks(min, max, true);

    const int first = round_index_at_or_above(min) - 1, last = round_index_at_or_above(max);
    const int step = last - first <= 10 ? 1 : 3 * ((last - first) / 28 + 1);
    ht_axis axis = {.logarithmic = true, .low = round_number(first), .high = round_number(last)};
    for (int index = first; index <= last; index++)
        if (index % step == 0)
            add_tick(&axis, round_number(index), label_of(&axis, round_number(index)));
    return axis;
}

ht_axis ht_axis_from_zero(double max)
{
    return with_even_ticks(0, max > 0 ? bounded(max) : 1, false);
}

ht_axis ht_axis_of_sizes(double min, double max)
{
    ht_axis axis = {.logarithmic = true, .low = min, .high = max};
    const int first = (int)ceil(log2(min)), last = (int)floor(log2(max));
    if (last - first < 2) {
        /* Sizes that lie close are most often round in decimal, unless they are large. */
        const double apart = fmax((max - min) / 4, 1);
        const double step = min >= 65536 ? exp2(ceil(log2(apart))) : round_number(round_index_at_or_above(apart));
        const double start = ceil(min / step) * step;
        for (int i = 0; i <= 4 && start + i * step <= max; i++)
            add_tick(&axis, start + i * step, ht_label_bytes((uint64_t)(start + i * step)));
        if (axis.count < 2) {
            axis.count = 0;
            add_tick(&axis, min, ht_label_bytes((uint64_t)min));
        }
        if (axis.count < 2 && max > min)
            add_tick(&axis, max, ht_label_bytes((uint64_t)max));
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
