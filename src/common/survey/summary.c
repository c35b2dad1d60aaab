#include "common/survey/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

enum { MEDIUM_BYTES = 8192 };

typedef enum { LATENCY, BANDWIDTH, RATE, EAGER_LIMIT, STEP, KINDS } kind;

/* One launch's value at one size, or a jump, as `low` before it and `high` after. */
typedef struct {
    uint64_t bytes;
    ht_estimate value;
} entry;

typedef struct {
    entry *items; /* by ascending size */
    size_t count;
} entries;

typedef struct {
    char *library, *op;
    size_t launches;
    bool unchecked, corrupt, pingpong_unread, searched, timed_steps, swept;
    entries of[KINDS];
} engine_summary;

struct ht_survey_summary {
    engine_summary *engines; /* by id */
    engine_summary *current; /* of the latest test, if that is a survey's */
};

static const ht_estimate NOTHING = {NAN, NAN, NAN};

ht_survey_summary *ht_survey_summary_new(void)
{
    ht_survey_summary *summary = ht_new(1, sizeof *summary);
    summary->engines = ht_new(HT_ENGINE_NAMES.count, sizeof *summary->engines);
    return summary;
}

void ht_survey_summary_free(ht_survey_summary *summary)
{
    for (engine_summary *engine = summary->engines; engine < summary->engines + HT_ENGINE_NAMES.count; engine++) {
        free(engine->library);
        free(engine->op);
        for (int i = 0; i < KINDS; i++)
            free(engine->of[i].items);
    }
    free(summary->engines);
    free(summary);
}

