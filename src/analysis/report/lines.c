#include "analysis/report/lines.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/markup.h"
#include "common/stats/pool.h"

/* The points of one size, from all launches. */
typedef struct {
    const ht_saved_point **items;
    size_t count;
} points;

bool ht_table_is_scan(const ht_table *table)
{
    return ht_text_is(table->test->test, "links");
}

static double value_of(const ht_saved_point *point, ht_quantity quantity)
{
    static const ht_tails_record NONE = {0, NAN, NAN, NAN, NAN};
    const ht_tails_record *tails = point->record->tails.count > 0 ? &point->record->tails : &NONE;
    const double values[] = {
        [HT_QUANTITY_TIME] = point->time_ns / 1000,
        [HT_QUANTITY_BANDWIDTH] = point->mb_per_s,
        [HT_QUANTITY_BUS_BANDWIDTH] = point->record->bus_mb_per_s,
        [HT_QUANTITY_MESSAGES] = point->msgs_per_s,
        [HT_QUANTITY_OVERLAP] = point->record->overlap.percent,
        [HT_QUANTITY_P50] = tails->p50_ns / 1000,
        [HT_QUANTITY_P99] = tails->p99_ns / 1000,
        [HT_QUANTITY_P999] = tails->p999_ns / 1000,
        [HT_QUANTITY_MAX] = tails->max_ns / 1000,
    };
    return ht_text_is(point->verified, "failed") ? NAN : values[quantity];
}

bool ht_series_has(const ht_series *series, ht_quantity quantity)
{
    for (size_t i = 0; i < series->table_count; i++)
        for (size_t j = 0; j < series->tables[i]->count; j++)
            if (isfinite(value_of(&series->tables[i]->points[j], quantity)))
                return true;
    return false;
}

double ht_series_floor(const ht_input *input, const ht_series *series)
{
    double *floors_ns = ht_new(series->count, sizeof *floors_ns);
    bool has_surveys = false;
    for (size_t i = 0; i < series->count; i++) {
        floors_ns[i] = series->cells[i].handoff_ns;
        has_surveys |= input->floor_ns > 0 && floors_ns[i] == input->floor_ns;
    }
    const double floor_ns = has_surveys ? input->floor_ns : ht_usual_distance(floors_ns, series->count);
    free(floors_ns);
    return floor_ns;
}

/* Of a quantity that does not follow from the time. The maximum is the greatest that any launch saw. */
static ht_estimate estimate_over(const points *all, double handoff_ns, ht_quantity quantity)
{
    double *values = ht_new(all->count, sizeof *values);
    ht_estimate own = {NAN, NAN, NAN};
    double greatest = NAN;
    for (size_t i = 0; i < all->count; i++) {
        const ht_overlap_record *overlap = &all->items[i]->record->overlap;
        const bool is_like = ht_same_distance(all->items[i]->record->handoff_ns, handoff_ns);
        values[i] = is_like ? value_of(all->items[i], quantity) : NAN;
        greatest = fmax(greatest, values[i]);
        if (quantity == HT_QUANTITY_OVERLAP && isfinite(values[i]))
            own = (ht_estimate){values[i], overlap->low_percent, overlap->high_percent};
    }
    ht_estimate estimate = ht_pool(values, all->count, own);
    if (quantity == HT_QUANTITY_MAX && isfinite(estimate.high))
        estimate.median = estimate.high = greatest;
    for (size_t i = 0; quantity == HT_QUANTITY_MAX && isfinite(estimate.low) && i < all->count; i++)
        estimate.low = fmin(estimate.low, values[i]);
    free(values);
    return estimate;
}

/* Launches are pooled by their times. A rate and its interval follow from the median time and its interval. */
static ht_estimate estimate_of(const ht_cell *cell, const points *all, ht_quantity quantity)
{
    if (quantity >= HT_QUANTITY_OVERLAP || cell->launches == 0)
        return estimate_over(all, cell->handoff_ns, quantity);
    const ht_estimate time = ht_cell_pooled(cell).time;
    if (quantity == HT_QUANTITY_TIME)
        return (ht_estimate){time.median / 1000, time.low / 1000, time.high / 1000};
    const double rate = value_of(cell->first, quantity), at_ns = cell->first->time_ns;
    return (ht_estimate){rate * (at_ns / time.median), rate * (at_ns / time.high), rate * (at_ns / time.low)};
}

/* Starts another remark. */
static FILE *remark(FILE *note)
{
    fputs(ftell(note) ? "; " : "", note);
    return note;
}

static void remark_on_tails(FILE *note, ht_dot *dot, const points *all, ht_quantity quantity)
{
    int64_t fewest = INT64_MAX;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->record->tails.count > 0 && all->items[i]->record->tails.count < fewest)
            fewest = all->items[i]->record->tails.count;
    if (fewest == INT64_MAX)
        return;
    dot->hollow = (quantity == HT_QUANTITY_P99 && fewest < 100) || (quantity == HT_QUANTITY_P999 && fewest < 1000);
    if (dot->hollow)
        fputs("too few timings", remark(note));
    dot->hollow &= isfinite(dot->value);
    if (quantity == HT_QUANTITY_MAX)
        fprintf(remark(note), "of %s%s", ht_spell_count((size_t)fewest, "timing", "timings").text,
                all->count > 1 ? " or more in each launch" : "");
}

