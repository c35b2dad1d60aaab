/* The sentences under a job's table. */
#include <stdlib.h>

#include "analysis/rank/steps.h"

const char *ht_rank_reason(const ht_rank_row *row)
{
    if (row->verdict == HT_RANK_WRONG_DATA)
        return "its data arrived wrong";
    return !row->cell ? "not measured" : row->cell->first->reason ? row->cell->first->reason : "no reason is given";
}

static const ht_rank_row *row_of(const ht_ranked_size *size, const ht_rank_entry *entry)
{
    const ht_rank_row *row = size->rows;
    while (row->entry != entry)
        row++;
    return row;
}

static void note_entry(ht_ranked_job *job, const ht_rank_entry *entry)
{
    const ht_ranked_size *first_missing = NULL;
    size_t missing = 0, moved = 0, elsewhere = 0, unchecked = 0;
    for (const ht_ranked_size *size = job->sizes; size < job->sizes + job->size_count; size++) {
        const ht_rank_row *row = row_of(size, entry);
        if (row->verdict == HT_RANK_MISSING && missing++ == 0)
            first_missing = size;
        moved += row->cores_moved;
        elsewhere += row->differs_elsewhere;
        unchecked += row->pooled.launches > 0 && !ht_text_is(row->cell->first->verified, "passed");
        entry->side->wins += row->verdict == HT_RANK_FASTEST;
    }
    const char *name = entry->side->name;
    entry->side->missing += missing;
    if (entry->side->has_wrong_data)
        ht_words_add(&job->notes, "DATA ARRIVED WRONG in %s, which is ranked at no size.", name);
    if (first_missing)
        ht_words_add(&job->notes, "%s has no time at %zu size%s; at %s: %s.", name, missing, ht_plural(missing, "s"),
                     ht_label_bytes((uint64_t)first_missing->bytes).text, ht_rank_reason(row_of(first_missing, entry)));
    if (moved)
        ht_words_add(&job->notes,
                     "At %zu size%s, %s is not known to have found the cores as far apart as the first side did.",
                     moved, ht_plural(moved, "s"), name);
    if (elsewhere)
        ht_words_add(&job->notes,
                     "At %zu size%s, %s has another ratio at another distance between the cores, and its interval "
                     "allows for it.",
                     elsewhere, ht_plural(elsewhere, "s"), name);
    if (entry->series->test->run->imported_from)
        ht_words_add(&job->notes, "%s is a log, and may differ in what it does not state%s.", name,
                     entry->series->test->run->ranks < 0 ? ", such as its ranks" : "");
    if (unchecked)
        ht_words_add(&job->notes, "%s did not check whether its data arrived intact.", name);
}

static void note_absent(ht_ranking *self, ht_ranked_job *job, const ht_rank_source *source)
{
    for (size_t i = 0; i < job->count; i++)
        if (job->entries[i].source == source)
            return;
    ht_words_add(&job->notes, "%s did not do this job.", ht_rank_source_name(source));
    for (size_t i = 0; i < self->side_count; i++)
        self->sides[i].missing += self->sides[i].source == source ? job->size_count : 0;
}

static void note_sizes(ht_ranked_job *job)
{
    size_t narrowed = 0, windows = 0;
    for (const ht_ranked_size *size = job->sizes; size < job->sizes + job->size_count; size++) {
        bool is_narrowed = false, windows_differ = false;
        for (const ht_rank_row *row = size->rows; row < size->rows + size->ranked; row++) {
            const int64_t own = row->cell->first->window, first = size->rows->cell->first->window;
            is_narrowed |= row->pooled.launches < row->cell->launches;
            windows_differ |= own > 0 && first > 0 && own != first;
        }
        narrowed += is_narrowed;
        windows += windows_differ;
    }
    if (narrowed)
        ht_words_add(&job->notes, "At %zu size%s, launches that found the cores at another distance were left out.",
                     narrowed, ht_plural(narrowed, "s"));
    if (windows)
        ht_words_add(&job->notes, "At %zu size%s the sides had different windows.", windows, ht_plural(windows, "s"));
    if (ht_text_is(job->entries->series->test->test, "overlap"))
        ht_words_add(&job->notes,
                     "The order is by the whole time, with each side's own computation, and not by the overlap.");
}

void ht_rank_note_job(ht_ranking *ranking, ht_ranked_job *job)
{
    for (size_t i = 0; i < job->count; i++)
        note_entry(job, &job->entries[i]);
    for (size_t i = 0; i < ranking->source_count; i++)
        if (ranking->sources[i].is_given && ranking->sources[i].is_ranked)
            note_absent(ranking, job, &ranking->sources[i]);
    note_sizes(job);
}
