#include "common/survey/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

enum { MEDIUM_BYTES = 8192 };

#define SPARSE_PEAK_LEAD 1.25 /* see HT_MIN_PEAK_LAUNCHES */

typedef enum { PINGPONG, BANDWIDTH, RATE, EAGER_LIMIT, STEP, KINDS } kind;

/* The launches' figures at one size. Rates are never averaged, so one is kept as its inverse; a jump, as its factor. */
typedef struct {
    uint64_t bytes;
    ht_figure *figures;
    size_t count;
} cell;

typedef struct {
    cell *cells; /* by ascending size */
    size_t count;
} curve;

typedef struct {
    char *library, *op;
    size_t launches;
    bool unchecked, corrupt, pingpong_unread, searched, timed_steps, swept;
    bool rate_has_other_cores; /* more pairs than the ping-pong's, which may lie at any distance */
    curve of[KINDS];
} engine_summary;

struct ht_survey_summary {
    engine_summary *engines; /* by id */
    engine_summary *current; /* of the latest test, if that is a survey's */
    ht_halo_summary halo;
    size_t tests; /* so far: in a curve, each stands for a launch */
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
        for (curve *each = engine->of; each < engine->of + KINDS; each++) {
            for (size_t i = 0; i < each->count; i++)
                free(each->cells[i].figures);
            free(each->cells);
        }
    }
    ht_halo_summary_free(&summary->halo);
    free(summary->engines);
    free(summary);
}

static void append(cell *self, ht_figure figure)
{
    self->figures = ht_grow(self->figures, self->count, sizeof *self->figures);
    self->figures[self->count++] = figure;
}

static void insert(curve *self, int64_t bytes, ht_figure figure)
{
    if (bytes < 0)
        return;
    size_t place = 0;
    while (place < self->count && self->cells[place].bytes < (uint64_t)bytes)
        place++;
    if (place == self->count || self->cells[place].bytes != (uint64_t)bytes) {
        self->cells = ht_grow(self->cells, self->count, sizeof *self->cells);
        memmove(&self->cells[place + 1], &self->cells[place], (self->count++ - place) * sizeof *self->cells);
        self->cells[place] = (cell){.bytes = (uint64_t)bytes};
    }
    append(&self->cells[place], figure);
}

static bool is_surveys(const ht_test_record *test)
{
    return ht_text_is(test->part_of, "survey") && !ht_text_is(test->test, "halo");
}

static void add_test(ht_survey_summary *summary, const ht_test_record *test)
{
    const int id = test->engine ? ht_names_find(&HT_ENGINE_NAMES, test->engine) : -1;
    engine_summary *engine = summary->current = is_surveys(test) && id > 0 ? &summary->engines[id] : NULL;
    if (!engine)
        return;
    summary->tests++;
    engine->launches += ht_text_is(test->test, "pingpong");
    engine->pingpong_unread |=
        ht_text_is(test->test, "pingpong") && !ht_text_is(test->buffers, "touch") && !ht_text_is(test->verify, "all");
    /* The search comes between these two tests. */
    engine->searched |= ht_text_is(test->test, "bandwidth");
    engine->timed_steps |= ht_text_is(test->test, "bandwidth") && !ht_text_is(test->verify, "all");
    engine->swept |= ht_text_is(test->test, "rate");
    engine->rate_has_other_cores |= ht_text_is(test->test, "rate") && test->run->ranks > 2;
    if (!engine->library && test->run->library)
        engine->library = ht_format("%s", test->run->library);
    if (!engine->op && test->op && ht_text_is(test->test, "bandwidth"))
        engine->op = ht_format("%s", test->op);
}

/* The point's own time becomes `value`, and its other times follow. */
static void add_figures(curve *self, const ht_point_record *point, size_t launch, double value)
{
    ht_figure figures[HT_MAX_FIGURES];
    const size_t count = value > 0 && isfinite(value) ? ht_figures_of(point, launch, figures) : 0;
    for (size_t i = 0; i < count; i++) {
        const ht_estimate time = figures[i].time;
        const double scale = value / point->time_ns;
        figures[i].time = (ht_estimate){time.median * scale, time.low * scale, time.high * scale};
        insert(self, point->bytes, figures[i]);
    }
}

static void add_point(engine_summary *engine, const ht_point_record *point, size_t launch)
{
    engine->corrupt |= ht_text_is(point->verified, "failed");
    if (!(point->time_ns > 0) || ht_text_is(point->verified, "failed"))
        return;
    engine->unchecked |= !ht_text_is(point->verified, "passed");
    if (ht_text_is(point->of->test, "pingpong"))
        add_figures(&engine->of[PINGPONG], point, launch, point->time_ns / 1000);
    else if (ht_text_is(point->of->test, "bandwidth"))
        add_figures(&engine->of[BANDWIDTH], point, launch, 1 / point->mb_per_s);
    else if (ht_text_is(point->of->test, "rate"))
        add_figures(&engine->of[RATE], point, launch, 1e6 / point->msgs_per_s);
}

