/* When a collective is called slow, and when that cannot be told. */
#include "support/unit.h"
#include "worker/benchmarks/collectives/guideline.h"

typedef struct {
    ht_sink sink;
    char faster[64];
    int64_t bytes;
} listener;

static ht_status listen(ht_sink *sink, const ht_record *record, ht_error *error)
{
    (void)error;
    listener *self = (listener *)sink;
    snprintf(self->faster, sizeof self->faster, "%s", record->as.note.faster);
    self->bytes = record->as.note.bytes;
    return HT_OK;
}

/* The collective at 8 and 64 bytes, and a composition that takes 200 at each. */
static ht_status verdict_on(ht_estimate small, ht_estimate large, listener *heard)
{
    static const ht_sizes SIZES = {2, {8, 64}};
    ht_estimate own[] = {small, large}, composed[] = {{200, 195, 205}, {200, 195, 205}};
    ht_variant variants[] = {{.times_ns = own}, {.max_bytes = UINT64_MAX, .times_ns = composed}};
    variants[0].record.as.test.test = "allreduce";
    variants[1].record.as.test.algorithm = "reduce+bcast";
    *heard = (listener){.sink.write = listen};
    ht_reporter reporter = {0};
    ht_reporter_add(&reporter, &heard->sink);
    ht_guideline_summary summary = {0};
    ht_guideline_judge(variants, HT_COUNT(variants), &SIZES, 0.1, &reporter, &summary);
    return ht_guideline_verdict(&summary, 0.1, &(ht_error){""});
}

TEST(a_collective_is_slow_only_where_the_intervals_are_apart_by_the_threshold)
{
    const ht_estimate quick = {100, 95, 105};
    listener heard;
    assert_int_equal(verdict_on(quick, (ht_estimate){240, 225, 250}, &heard), HT_OK);
    assert_string_equal(heard.faster, "");
    assert_int_equal(verdict_on(quick, (ht_estimate){240, 226, 250}, &heard), HT_VERDICT);
    assert_string_equal(heard.faster, "reduce+bcast");
    assert_int_equal(heard.bytes, 64);
    assert_int_equal(verdict_on((ht_estimate){150, 140, 160}, quick, &heard), HT_VERDICT);
    assert_string_equal(heard.faster, "allreduce of 64 B");
    assert_int_equal(heard.bytes, 8);
}

TEST(a_wide_or_missing_interval_gives_no_verdict)
{
    const ht_estimate quick = {100, 95, 105};
    listener heard;
    assert_int_equal(verdict_on(quick, (ht_estimate){300, 150, 600}, &heard), HT_NO_VERDICT);
    assert_int_equal(verdict_on(quick, (ht_estimate){900, NAN, NAN}, &heard), HT_NO_VERDICT);
    assert_int_equal(verdict_on((ht_estimate){NAN, NAN, NAN}, quick, &heard), HT_NO_VERDICT);
    assert_string_equal(heard.faster, "");
}