static void remark_on_sampling(FILE *note, ht_dot *dot, const ht_series *series, const ht_cell *cell, const points *all)
{
    size_t unconverged = 0;
    for (size_t i = 0; i < all->count; i++)
        unconverged += ht_text_is(all->items[i]->outcome, "out-of-time");
    /* Launches that are pooled are too short to converge, and are not meant to. */
    dot->hollow = unconverged > 0 && !series->test->run->pool;
    if (dot->hollow)
        fprintf(remark(note), all->count > 1 ? "%zu of %zu not converged" : "not converged", unconverged, all->count);
    const ht_pooled pooled = ht_cell_pooled(cell),
                    other = ht_pool_elsewhere(cell->figures, cell->figure_count, cell->handoff_ns);
    if (pooled.launches > 0 && pooled.launches != series->launches)
        fprintf(remark(note), "from %s", ht_spell_count(pooled.launches, "launch", "launches").text);
    if (pooled.handoff_ns > 0)
        fprintf(remark(note), "floor %s µs", ht_label_real(pooled.handoff_ns / 1000, 2).text);
    if (other.launches > 0)
        fprintf(remark(note), "time %s µs at floor %s", ht_label_real(other.time.median / 1000, 3).text,
                ht_label_real(other.handoff_ns / 1000, 2).text);
    if (cell->launches > 0 && cell->first->window > 0 && cell->first->window < series->test->window)
        fprintf(remark(note), "window %lld", (long long)cell->first->window);
}

static ht_dot dot_of(const ht_series *series, const ht_cell *cell, const points *all, ht_quantity quantity)
{
    const ht_estimate estimate = estimate_of(cell, all, quantity);
    ht_dot dot = {cell->first->bytes, estimate.median, estimate.low, estimate.high, .failed = cell->failed > 0};
    if (ht_text_is(series->test->test, "barrier") && series->count == 1)
        dot.bytes = HT_ABSENT;
    dot.skipped = !dot.failed && cell->launches == 0 && ht_text_is(cell->first->outcome, "skipped");

    ht_text text;
    FILE *note = ht_text_open(&text);
    if (dot.failed && cell->launches > 0)
        fprintf(note, "FAILED in %zu of %zu: data arrived wrong", cell->failed, all->count);
    else if (dot.failed)
        fputs("FAILED: data arrived wrong", note);
    else if (dot.skipped)
        fprintf(note, "skipped: %s", cell->first->reason ? cell->first->reason : "no reason is recorded");
    if (quantity >= HT_QUANTITY_P50)
        remark_on_tails(note, &dot, all, quantity);
    else if (isfinite(dot.value))
        remark_on_sampling(note, &dot, series, cell, all);
    dot.note = ht_text_close(&text);
    if (!*dot.note) {
        free(dot.note);
        dot.note = NULL;
    }
    return dot;
}

static int by_size(const void *left, const void *right)
{
    const ht_saved_point *a = *(const ht_saved_point *const *)left, *b = *(const ht_saved_point *const *)right;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static void add_jump(ht_line *line, const ht_note_record *note)
{
    const ht_chart_jump jump = {note->bytes, ht_text_is(note->code, "eager-limit"), 1};
    if (jump.bytes <= 0 || !(jump.eager_limit || ht_text_is(note->code, "step")))
        return;
    for (ht_chart_jump *known = line->jumps; known < line->jumps + line->jump_count; known++) {
        if (known->bytes == jump.bytes && known->eager_limit == jump.eager_limit) {
            known->launches++;
            return;
        }
    }
    if (line->jump_count < HT_MAX_CHART_JUMPS)
        line->jumps[line->jump_count++] = jump;
}

static void keep_common_jumps(ht_line *line, size_t launches)
{
    size_t kept = 0;
    for (size_t i = 0; i < line->jump_count; i++)
        if (ht_pool_agrees(line->jumps[i].launches, launches))
            line->jumps[kept++] = line->jumps[i];
    line->jump_count = kept;
}

ht_line ht_line_of(const ht_input *input, const ht_series *series, ht_quantity quantity)
{
    ht_line line = {.dots = ht_new(series->count, sizeof *line.dots)};
    points all = {ht_grow(NULL, 0, sizeof(const ht_saved_point *)), 0};
    for (size_t i = 0; i < series->table_count; i++) {
        const ht_table *table = series->tables[i];
        for (size_t j = 0; j < table->count; j++) {
            all.items = ht_grow(all.items, all.count, sizeof(const ht_saved_point *));
            all.items[all.count++] = &table->points[j];
        }
        const ht_saved_launch *launch = &input->results.launches[series->launch_of[i]];
        for (size_t j = 0; j < launch->note_count; j++)
            if (launch->notes[j].type == HT_RECORD_FINDING && launch->notes[j].as.note.test == table->test->id)
                add_jump(&line, &launch->notes[j].as.note);
    }
    keep_common_jumps(&line, series->launches);
    qsort(all.items, all.count, sizeof(const ht_saved_point *), by_size);

    const double floor_ns = ht_series_floor(input, series);
    size_t next = 0;
    for (const ht_cell *cell = series->cells; cell < series->cells + series->count; cell++) {
        points here = {all.items + next, 0};
        for (; next < all.count && all.items[next]->bytes == cell->first->bytes; next++)
            here.count++;
        if (here.count == 0)
            continue;
        ht_dot *dot = &line.dots[line.count++];
        *dot = dot_of(series, cell, &here, quantity);
        dot->ringed = isfinite(dot->value) && !ht_same_distance(cell->handoff_ns, floor_ns);
    }
    free(all.items);
    return line;
}
