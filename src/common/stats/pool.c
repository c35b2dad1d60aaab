#include "common/stats/pool.h"

#include <math.h>
#include <stdlib.h>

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

const char *ht_pool_interval_name(size_t launches)
{
    return launches < HT_MIN_FOR_INTERVAL ? "their range" : "the 95% interval";
}