static void insert(entries *list, int64_t bytes, ht_estimate value)
{
    if (bytes < 0)
        return;
    list->items = ht_grow(list->items, list->count, sizeof *list->items);
    size_t place = list->count++;
    for (; place > 0 && list->items[place - 1].bytes > (uint64_t)bytes; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = (entry){(uint64_t)bytes, value};
}

static bool is_surveys(const ht_test_record *test)
{
    return ht_text_is(test->part_of, "survey");
}

static void add_test(ht_survey_summary *summary, const ht_test_record *test)
{
    const int id = test->engine ? ht_names_find(&HT_ENGINE_NAMES, test->engine) : -1;
    engine_summary *engine = summary->current = is_surveys(test) && id > 0 ? &summary->engines[id] : NULL;
    if (!engine)
        return;
    engine->launches += ht_text_is(test->test, "pingpong");
    engine->pingpong_unread |=
        ht_text_is(test->test, "pingpong") && !ht_text_is(test->buffers, "touch") && !ht_text_is(test->verify, "all");
    /* The search comes between these two tests. */
    engine->searched |= ht_text_is(test->test, "bandwidth");
    engine->timed_steps |= ht_text_is(test->test, "bandwidth") && !ht_text_is(test->verify, "all");
    engine->swept |= ht_text_is(test->test, "rate");
    if (!engine->library && test->run->library)
        engine->library = ht_format("%s", test->run->library);
    if (!engine->op && test->op && ht_text_is(test->test, "bandwidth"))
        engine->op = ht_format("%s", test->op);
}

/* Times are averaged, and rates never: so a rate is kept as its inverse. */
static ht_estimate inverse_of(const ht_point_record *point, double rate)
{
    return (ht_estimate){1 / rate, point->low_ns / point->time_ns / rate, point->high_ns / point->time_ns / rate};
}

static ht_estimate rate_of(ht_estimate inverse)
{
    return (ht_estimate){1 / inverse.median, 1 / inverse.high, 1 / inverse.low};
}

static void add_point(engine_summary *engine, const ht_point_record *point)
{
    engine->corrupt |= ht_text_is(point->verified, "failed");
    if (!isfinite(point->time_ns) || ht_text_is(point->verified, "failed"))
        return;
    engine->unchecked |= !ht_text_is(point->verified, "passed");
    if (ht_text_is(point->of->test, "pingpong"))
        insert(&engine->of[LATENCY], point->bytes,
               (ht_estimate){point->time_ns / 1000, point->low_ns / 1000, point->high_ns / 1000});
    else if (ht_text_is(point->of->test, "bandwidth") && isfinite(point->mb_per_s))
        insert(&engine->of[BANDWIDTH], point->bytes, inverse_of(point, point->mb_per_s));
    else if (ht_text_is(point->of->test, "rate") && isfinite(point->msgs_per_s))
        insert(&engine->of[RATE], point->bytes, inverse_of(point, point->msgs_per_s / 1e6));
}

void ht_survey_summary_add(ht_survey_summary *summary, const ht_record *record)
{
    const ht_note_record *note = &record->as.note;
    if (record->type == HT_RECORD_TEST)
        add_test(summary, &record->as.test);
    else if (record->type == HT_RECORD_END)
        summary->current = NULL;
    else if (summary->current && record->type == HT_RECORD_POINT && is_surveys(record->as.point.of))
        add_point(summary->current, &record->as.point);
    else if (summary->current && record->type == HT_RECORD_FINDING && ht_text_is(note->code, "corrupt-data"))
        summary->current->corrupt = true;
    else if (summary->current && record->type == HT_RECORD_FINDING && ht_finding_is_of_curve(note->code))
        insert(&summary->current->of[ht_text_is(note->code, "step") ? STEP : EAGER_LIMIT], note->bytes,
               (ht_estimate){NAN, note->below_ns, note->above_ns});
}

/* The entries that have the size of the one at `first`. */
static entries size_at(const entries *list, size_t first)
{
    entries same = {list->items + first, 0};
    while (first + same.count < list->count && same.items[same.count].bytes == same.items[0].bytes)
        same.count++;
    return same;
}

/* Pools one member of the entries' estimates. */
static ht_estimate pool_member(const entries *same, size_t member)
{
    double *values = ht_new(same->count, sizeof *values);
    for (size_t i = 0; i < same->count; i++)
        memcpy(&values[i], (const char *)&same->items[i].value + member, sizeof *values);
    const ht_estimate pooled = ht_pool(values, same->count, same->items[0].value);
    free(values);
    return pooled;
}

static ht_estimate estimate_of(entries same)
{
    return pool_member(&same, offsetof(ht_estimate, median));
}

static ht_estimate at_smallest_size(const entries *list)
{
    return list->count ? estimate_of(size_at(list, 0)) : NOTHING;
}

static void describe_pingpong(const entries *curve, ht_survey_row *row)
{
    const uint64_t limits[HT_SURVEY_SIZES] = {0, MEDIUM_BYTES, UINT64_MAX};
    for (size_t i = 0; i < curve->count; i += size_at(curve, i).count) {
        for (size_t size = 0; size < HT_SURVEY_SIZES; size++) {
            if (i > 0 && curve->items[i].bytes > limits[size])
                continue;
            row->pingpong_bytes[size] = curve->items[i].bytes;
            row->pingpong_us[size] = estimate_of(size_at(curve, i));
        }
    }
}

static void describe_bandwidth(const entries *curve, ht_survey_row *row)
{
    row->peak_mb_per_s = NOTHING;
    for (size_t i = 0; i < curve->count; i += size_at(curve, i).count) {
        const ht_estimate mb_per_s = rate_of(estimate_of(size_at(curve, i)));
        if (i == 0 || mb_per_s.median > row->peak_mb_per_s.median) {
            row->peak_bytes = curve->items[i].bytes;
            row->peak_mb_per_s = mb_per_s;
        }
    }
    for (size_t i = 0; !row->half_bytes && i < curve->count; i += size_at(curve, i).count)
        if (rate_of(estimate_of(size_at(curve, i))).median >= row->peak_mb_per_s.median / 2)
            row->half_bytes = curve->items[i].bytes;
    row->half_is_a_bound = curve->count > 0 && row->half_bytes == curve->items[0].bytes;
}

static double height_of(const ht_jump *jump)
{
    return fabs(log(jump->above_ns / jump->below_ns));
}

/* Keeps the `capacity` highest of the jumps that at least half of the launches found. Returns how many. */
static size_t agreed_jumps(const entries *found, size_t launches, ht_jump *jumps, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < found->count; i += size_at(found, i).count) {
        const entries same = size_at(found, i);
        if (!ht_pool_agrees(same.count, launches))
            continue;
        const ht_jump jump = {same.items[0].bytes, pool_member(&same, offsetof(ht_estimate, low)).median,
                              pool_member(&same, offsetof(ht_estimate, high)).median};
        if (count == capacity) {
            size_t lowest = 0;
            for (size_t kept = 1; kept < count; kept++)
                lowest = height_of(&jumps[kept]) < height_of(&jumps[lowest]) ? kept : lowest;
            if (!(height_of(&jump) > height_of(&jumps[lowest])))
                continue;
            memmove(&jumps[lowest], &jumps[lowest + 1], (--count - lowest) * sizeof *jumps);
        }
        jumps[count++] = jump;
    }
    return count;
}

bool ht_survey_summary_row(const ht_survey_summary *summary, ht_engine_id id, ht_survey_row *row)
{
    const engine_summary *engine = &summary->engines[id];
    const entries *latency = &engine->of[LATENCY];
    *row = (ht_survey_row){
        .engine = id,
        .library = engine->library,
        .op = engine->op,
        .launches = engine->launches,
        .unchecked = engine->unchecked,
        .corrupt = engine->corrupt,
        .sought_limit = engine->searched,
        .sought_steps = engine->timed_steps,
        .pingpong_unread = engine->pingpong_unread,
        .millions_per_s = rate_of(at_smallest_size(&engine->of[RATE])),
    };
    describe_pingpong(latency, row);
    /* A sweep that was cut short has no known peak. */
    describe_bandwidth(engine->swept ? &engine->of[BANDWIDTH] : &(entries){0}, row);
    row->has_eager_limit = agreed_jumps(&engine->of[EAGER_LIMIT], engine->launches, &row->eager_limit, 1) > 0;
    row->step_count = agreed_jumps(&engine->of[STEP], engine->launches, row->steps, HT_MAX_STEPS);
    return latency->count > 0;
}