void ht_survey_summary_add(ht_survey_summary *summary, const ht_record *record)
{
    const ht_note_record *note = &record->as.note;
    ht_halo_summary_add(&summary->halo, record);
    if (record->type == HT_RECORD_TEST)
        add_test(summary, &record->as.test);
    else if (record->type == HT_RECORD_END)
        summary->current = NULL;
    else if (summary->current && record->type == HT_RECORD_POINT && is_surveys(record->as.point.of))
        add_point(summary->current, &record->as.point, summary->tests);
    else if (summary->current && record->type == HT_RECORD_FINDING && ht_text_is(note->code, "corrupt-data"))
        summary->current->corrupt = true;
    else if (summary->current && record->type == HT_RECORD_FINDING && ht_finding_is_of_curve(note->code))
        insert(&summary->current->of[ht_text_is(note->code, "step") ? STEP : EAGER_LIMIT], note->bytes,
               (ht_figure){{note->above_ns / note->below_ns, NAN, NAN}, NAN, NAN, summary->tests});
}

const ht_halo_summary *ht_survey_summary_halo(const ht_survey_summary *summary)
{
    return &summary->halo;
}

static ht_pooled pooled_at(const cell *self, double floor_ns)
{
    return ht_pool_at(self->figures, self->count, floor_ns);
}

static const cell *pingpong_at(const engine_summary *engine, uint64_t bytes)
{
    static const cell NONE = {0};
    const curve *self = &engine->of[PINGPONG];
    for (size_t i = 0; i < self->count; i++)
        if (self->cells[i].bytes == bytes)
            return &self->cells[i];
    return &NONE;
}

/* Whether more of the ping-pong's figures can be ranked at the one distance than at the other. */
static bool ranks_more(const ht_survey_summary *summary, const uint64_t *bytes, double one_ns, double other_ns)
{
    size_t one = 0, other = 0;
    for (size_t id = 0; id < HT_ENGINE_NAMES.count; id++) {
        for (size_t size = 0; size < HT_SURVEY_SIZES; size++) {
            const cell *times = pingpong_at(&summary->engines[id], bytes[size]);
            one += ht_min(pooled_at(times, one_ns).launches, HT_MIN_RANKED);
            other += ht_min(pooled_at(times, other_ns).launches, HT_MIN_RANKED);
        }
    }
    return one > other;
}

ht_survey_basis ht_survey_summary_basis(const ht_survey_summary *summary)
{
    const uint64_t limits[HT_SURVEY_SIZES] = {0, MEDIUM_BYTES, UINT64_MAX};
    ht_survey_basis basis = {0};
    for (size_t id = 0; id < HT_ENGINE_NAMES.count; id++) {
        const curve *times = &summary->engines[id].of[PINGPONG];
        for (size_t i = 0; i < times->count; i++)
            for (size_t size = 0; size < HT_SURVEY_SIZES; size++)
                if (i == 0 || times->cells[i].bytes <= limits[size])
                    basis.bytes[size] = ht_max(basis.bytes[size], times->cells[i].bytes);
    }

    cell all = {0};
    for (size_t id = 0; id < HT_ENGINE_NAMES.count; id++) {
        for (size_t size = 0; size < HT_SURVEY_SIZES; size++) {
            const cell *times = pingpong_at(&summary->engines[id], basis.bytes[size]);
            for (size_t i = 0; i < times->count; i++)
                append(&all, times->figures[i]);
        }
    }
    const double usual_ns = ht_pool_distance(all.figures, all.count, NAN);
    const double other_ns = ht_pool_elsewhere(all.figures, all.count, usual_ns).handoff_ns;
    const bool swaps = other_ns > 0 && ranks_more(summary, basis.bytes, other_ns, usual_ns);
    basis.floor_ns = swaps ? other_ns : usual_ns;
    basis.other_floor_ns = swaps ? usual_ns : other_ns;
    free(all.figures);
    return basis;
}

double *ht_survey_summary_times(const ht_survey_summary *summary, const ht_survey_basis *basis, ht_engine_id engine,
                                size_t size, size_t *count)
{
    const cell *times = pingpong_at(&summary->engines[engine], basis->bytes[size]);
    ht_figure *selected = ht_new(times->count, sizeof *selected);
    double *times_us = ht_new(times->count, sizeof *times_us);
    *count = ht_pool_select(times->figures, times->count, basis->floor_ns, selected);
    for (size_t i = 0; i < *count; i++)
        times_us[i] = selected[i].time.median;
    free(selected);
    return times_us;
}

static ht_estimate rate_of(ht_estimate inverse)
{
    return (ht_estimate){1 / inverse.median, 1 / inverse.high, 1 / inverse.low};
}

