/* Reads lines of "COUNT SAMPLE...", and prints the median and its two intervals for each, for a check against SciPy. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/stats/stats.h"

static double next_number(void)
{
    char word[64];
    return scanf("%63s", word) == 1 ? strtod(word, NULL) : 0;
}

int main(void)
{
    for (size_t count; (count = (size_t)next_number()) > 0;) {
        double *samples = ht_new(count, sizeof *samples);
        for (size_t i = 0; i < count; i++)
            samples[i] = next_number();
        const ht_estimate estimate = ht_stats_estimate(samples, count);
        const ht_estimate in_time = ht_stats_estimate_in_time(samples, count);
        printf("%.17g %.17g %.17g %.17g %.17g\n", estimate.median, estimate.low, estimate.high, in_time.low,
               in_time.high);
        free(samples);
    }
    return 0;
}
