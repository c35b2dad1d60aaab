/* Puts a job's sides in order at each size, by their medians at one distance between the cores. */
#include <math.h>
#include <stdlib.h>

#include "analysis/rank/steps.h"
#include "common/base/arith.h"

static bool has_time(const ht_rank_row *row)
{
    return row->verdict == HT_RANK_INDICATIVE;
}

static ht_pooled pooled_at(const ht_cell *cell, double handoff_ns)
{
    return cell->figures && handoff_ns > 0 ? ht_pool_at(cell->figures, cell->figure_count, handoff_ns)
                                           : ht_cell_pooled(cell);
}

/* The one that most sides have, and then the one of which the poorest has most launches. NaN where none was timed. */
static double shared_distance(const ht_rank_row *rows, size_t count)
{
    double best_ns = NAN;
    size_t best_sides = 0, best_launches = 0;
    for (size_t i = 0; i < HT_MAX_FIGURES * count; i++) {
        const ht_cell *cell = has_time(&rows[i % count]) ? rows[i % count].cell : NULL;
        if (!cell || !(cell->handoff_ns > 0))
            continue;
        const double handoff_ns =
            i < count ? cell->handoff_ns
                      : ht_pool_elsewhere(cell->figures, cell->figure_count, cell->handoff_ns).handoff_ns;
        size_t sides = 0, launches = SIZE_MAX;
        for (const ht_rank_row *row = rows; handoff_ns > 0 && row < rows + count; row++) {
            const size_t own = has_time(row) ? pooled_at(row->cell, handoff_ns).launches : 0;
            sides += own > 0;
            launches = own ? ht_min(launches, own) : launches;
        }
        if (sides > best_sides || (sides > 0 && sides == best_sides && launches > best_launches)) {
            best_ns = handoff_ns;
            best_sides = sides;
            best_launches = launches;
        }
    }
    return best_ns;
}

/* A side whose cores were elsewhere is never first. */
static int fastest_first(const void *left, const void *right)
{
    const ht_rank_row *a = left, *b = right;
    if (a->verdict != b->verdict)
        return (int)a->verdict - (int)b->verdict;
    if (a->cores_moved != b->cores_moved)
        return a->cores_moved - b->cores_moved;
    const double one = a->pooled.time.median, other = b->pooled.time.median;
    return one != other ? (one > other) - (one < other) : (a->entry > b->entry) - (a->entry < b->entry);
}

static void order_size(ht_ranked_size *size, size_t count, bool across_distances)
{
    const double handoff_ns = across_distances ? NAN : shared_distance(size->rows, count);
    for (ht_rank_row *row = size->rows; row < size->rows + count; row++) {
        if (!has_time(row))
            continue;
        size->ranked++;
        row->pooled = pooled_at(row->cell, handoff_ns);
        row->cores_moved = row->pooled.launches == 0;
        if (row->cores_moved)
            row->pooled = ht_cell_pooled(row->cell);
    }
    qsort(size->rows, count, sizeof *size->rows, fastest_first);
}

/* A barrier has a size of 0 in a result file, and none in a log. */
static int64_t bytes_of(const ht_cell *cell)
{
    return cell->first->bytes > 0 ? cell->first->bytes : 0;
}

/* The smallest size from each entry's `next` cell on, or -1. */
static int64_t next_size(const ht_ranked_job *job, const size_t *next)
{
    int64_t bytes = -1;
    for (size_t i = 0; i < job->count; i++) {
        const ht_series *series = job->entries[i].series;
        if (next[i] < series->count && (bytes < 0 || bytes_of(&series->cells[next[i]]) < bytes))
            bytes = bytes_of(&series->cells[next[i]]);
    }
    return bytes;
}

void ht_rank_order(ht_ranked_job *job, bool across_distances)
{
    size_t next[HT_MAX_SIDES] = {0};
    for (int64_t bytes = 0; (bytes = next_size(job, next)) >= 0;) {
        ht_ranked_size size = {bytes, .rows = ht_new(job->count, sizeof *size.rows)};
        for (size_t i = 0; i < job->count; i++) {
            const ht_rank_entry *entry = &job->entries[i];
            const bool has_size = next[i] < entry->series->count && bytes_of(&entry->series->cells[next[i]]) == bytes;
            const ht_cell *cell = has_size ? &entry->series->cells[next[i]++] : NULL;
            size.rows[i] = (ht_rank_row){entry,
                                         cell,
                                         .ratio = NAN,
                                         .low = NAN,
                                         .high = NAN,
                                         .verdict = entry->side->has_wrong_data ? HT_RANK_WRONG_DATA
                                                    : cell && cell->launches    ? HT_RANK_INDICATIVE
                                                                                : HT_RANK_MISSING};
        }
        order_size(&size, job->count, across_distances);
        job->sizes = ht_grow(job->sizes, job->size_count, sizeof *job->sizes);
        job->sizes[job->size_count++] = size;
    }
}
