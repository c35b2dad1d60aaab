/* Programs reduce their timings to one number in different ways. This finds the number that all sides have. */
#include <string.h>

#include "analysis/compare/steps.h"

/* What a table's time_ns is. Sides that differ are compared by the later kind: halftrip records both, and IMB prints
 * the mean too. */
typedef enum { OTHER, SLOWEST_RANKS_MEAN, MEAN_OVER_RANKS } time_kind;

static time_kind kind_of(const ht_test_record *test)
{
    const char *tool = test->run->imported_from ? test->run->imported_from : "";
    if (strstr(tool, "OSU") == tool || strstr(tool, "mpi-ping") == tool)
        return MEAN_OVER_RANKS;
    return strstr(tool, "Intel MPI") == tool ? SLOWEST_RANKS_MEAN : OTHER;
}

static double over_ranks(const ht_saved_point *point, time_kind kind)
{
    return kind == MEAN_OVER_RANKS ? point->record->over_ranks.mean_ns : point->record->over_ranks.max_ns;
}

/* With one timed rank, both kinds are that rank's mean. A log of one pair has only its time. */
static double time_as(time_kind kind, const ht_test_record *test, const ht_saved_point *point)
{
    if (kind_of(test) == kind || !(point->time_ns > 0))
        return point->time_ns;
    if (over_ranks(point, kind) > 0)
        return over_ranks(point, kind);
    return point->record->mean_ns > 0 ? point->record->mean_ns : point->time_ns;
}

static double slowest_ranks_mean(const ht_test_record *test, const ht_saved_point *point)
{
    return time_as(SLOWEST_RANKS_MEAN, test, point);
}

static double mean_over_ranks(const ht_test_record *test, const ht_saved_point *point)
{
    return time_as(MEAN_OVER_RANKS, test, point);
}

static bool lacks_ranks(const ht_series *series, time_kind kind)
{
    for (size_t i = 0; i < series->table_count; i++) {
        const ht_table *table = series->tables[i];
        for (size_t j = 0; kind_of(table->test) != kind && table->test->run->ranks != 1 && j < table->count; j++)
            if (table->points[j].time_ns > 0 && !(over_ranks(&table->points[j], kind) > 0))
                return true;
    }
    return false;
}

ht_estimator ht_common_estimator(const ht_series *const *sides, int count)
{
    time_kind kind = OTHER;
    bool mixed = false, several_ranks = false;
    for (int side = 0; side < count; side++) {
        for (size_t i = 0; i < sides[side]->table_count; i++) {
            const ht_test_record *test = sides[side]->tables[i]->test;
            kind = kind_of(test) > kind ? kind_of(test) : kind;
            mixed |= kind_of(test) != kind_of(sides[0]->test);
            several_ranks |= test->collective || test->peers > 0 || test->pair_count > 1;
        }
    }
    ht_estimator common = {.lacking_side = -1};
    if (!mixed)
        return common;
    common.time_of = kind == MEAN_OVER_RANKS ? mean_over_ranks : slowest_ranks_mean;
    common.name = !several_ranks            ? "the mean"
                  : kind == MEAN_OVER_RANKS ? "the mean over the ranks"
                                            : "the slowest rank's mean";
    for (int side = 0; several_ranks && side < count; side++)
        if (lacks_ranks(sides[side], kind))
            common.lacking_side = side;
    return common;
}