/* Returns the largest size that was measured at this distance. */
static uint64_t describe_bandwidth(const curve *self, double floor_ns, ht_survey_figures *figures)
{
    uint64_t smallest = UINT64_MAX, largest = 0;
    double best = 0;
    for (size_t i = 0; i < self->count; i++) {
        const cell *size = &self->cells[i];
        const ht_pooled pooled = pooled_at(size, floor_ns);
        if (pooled.launches == 0)
            continue;
        smallest = ht_min(smallest, size->bytes);
        largest = size->bytes;
        const ht_estimate mb_per_s = rate_of(pooled.time);
        const double sure =
            fmin(mb_per_s.low, mb_per_s.median) / (pooled.launches < HT_MIN_PEAK_LAUNCHES ? SPARSE_PEAK_LEAD : 1);
        if (sure > best) {
            best = sure;
            figures->peak_bytes = size->bytes;
            figures->peak_mb_per_s = mb_per_s;
        }
    }
    for (size_t i = 0; !figures->half_bytes && i < self->count; i++)
        if (rate_of(pooled_at(&self->cells[i], floor_ns).time).median >= figures->peak_mb_per_s.median / 2)
            figures->half_bytes = self->cells[i].bytes;
    figures->half_is_a_bound = figures->half_bytes == smallest;
    return largest;
}

/* Returns the largest size that was streamed at this distance. */
static uint64_t describe(const engine_summary *engine, const uint64_t *bytes, double floor_ns,
                         ht_survey_figures *figures)
{
    for (size_t size = 0; size < HT_SURVEY_SIZES; size++) {
        const ht_pooled pooled = pooled_at(pingpong_at(engine, bytes[size]), floor_ns);
        figures->pingpong_us[size] = pooled.time;
        figures->launches[size] = pooled.launches;
        figures->core_slowdown[size] = pooled.core_slowdown;
    }
    if (engine->of[RATE].count > 0)
        figures->millions_per_s = rate_of(pooled_at(engine->of[RATE].cells, floor_ns).time);
    /* A sweep that was cut short has no known peak. */
    return engine->swept ? describe_bandwidth(&engine->of[BANDWIDTH], floor_ns, figures) : 0;
}

/* The distance at which most launches of all engines found the rate's pairs. */
static double rate_distance(const ht_survey_summary *summary)
{
    cell all = {0};
    for (size_t id = 0; id < HT_ENGINE_NAMES.count; id++) {
        const curve *rates = &summary->engines[id].of[RATE];
        for (size_t i = 0; rates->count > 0 && i < rates->cells->count; i++)
            append(&all, rates->cells->figures[i]);
    }
    const double usual_ns = ht_pool_distance(all.figures, all.count, NAN);
    free(all.figures);
    return usual_ns;
}

static void describe_both(const ht_survey_summary *summary, const ht_survey_basis *basis, ht_survey_row *row)
{
    const engine_summary *engine = &summary->engines[row->engine];
    ht_survey_figures *here = &row->at_floor, *there = &row->elsewhere;
    *here = *there = (ht_survey_figures){
        .pingpong_us = {NOTHING, NOTHING, NOTHING}, .millions_per_s = NOTHING, .peak_mb_per_s = NOTHING};
    const uint64_t largest_here = describe(engine, basis->bytes, basis->floor_ns, here);
    if (basis->other_floor_ns > 0) {
        const uint64_t largest_there = describe(engine, basis->bytes, basis->other_floor_ns, there);
        here->peak_is_a_bound = there->peak_bytes > largest_here;
        there->peak_is_a_bound = here->peak_bytes > largest_there;
    }
    if (engine->rate_has_other_cores && engine->of[RATE].count > 0) {
        here->millions_per_s = rate_of(pooled_at(engine->of[RATE].cells, rate_distance(summary)).time);
        there->millions_per_s = NOTHING;
    }
}

static double height_of(const ht_survey_jump *jump)
{
    return fabs(log(jump->factor));
}

/* Keeps the `capacity` highest of the jumps that the launches agree on. Returns how many. */
static size_t agreed_jumps(const curve *found, size_t launches, ht_survey_jump *jumps, size_t capacity)
{
    size_t count = 0;
    for (size_t place = 0; place < found->count; place++) {
        const cell *size = &found->cells[place];
        size_t timed = 0;
        for (size_t i = 0; i < size->count; i++)
            timed += isfinite(size->figures[i].time.median) != 0;
        if (!ht_pool_agrees(size->count, launches))
            continue;
        const ht_survey_jump jump = {size->bytes,
                                     ht_pool_agrees(timed, launches) ? pooled_at(size, NAN).time.median : NAN};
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

bool ht_survey_summary_row(const ht_survey_summary *summary, const ht_survey_basis *basis, ht_engine_id id,
                           ht_survey_row *row)
{
    const engine_summary *engine = &summary->engines[id];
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
    };
    describe_both(summary, basis, row);
    row->has_eager_limit = agreed_jumps(&engine->of[EAGER_LIMIT], engine->launches, &row->eager_limit, 1) > 0;
    row->step_count = agreed_jumps(&engine->of[STEP], engine->launches, row->steps, HT_MAX_STEPS);
    return engine->of[PINGPONG].count > 0;
}
