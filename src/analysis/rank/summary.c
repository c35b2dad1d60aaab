/* The answer of a ranking, as one line, and that of each size. */
#include <stdlib.h>

#include "analysis/rank/steps.h"
#include "common/base/arith.h"

enum { MAX_NAMED = 4 };

static void print_list(FILE *out, const char *before, ht_words *items)
{
    for (size_t i = 0; i < ht_min(items->count, MAX_NAMED); i++)
        fprintf(out, "%s%s", i ? "; " : before, items->items[i]);
    if (items->count > MAX_NAMED)
        fprintf(out, "; and %zu more", items->count - MAX_NAMED);
    ht_words_free(items);
}

char *ht_rank_leaders(const ht_ranked_size *size)
{
    const ht_rank_row *first = size->rows;
    if (size->ranked == 0)
        return ht_format("no side has a time");
    if (first->verdict == HT_RANK_FASTEST || first->verdict == HT_RANK_ALONE)
        return ht_format(first->verdict == HT_RANK_FASTEST ? "%s is fastest" : "only %s has a time",
                         first->entry->side->name);
    if (first->verdict == HT_RANK_INDICATIVE)
        return ht_format("%s comes first, which is only indicative", first->entry->side->name);

    /* In the sides' order, since theirs by time is chance. */
    const char *names[HT_MAX_SIDES] = {NULL};
    const ht_rank_entry *earliest = first->entry;
    for (const ht_rank_row *row = first; row < first + size->ranked; row++)
        earliest = row->entry < earliest ? row->entry : earliest;
    for (const ht_rank_row *row = first; row < first + size->ranked; row++)
        names[row->entry - earliest] = row->verdict == HT_RANK_SLOWER ? NULL : row->entry->side->name;
    ht_words leaders = {0};
    for (size_t i = 0; i < HT_MAX_SIDES; i++)
        if (names[i])
            ht_words_add(&leaders, "%s", names[i]);
    ht_text text;
    print_list(ht_text_open(&text), first->verdict == HT_RANK_TIED ? "tied: " : "undecided between ", &leaders);
    return ht_text_close(&text);
}

static int most_wins_first(const void *left, const void *right)
{
    const ht_rank_side *a = *(const ht_rank_side *const *)left, *b = *(const ht_rank_side *const *)right;
    return a->wins != b->wins ? (a->wins < b->wins) - (a->wins > b->wins) : (a > b) - (a < b);
}

static void print_wins(FILE *out, const ht_ranking *self, size_t sizes)
{
    const ht_rank_side *order[HT_MAX_SIDES];
    for (size_t i = 0; i < self->side_count; i++)
        order[i] = &self->sides[i];
    qsort(order, self->side_count, sizeof(const ht_rank_side *), most_wins_first);
    ht_words wins = {0};
    for (size_t i = 0; i < self->side_count && order[i]->wins; i++) {
        if (i == 0)
            ht_words_add(&wins, "%s is fastest at %zu of %zu size%s", order[i]->name, order[i]->wins, sizes,
                         ht_plural(sizes, "s"));
        else
            ht_words_add(&wins, "%s at %zu", order[i]->name, order[i]->wins);
    }
    if (wins.count == 0)
        fprintf(out, "no side is shown to be fastest, at %zu size%s", sizes, ht_plural(sizes, "s"));
    print_list(out, "", &wins);
}

/* Sizes that the cores leave undecided, as more launches would too. */
typedef struct {
    size_t moved, differ_elsewhere;
} by_cores;

static by_cores count_by_cores(const ht_ranking *self)
{
    by_cores sizes = {0};
    for (const ht_ranked_job *job = self->jobs; job < self->jobs + self->job_count; job++) {
        for (const ht_ranked_size *size = job->sizes; size < job->sizes + job->size_count; size++) {
            bool moved = false, differs = false;
            for (const ht_rank_row *row = size->rows; row < size->rows + size->ranked; row++) {
                moved |= row->cores_moved;
                differs |= row->differs_elsewhere && row->verdict == HT_RANK_INCONCLUSIVE;
            }
            sizes.moved += moved;
            sizes.differ_elsewhere += differs && size->rows->verdict == HT_RANK_INCONCLUSIVE;
        }
    }
    return sizes;
}

static void print_undecided(FILE *out, const ht_ranking *self)
{
    const size_t *sizes = self->verdicts;
    if (sizes[HT_RANK_TIED])
        fprintf(out, ". At %zu the leaders are tied, within %g%%", sizes[HT_RANK_TIED], 100 * self->criteria.rule_out);
    if (sizes[HT_RANK_ALONE])
        fprintf(out, ". At %zu only one side has a time", sizes[HT_RANK_ALONE]);
    const by_cores cores = count_by_cores(self);
    if (cores.differ_elsewhere)
        fprintf(out, ". At %zu the lead depends on the distance between the cores: bind the ranks at one",
                cores.differ_elsewhere);
    if (sizes[HT_RANK_INCONCLUSIVE] > cores.differ_elsewhere)
        fprintf(out, ". At %zu the launches cannot tell: add more, or raise --rule-out",
                sizes[HT_RANK_INCONCLUSIVE] - cores.differ_elsewhere);
    if (sizes[HT_RANK_INDICATIVE])
        fprintf(out, ". At %zu the order is only indicative", sizes[HT_RANK_INDICATIVE]);
    if (self->launches_needed)
        fprintf(out, ": a verdict needs at least %zu launches a side", self->launches_needed);
    else if (sizes[HT_RANK_INDICATIVE] > cores.moved)
        fputs(": add launches", out);
    if (cores.moved)
        fprintf(out, ". The cores had moved: %sgive --across-distances if the move is what you rank",
                self->criteria.rounds ? "" : "take turns with --run, or ");
}

static void print_left_out(FILE *out, const ht_ranking *self)
{
    ht_words lacking = {0}, unranked = {0};
    for (const ht_rank_side *side = self->sides; side < self->sides + self->side_count; side++)
        if (side->missing)
            ht_words_add(&lacking, "%s lacks %zu size%s%s", side->name, side->missing, ht_plural(side->missing, "s"),
                         side->ended_early ? ", and ended early" : "");
    print_list(out, ". Left out: ", &lacking);
    for (const ht_rank_source *source = self->sources; source < self->sources + self->source_count; source++)
        if (source->is_given && !source->is_ranked)
            ht_words_add(&unranked, "%s", ht_rank_source_name(source));
    if (unranked.count == 0 && self->unranked.count)
        ht_words_add(&unranked, "%zu measurement%s", self->unranked.count, ht_plural(self->unranked.count, "s"));
    print_list(out, ". Not ranked: ", &unranked);
}

char *ht_rank_summarise(const ht_ranking *ranking)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    fputs(ranking->status == HT_CORRUPT ? "DATA ARRIVED WRONG" : ranking->status ? "No verdict" : "Ranked", out);
    ht_words wrong = {0};
    for (size_t i = 0; i < ranking->side_count; i++)
        if (ranking->sides[i].has_wrong_data)
            ht_words_add(&wrong, "%s", ranking->sides[i].name);
    const char *then = wrong.count ? ". Of the others, " : ": ";
    print_list(out, " in ", &wrong);
    fputs(then, out);

    size_t sizes = 0;
    for (size_t i = 0; i < ranking->job_count; i++)
        sizes += ranking->jobs[i].size_count;
    print_wins(out, ranking, sizes);
    print_undecided(out, ranking);
    print_left_out(out, ranking);
    if (ht_words_have(&ranking->differences, "hosts"))
        fputs(". The launches ran on different hosts", out);
    fputc('.', out);
    return ht_text_close(&text);
}
