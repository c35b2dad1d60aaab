/* Points as a table for people. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/output/congestion_table.h"
#include "common/output/sink.h"
#include "common/stats/cores.h"

enum { DIGITS = 4, FLOOR_WIDTH = 6 };
#define SHOWN_ROUNDING 0.01

/* Bits of the printer's memory. */
enum {
    PRINTED_A_TABLE = 1,
    HAS_WIDE_ROW = 2,
    HAS_FEW_LAUNCHES = 4,
    HAS_TWO_DISTANCES = 8,
    HAS_SLOW_CORES = 16,
    IN_CONGESTION = 32
};

/* A column of numbers whose decimal points line up. */
typedef struct {
    int whole, fraction;
} column;

static const column TIME = {7, 5}, RATE = {8, 3}, MESSAGES = {11, 0};

static int width(column shape)
{
    return shape.whole + 1 + shape.fraction;
}

static void print_number(FILE *out, double value, column shape)
{
    ht_label label = ht_label_real(value, DIGITS);
    if (!label.text[0])
        strcpy(label.text, "-"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    const int whole = (int)strcspn(label.text, "."), fraction = (int)strlen(label.text) - whole;

    /* Decimals past the column's are dropped, unless they are all that the number has. */
    if (fraction > shape.fraction + 1 && value >= 10 * pow(10, -shape.fraction))
        snprintf(label.text, sizeof label.text, "%.*f", shape.fraction, value);
    fprintf(out, " %*.*s%-*s", shape.whole, whole, label.text, shape.fraction + 1, label.text + whole);
}

static void print_time(FILE *out, double time_ns)
{
    print_number(out, time_ns / 1000, TIME);
}

/* Where each round has other pairs, a rank's mean says little. */
static bool has_pair_rates(const ht_test_record *test)
{
    return ht_text_is(test->test, "bisection");
}

static bool has_spread(const ht_test_record *test)
{
    return !test->program && !has_pair_rates(test) && (test->pair_count > 1 || test->peers > 0 || test->collective);
}

/* An imported table may not know its datatype. */
static bool moves_data(const ht_test_record *test)
{
    return test->type || (test->program && !ht_text_is(test->collective, HT_COLLECTIVES[HT_COLLECTIVE_BARRIER].name));
}

/* Nor its window. */
static bool has_message_rate(const ht_test_record *test)
{
    return test->window > 0 ||
           (test->program && (ht_text_is(test->test, "bandwidth") || ht_text_is(test->test, "bibandwidth") ||
                              ht_text_is(test->test, "rate")));
}

static bool is_overlap(const ht_test_record *test)
{
    return ht_text_is(test->test, "overlap");
}

static void print_rate_heads(FILE *out, const ht_test_record *test)
{
    if (is_overlap(test))
        fprintf(out, " %*s %*s %18s", width(TIME), "Comm. alone", width(TIME), "Comp. alone", "Overlap % (range)");
    else if (test->collective && moves_data(test))
        fprintf(out, " %*s %*s", width(RATE), "Alg MB/s ", width(RATE), "Bus MB/s ");
    else if (!test->collective)
        fprintf(out, " %*s", width(RATE), "MB/s   ");
}

static void print_overlap(FILE *out, const ht_overlap_record *overlap)
{
    char text[48] = "-";
    if (isfinite(overlap->low_percent) && isfinite(overlap->high_percent))
        snprintf(text, sizeof text, "%.0f (%3.0f to %3.0f)", overlap->percent, overlap->low_percent,
                 overlap->high_percent);
    else if (isfinite(overlap->percent))
        snprintf(text, sizeof text, "%.0f", overlap->percent);
    print_time(out, overlap->communication_ns);
    print_time(out, overlap->computation_ns);
    fprintf(out, " %18s", text);
}

static void print_rates(FILE *out, const ht_point_record *point)
{
    if (is_overlap(point->of)) {
        print_overlap(out, &point->overlap);
    } else if (!point->of->collective || moves_data(point->of)) {
        print_number(out, point->mb_per_s, RATE);
        if (point->of->collective)
            print_number(out, point->bus_mb_per_s, RATE);
    }
}

static void print_column_heads(FILE *out, const ht_test_record *test)
{
    const int time = width(TIME);
    fprintf(out, "\n%10s %*s", "Size", time, "Time (us)  ");
    const bool is_range = test->pooled_launches > 1 && test->pooled_launches < HT_MIN_FOR_INTERVAL;
    if (!test->program)
        fprintf(out, " %*s %*s", time, is_range ? "Range: from  " : "95%: from  ", time, "to    ");
    print_rate_heads(out, test);
    if (has_message_rate(test))
        fprintf(out, " %*s %6s", width(MESSAGES), "Messages/s ", "Window");
    if (test->peers > 0)
        fprintf(out, " %*s", time, "Per peer  ");
    if (has_spread(test))
        fprintf(out, " %*s %*s %*s", time, "Rank min  ", time, "Rank mean  ", time, "Rank max  ");
    if (has_pair_rates(test))
        fprintf(out, " %*s %*s %*s", width(RATE), "Pair min  ", width(RATE), "Pair mean  ", width(RATE), "Pair max  ");
    if (test->tails)
        fprintf(out, " %*s %*s %*s %*s", time, "p50    ", time, "p99    ", time, "p99.9   ", time, "Max    ");
    if (test->times_handoff)
        fprintf(out, " %*s", FLOOR_WIDTH, "Floor");
    fputs(ht_text_is(test->start, "clock") ? "   Late" : "", out);
    fprintf(out, "%s  Data%s\n", test->program ? "" : " Samples", test->pooled_launches ? "  Launches" : "");
}

static void print_count(FILE *out, int64_t count, int places)
{
    if (count < 0)
        fprintf(out, " %*s", places, "-");
    else
        fprintf(out, " %*" PRId64, places, count);
}

static void print_metrics(FILE *out, const ht_point_record *point)
{
    print_time(out, point->time_ns);
    if (!point->of->program) {
        print_time(out, point->low_ns);
        print_time(out, point->high_ns);
    }
    print_rates(out, point);
    if (has_message_rate(point->of)) {
        print_number(out, point->msgs_per_s, MESSAGES);
        print_count(out, point->window, 6);
    }
    if (point->of->peers > 0)
        print_time(out, point->per_peer_ns);
    if (has_spread(point->of)) {
        print_time(out, point->over_ranks.min_ns);
        print_time(out, point->over_ranks.mean_ns);
        print_time(out, point->over_ranks.max_ns);
    }
    if (has_pair_rates(point->of)) {
        print_number(out, point->per_pair.min_mb_per_s, RATE);
        print_number(out, point->per_pair.mean_mb_per_s, RATE);
        print_number(out, point->per_pair.max_mb_per_s, RATE);
    }
    if (point->of->tails) {
        print_time(out, point->tails.p50_ns);
        print_time(out, point->tails.p99_ns);
        print_time(out, point->tails.p999_ns);
        print_time(out, point->tails.max_ns);
    }
    if (point->of->times_handoff)
        fprintf(out, " %*s", FLOOR_WIDTH,
                point->handoff_ns > 0 ? ht_label_real(point->handoff_ns / 1000, 2).text : "-");
    if (ht_text_is(point->of->start, "clock"))
        print_count(out, point->late_starts, 6);
    if (!point->of->program)
        print_count(out, point->samples, 7);
}

/* What only some rows of some logs have. */
static void print_remarks(FILE *out, const ht_point_record *point)
{
    const ht_spread_record *spread = &point->over_ranks;
    if (isfinite(spread->min_ns + spread->mean_ns + spread->max_ns))
        fprintf(out, "  (ranks: %.2f to %.2f, mean %.2f)", spread->min_ns / 1000, spread->max_ns / 1000,
                spread->mean_ns / 1000);
    if (point->rounding >= SHOWN_ROUNDING)
        fprintf(out, "  (rounded: +-%.0f%%)", 100 * point->rounding);
}

static void print_point(FILE *out, const ht_point_record *point, unsigned *memory)
{
    const bool has_size = point->bytes >= 0 && !(point->of->program && !moves_data(point->of));
    if (point->of->load)
        ht_print_congestion_case(out, point->of);
    else
        fprintf(out, "%10s", !has_size ? "-" : ht_label_bytes((uint64_t)point->bytes).text);
    const bool failed = ht_text_is(point->verified, "failed");
    if (failed || ht_text_is(point->outcome, "skipped")) {
        fputs(failed ? "       FAILED: " : "       skipped: ", out);
        ht_quote_terminal(out, point->reason ? point->reason : "no reason is recorded");
        fputc('\n', out);
        return;
    }
    if (point->of->load) {
        ht_print_congestion_figures(out, point);
        print_count(out, point->samples, 7);
    } else {
        print_metrics(out, point);
    }
    const bool is_pooled = point->of->pooled_launches > 0;
    const bool is_wide = !is_pooled && ht_text_is(point->outcome, "out-of-time");
    fprintf(out, "  %-*s%s", is_pooled ? 9 : 0, ht_text_is(point->verified, "passed") ? "ok" : "unchecked",
            is_wide ? " *" : "");
    *memory |= is_wide ? HAS_WIDE_ROW : 0;
    *memory |= point->core_slowdown > HT_NOTABLE_SLOWDOWN ? HAS_SLOW_CORES : 0;
    if (is_pooled)
        print_count(out, point->launches, 4);
    if (point->of->pooled_launches >= HT_MIN_FOR_INTERVAL && point->launches < HT_MIN_FOR_INTERVAL)
        *memory |= HAS_FEW_LAUNCHES;
    if (point->of->program)
        print_remarks(out, point);
    if (point->other_distance.time_ns > 0) {
        fprintf(out, "  (%s at floor %s)", ht_label_real(point->other_distance.time_ns / 1000, DIGITS).text,
                ht_label_real(point->other_distance.handoff_ns / 1000, 2).text);
        *memory |= HAS_TWO_DISTANCES;
    }
    fputc('\n', out);
}

static void print_legend(FILE *out, unsigned *memory)
{
    fputs(*memory & ~(unsigned)(PRINTED_A_TABLE | IN_CONGESTION) ? "\n" : "", out);
    if (*memory & HAS_WIDE_ROW)
        fputs("  * did not converge: --time ran out while the interval was wider than --precision\n", out);
    if (*memory & HAS_TWO_DISTANCES)
        fputs(
            "  The ranks' cores moved, as a virtual machine's can. The time at their other distance is in brackets.\n",
            out);
    if (*memory & HAS_SLOW_CORES)
        fputs("  Other work on this machine slowed the cores themselves. The intervals are wider by as much.\n", out);
    if (*memory & HAS_FEW_LAUNCHES)
        fputs("  A row of fewer than 6 launches has their range, which is less sure than 95%.\n", out);
    *memory &= PRINTED_A_TABLE;
}

static void print_link_share(FILE *out, const ht_share_record *share)
{
    fprintf(out, "\n  Best: %s MB/s at %s, which is %.0f%% of the %s MB/s that the adapters can carry.\n",
            ht_label_real(share->mb_per_s, DIGITS).text, ht_label_bytes((uint64_t)share->bytes).text,
            100 * share->mb_per_s / share->limit_mb_per_s, ht_label_real(share->limit_mb_per_s, DIGITS).text);
    fputs("  The limit is set by ", out);
    ht_quote_terminal(out, share->adapter);
    fputs(" on ", out);
    ht_quote_terminal(out, share->host);
    fputs(": ", out);
    ht_quote_terminal(out, share->limited_by);
    if (share->pairs > 1)
        fprintf(out, ", shared by %" PRId64 " pairs", share->pairs);
    fputs(".\n", out);
}

void ht_print_table(FILE *out, const ht_record *record, unsigned *memory)
{
    switch (record->type) {
    case HT_RECORD_RUN:
        *memory &= ~(unsigned)IN_CONGESTION;
        break;
    case HT_RECORD_TEST:
        if (record->as.test.load && (*memory & IN_CONGESTION)) /* it is one more row */
            break;
        print_legend(out, memory);
        fputs(*memory & PRINTED_A_TABLE ? "\n" : "", out);
        ht_print_heading(out, &record->as.test);
        (record->as.test.load ? ht_print_congestion_heads : print_column_heads)(out, &record->as.test);
        *memory |= PRINTED_A_TABLE | (record->as.test.load ? IN_CONGESTION : 0);
        break;
    case HT_RECORD_POINT:
        print_point(out, &record->as.point, memory);
        if (record->as.point.link_share.limit_mb_per_s > 0)
            print_link_share(out, &record->as.point.link_share);
        break;
    case HT_RECORD_END:
        print_legend(out, memory);
        if (!record->as.end.complete && (*memory & PRINTED_A_TABLE))
            fputs(HT_INCOMPLETE_LINE, out);
        break;
    default:
        break;
    }
}
