/* The columns of OSU's programs, and the estimator behind each. All are means. */
#include <math.h>

#include "common/osu/programs.h"

/* Each timed rank's own mean, and then the mean of those. */
static double mean_over_ranks_ns(const ht_point_record *point)
{
    return isfinite(point->over_ranks.mean_ns) ? point->over_ranks.mean_ns : point->mean_ns;
}

double ht_osu_mb_per_s(const ht_point_record *point, double time_ns)
{
    return (double)point->of->messages * (double)point->bytes / time_ns * 1e3;
}

static double summed_rate(const ht_point_record *point)
{
    double rate = 0;
    for (int64_t rank = 0; rank < point->of->run->ranks; rank++)
        if (isfinite(point->by_rank_ns[rank]))
            rate += 1e9 / point->by_rank_ns[rank];
    return rate;
}

static double overlap_percent(const ht_point_record *point)
{
    const ht_overlap_means *means = &point->overlap_means;
    const double exposed = (mean_over_ranks_ns(point) - means->computation_ns) / means->communication.mean_ns;
    return 100 * (1 - fmin(fmax(exposed, 0), 1));
}

/* Nothing calls MPI_Test during the computation, as in OSU without -t. */
static double testing(const ht_point_record *point)
{
    (void)point;
    return 0;
}

#define COLUMN_VALUE(name, formula)                  \
    static double name(const ht_point_record *point) \
    {                                                \
        return (formula);                            \
    }

COLUMN_VALUE(average, mean_over_ranks_ns(point) / 1e3)
COLUMN_VALUE(fastest_rank, point->over_ranks.min_ns / 1e3)
COLUMN_VALUE(slowest_rank, point->over_ranks.max_ns / 1e3)
COLUMN_VALUE(rank_0, point->by_rank_ns[0] / 1e3)
COLUMN_VALUE(iterations, (double)point->iterations)
COLUMN_VALUE(bandwidth, ht_osu_mb_per_s(point, point->mean_ns))
COLUMN_VALUE(pairs_bandwidth, ht_osu_mb_per_s(point, mean_over_ranks_ns(point)))
COLUMN_VALUE(pairs_rate, (double)point->of->messages * 1e9 / mean_over_ranks_ns(point))
COLUMN_VALUE(millions, summed_rate(point) / 1e6)
COLUMN_VALUE(computing, point->overlap_means.computation_ns / 1e3)
COLUMN_VALUE(starting, point->overlap_means.start_ns / 1e3)
COLUMN_VALUE(waiting, point->overlap_means.finish_ns / 1e3)
COLUMN_VALUE(alone, point->overlap_means.communication.mean_ns / 1e3)
COLUMN_VALUE(fastest_alone, point->overlap_means.communication.min_ns / 1e3)
COLUMN_VALUE(slowest_alone, point->overlap_means.communication.max_ns / 1e3)

const ht_osu_column HT_OSU_AVERAGE_LATENCY[] = {
    {"Avg Latency(us)", average, .shown = HT_OSU_ALWAYS},
    {"Min Latency(us)", fastest_rank, .shown = HT_OSU_WITH_FULL},
    {"Max Latency(us)", slowest_rank, .shown = HT_OSU_WITH_FULL},
    {"Iterations", iterations, .shown = HT_OSU_WITH_FULL, .is_count = true},
    {0},
};

const ht_osu_column HT_OSU_LATENCY[] = {{"Latency (us)", average, .shown = HT_OSU_ALWAYS}, {0}};
const ht_osu_column HT_OSU_RANK_0_LATENCY[] = {{"Latency (us)", rank_0, .shown = HT_OSU_ALWAYS}, {0}};
const ht_osu_column HT_OSU_BANDWIDTH[] = {{"Bandwidth (MB/s)", bandwidth, .shown = HT_OSU_ALWAYS}, {0}};
const ht_osu_column HT_OSU_FAN_BANDWIDTH[] = {{"Avg Latency(us)", pairs_bandwidth, .shown = HT_OSU_ALWAYS}, {0}};
const ht_osu_column HT_OSU_SUMMED_RATE[] = {{"Messages/s", summed_rate, .shown = HT_OSU_ALWAYS}, {0}};

const ht_osu_column HT_OSU_BANDWIDTH_AND_RATE[] = {
    {"MB/s", pairs_bandwidth, .shown = HT_OSU_ALWAYS},
    {"Messages/s", pairs_rate, .shown = HT_OSU_WITH_RATE},
    {0},
};

const ht_osu_column HT_OSU_OVERLAP[] = {
    {"Overall(us)", average, .shown = HT_OSU_ALWAYS},
    {"Compute(us)", computing, .shown = HT_OSU_ALWAYS},
    {"Coll. Init(us)", starting, .shown = HT_OSU_WITH_FULL},
    {"MPI_Test(us)", testing, .shown = HT_OSU_WITH_FULL},
    {"MPI_Wait(us)", waiting, .shown = HT_OSU_WITH_FULL},
    {"Pure Comm.(us)", alone, .shown = HT_OSU_ALWAYS},
    {"Min Comm.(us)", fastest_alone, .shown = HT_OSU_WITH_FULL},
    {"Max Comm.(us)", slowest_alone, .shown = HT_OSU_WITH_FULL},
    {"Overlap(%)", overlap_percent, .shown = HT_OSU_ALWAYS},
    {0},
};

const ht_osu_column HT_OSU_PUT_OVERLAP[] = {
    {"Compute(us)", computing, .shown = HT_OSU_ALWAYS},      {"Coll. Init(us)", starting, .shown = HT_OSU_ALWAYS},
    {"MPI_Wait(us)", waiting, .shown = HT_OSU_ALWAYS},       {"Pure Comm.(us)", alone, .shown = HT_OSU_ALWAYS},
    {"Overlap(%)", overlap_percent, .shown = HT_OSU_ALWAYS}, {0},
};

const ht_osu_column HT_OSU_OPERATION_RATE[] = {
    {"Million ops/s", millions, .shown = HT_OSU_ALWAYS},
    {"Latency (us)", average, .shown = HT_OSU_ALWAYS},
    {0},
};
