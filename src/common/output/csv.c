/* Points as RFC 4180 rows. */
#include <inttypes.h>

#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/output/sink.h"

enum { DIGITS = 6 };

typedef enum { OF_RUN, OF_TEST, OF_POINT } source;
typedef enum { TEXT, INTEGER, REAL, MICROSECONDS, BOOLEAN } cell_type;

#define RUN(member) OF_RUN, offsetof(ht_run_record, member)
#define TEST(member) OF_TEST, offsetof(ht_test_record, member)
#define POINT(member) OF_POINT, offsetof(ht_point_record, member)

/* Scripts read these by position too: a new column goes at the end. */
static const struct column {
    const char *name;
    cell_type type;
    source source;
    size_t offset;
} COLUMNS[] = {
    {"test", TEXT, TEST(test)},
    {"engine", TEXT, TEST(engine)},
    {"op", TEXT, TEST(op)},
    {"ranks", INTEGER, RUN(ranks)},
    {"bytes", INTEGER, POINT(bytes)},
    {"time_us", MICROSECONDS, POINT(time_ns)},
    {"low_us", MICROSECONDS, POINT(low_ns)},
    {"high_us", MICROSECONDS, POINT(high_ns)},
    {"mb_per_s", REAL, POINT(mb_per_s)},
    {"msgs_per_s", REAL, POINT(msgs_per_s)},
    {"samples", INTEGER, POINT(samples)},
    {"verified", TEXT, POINT(verified)},
    {"outcome", TEXT, POINT(outcome)},
    {"reason", TEXT, POINT(reason)},
    {"sync", TEXT, TEST(sync)},
    {"alloc", TEXT, TEST(alloc)},
    {"completion", TEXT, TEST(completion)},
    {"buffers", TEXT, TEST(buffers)},
    {"verify", TEXT, TEST(verify)},
    {"pair_count", INTEGER, TEST(pair_count)},
    {"window", INTEGER, POINT(window)},
    {"iterations", INTEGER, POINT(iterations)},
    {"mean_us", MICROSECONDS, POINT(mean_ns)},
    {"rank_min_us", MICROSECONDS, POINT(over_ranks.min_ns)},
    {"rank_mean_us", MICROSECONDS, POINT(over_ranks.mean_ns)},
    {"rank_max_us", MICROSECONDS, POINT(over_ranks.max_ns)},
    {"p50_us", MICROSECONDS, POINT(tails.p50_ns)},
    {"p99_us", MICROSECONDS, POINT(tails.p99_ns)},
    {"p999_us", MICROSECONDS, POINT(tails.p999_ns)},
    {"max_us", MICROSECONDS, POINT(tails.max_ns)},
    {"started", TEXT, RUN(started)},
    {"library", TEXT, RUN(library)},
    {"granularity", TEXT, TEST(granularity)},
    {"streams", TEXT, TEST(streams)},
    {"order", TEXT, TEST(order)},
    {"per_peer_us", MICROSECONDS, POINT(per_peer_ns)},
    {"origin_memory", TEXT, TEST(origin_memory)},
    {"target_memory", TEXT, TEST(target_memory)},
    {"staged", BOOLEAN, TEST(staged)},
    {"transport", TEXT, TEST(transport)},
    {"collective", TEXT, TEST(collective)},
    {"datatype", TEXT, TEST(type)},
    {"reduction", TEXT, TEST(reduction)},
    {"root", TEXT, TEST(root)},
    {"in_place", BOOLEAN, TEST(in_place)},
    {"bus_mb_per_s", REAL, POINT(bus_mb_per_s)},
    {"communication_us", MICROSECONDS, POINT(overlap.communication_ns)},
    {"computation_us", MICROSECONDS, POINT(overlap.computation_ns)},
    {"overlap_percent", REAL, POINT(overlap.percent)},
    {"from", TEXT, POINT(from)},
    {"to", TEXT, POINT(to)},
    {"from_rank", INTEGER, POINT(from_rank)},
    {"to_rank", INTEGER, POINT(to_rank)},
    {"latency_us", MICROSECONDS, POINT(latency_ns)},
    {"program", TEXT, TEST(program)},
    {"imported_from", TEXT, RUN(imported_from)},
    {"rounding", REAL, POINT(rounding)},
};

static void print_cell(FILE *out, const struct column *column, const ht_point_record *point)
{
    const void *const records[] = {[OF_RUN] = point->of->run, [OF_TEST] = point->of, [OF_POINT] = point};
    const void *value = (const char *)records[column->source] + column->offset;

    if (column->type == TEXT) {
        const char *text = *(const char *const *)value;
        ht_quote_csv(out, text ? text : "");
    } else if (column->type == BOOLEAN) {
        fputs(*(const bool *)value ? "true" : "false", out);
    } else if (column->type == INTEGER) {
        if (*(const int64_t *)value >= 0)
            fprintf(out, "%" PRId64, *(const int64_t *)value);
    } else {
        fputs(ht_label_real(*(const double *)value / (column->type == MICROSECONDS ? 1000 : 1), DIGITS).text, out);
    }
}

static const char *after_column(size_t column)
{
    return column + 1 < HT_COUNT(COLUMNS) ? "," : "\r\n";
}

void ht_print_csv_rows(FILE *out, const ht_record *record, unsigned *memory)
{
    (void)memory;
    for (size_t i = 0; record->type == HT_RECORD_POINT && i < HT_COUNT(COLUMNS); i++) {
        print_cell(out, &COLUMNS[i], &record->as.point);
        fputs(after_column(i), out);
    }
}

void ht_print_csv(FILE *out, const ht_record *record, unsigned *memory)
{
    for (size_t i = 0; !*memory && i < HT_COUNT(COLUMNS); i++)
        fprintf(out, "%s%s", COLUMNS[i].name, after_column(i));
    *memory = 1;
    ht_print_csv_rows(out, record, memory);
}
