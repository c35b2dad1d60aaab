#include "worker/benchmarks/survey/jumps.h"

#include <math.h>

#include "common/base/arith.h"
#include "common/stats/stats.h"

#define MIN_JUMP 1.2   /* the ratio of times from which a jump is reported */
#define MIN_EXCESS 0.1 /* a rise is searched only if it is unusual by this share of the time */

enum { THIRDS = HT_JUMP_SIZES - 1, CONFIRMATIONS = 3, CACHE_LINE_BYTES = 64 };

/* Other work on the host only adds time, and may hit most rounds. The very fastest may be a fluke. */
static double second_fastest(const double *times_ns)
{
    double first = INFINITY, second = INFINITY;
    for (int round = 0; round < HT_JUMP_ROUNDS; round++) {
        second = fmin(second, fmax(first, times_ns[round]));
        first = fmin(first, times_ns[round]);
    }
    return second;
}

/*
 * Returns 1 if the third size was slower than the second in most rounds, -1 if it was faster, or else 0. A move of the
 * cores between two timings looks like a jump, but only in that round.
 */
static int time_sizes(ht_jump_timer *timer, void *context, const uint64_t *bytes, double *best_ns)
{
    double times_ns[HT_JUMP_SIZES][HT_JUMP_ROUNDS];
    timer(context, bytes, times_ns);
    for (int i = 0; i < HT_JUMP_SIZES; i++)
        best_ns[i] = second_fastest(times_ns[i]);
    double ratios[HT_JUMP_ROUNDS];
    for (int round = 0; round < HT_JUMP_ROUNDS; round++)
        ratios[round] = times_ns[2][round] / times_ns[1][round];
    const double ratio = ht_stats_median(ratios, HT_JUMP_ROUNDS);
    return (ratio > 1 + MIN_EXCESS) - (ratio < 1 / (1 + MIN_EXCESS));
}

/*
 * A size that is not a multiple of a cache line may be slower by itself, so a neighbour on each side must agree. Noise
 * would have to hit both sizes of one side, in most rounds, three times running. Less than one line is copied in
 * pieces, so a time that falls there tells nothing of the library.
 */
bool ht_jump_confirm(ht_jump_timer *timer, void *context, uint64_t bytes, uint64_t max_bytes, uint64_t unit,
                     ht_jump *jump)
{
    const uint64_t margin = ht_round_up(ht_clamp(bytes / 8, 1, CACHE_LINE_BYTES), unit);
    const uint64_t sizes[] = {bytes - ht_min(margin - unit, bytes), bytes, bytes + unit,
                              ht_min(bytes + margin, max_bytes)};
    double below_ns[CONFIRMATIONS], above_ns[CONFIRMATIONS];
    int ups = 0, downs = 0;
    for (int i = 0; i < CONFIRMATIONS; i++) {
        double t[HT_JUMP_SIZES];
        const int direction = time_sizes(timer, context, sizes, t);
        ups += direction > 0 && fmin(t[2], t[3]) > MIN_JUMP * fmax(t[0], t[1]);
        downs += direction < 0 && bytes >= CACHE_LINE_BYTES && fmin(t[0], t[1]) > MIN_JUMP * fmax(t[2], t[3]);
        if (ups <= i && downs <= i)
            return false;
        below_ns[i] = t[1];
        above_ns[i] = t[2];
    }
    *jump = (ht_jump){bytes, ht_stats_estimate(below_ns, CONFIRMATIONS).median,
                      ht_stats_estimate(above_ns, CONFIRMATIONS).median};
    return jump->below_ns > 0 && jump->above_ns > 0;
}

/* Time grows alike over the three thirds of a range, but for the one that holds a jump. Returns that one, or -1. */
static int odd_third(const double *t)
{
    const double rises[THIRDS] = {t[1] - t[0], t[2] - t[1], t[3] - t[2]};
    const double usual = ht_stats_estimate(rises, THIRDS).median;
    int odd = 0;
    for (int i = 1; i < THIRDS; i++)
        odd = fabs(rises[i] - usual) > fabs(rises[odd] - usual) ? i : odd;
    return fabs(rises[odd] - usual) > MIN_EXCESS * fmin(t[odd], t[odd + 1]) ? odd : -1;
}

bool ht_jump_find(ht_jump_timer *timer, void *context, uint64_t low, uint64_t high, uint64_t unit, ht_jump *jump)
{
    const uint64_t max_bytes = high;
    while (high - low > unit) {
        uint64_t sizes[HT_JUMP_SIZES];
        for (uint64_t i = 0; i < HT_JUMP_SIZES; i++)
            sizes[i] = low + (high - low) / unit * i / THIRDS * unit;
        double times_ns[HT_JUMP_SIZES];
        time_sizes(timer, context, sizes, times_ns);
        const int third = odd_third(times_ns);
        if (third < 0 || sizes[third] == sizes[third + 1])
            return false;
        low = sizes[third];
        high = sizes[third + 1];
    }
    return ht_jump_confirm(timer, context, low, max_bytes, unit, jump);
}
