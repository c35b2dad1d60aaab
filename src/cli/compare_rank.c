#include "cli/compare_rank.h"

#include <stdlib.h>

#include "analysis/compare/rounds.h"
#include "analysis/compare/steps.h"
#include "common/base/random.h"
#include "common/output/sink.h"

typedef struct {
    size_t count;
    ht_results results[HT_MAX_SIDES];
    ht_rank_input inputs[HT_MAX_SIDES];
    ht_criteria criteria;
    ht_ranking ranking;
} rivals;

static ht_status rank_files(rivals *self, char *const *paths, ht_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        self->inputs[i] = (ht_rank_input){&self->results[i], paths[i]};
        const ht_status status = ht_results_load(&self->results[i], paths[i], error);
        if (status)
            return status;
        if (self->criteria.rounds && self->results[i].count != self->results->count)
            return ht_fail(error, HT_USAGE,
                           "--paired needs as many launches on each side, but side 1 has %zu and side %zu has %zu",
                           self->results->count, i + 1, self->results[i].count);
    }
    return ht_rank(self->inputs, self->count, self->criteria, &self->ranking, error);
}

static ht_status take_launch(ht_turns *turns, size_t side, const ht_attempt *attempt, const char **stop,
                             ht_error *error)
{
    const ht_results *results = &turns->results[side];
    const size_t first = results->count;
    const ht_status status = ht_turns_load(turns, side, attempt->path, error);
    if (status || !attempt->status)
        return status;
    *stop = "data arrived wrong";
    for (size_t i = first; i < results->count; i++)
        if (ht_launch_has_wrong_data(&results->launches[i]))
            return HT_OK;
    *error = attempt->error; /* its records do not say where */
    return attempt->status;
}

/* Wrong data is an answer about its side. Any other failure ends the round, of which nothing then counts. */
static ht_status play(ht_turns *turns, size_t round, uint64_t *random, const char **stop, ht_error *error)
{
    size_t order[HT_MAX_SIDES] = {0};
    for (size_t i = 0; i < turns->count; i++)
        order[i] = i;
    ht_shuffle(order, turns->count, random);
    ht_attempt *attempts = ht_new(turns->count, sizeof *attempts);
    ht_status status = HT_OK;
    for (size_t turn = 0; !status && turn < turns->count; turn++) {
        ht_attempt *attempt = &attempts[order[turn]];
        ht_turns_launch(turns, round, order[turn], NULL, attempt);
        if (attempt->status && attempt->status != HT_CORRUPT) {
            status = attempt->status;
            *error = attempt->error;
        }
    }
    ht_progress_clear(&turns->progress);
    for (size_t side = 0; !status && side < turns->count; side++)
        status = take_launch(turns, side, &attempts[side], stop, error);
    ht_turns_end_round(turns, attempts, !status);
    free(attempts);

    if (!*stop && ht_turns_are_out_of_time(turns, round))
        *stop = "the budget of time was spent";
    if (!*stop && round == turns->budget.launches)
        *stop = "the budget of launches was spent";
    if (!turns->shell.stopped_by || (status && round == 1))
        return status;
    *stop = "a signal came";
    return HT_OK;
}

/* NULL to go on. */
static const char *why_stop(const ht_ranking *ranking, const ht_turns *turns, size_t round)
{
    if (ranking->status == HT_CORRUPT || !ranking->is_open)
        return "more would not have changed the answer";
    return ranking->status == HT_OK && ht_turns_have_waited(turns, round)
               ? "every size had a leader or a tie; --time searches on for smaller leads"
               : NULL;
}

static ht_status take_turns(rivals *self, ht_turns *turns, ht_error *error)
{
    ht_looks looks = {self->criteria.false_alarm_rate, .max_rounds = turns->budget.launches};
    uint64_t random = turns->budget.seed;
    const char *stop = NULL;
    for (size_t round = 1; !stop; round++) {
        ht_status status = play(turns, round, &random, &stop, error);
        ht_criteria criteria = self->criteria;
        criteria.rounds = round;
        if (!status && !ht_is_look(&looks, round, stop != NULL, &criteria.false_alarm_rate))
            continue;
        ht_ranking_free(&self->ranking);
        if (status || (status = ht_rank(self->inputs, self->count, criteria, &self->ranking, error)))
            return status;
        stop = stop ? stop : why_stop(&self->ranking, turns, round);
    }
    ht_words_add(&self->ranking.notes, "The launches were interleaved, and stopped when %s.", stop);
    return HT_OK;
}

/* The inputs point to `names`, which the caller frees. */
static ht_status rank_commands(rivals *self, char *const *commands, const ht_run_budget *budget, ht_words *names,
                               ht_error *error)
{
    ht_words folders = {0};
    for (size_t i = 0; i < self->count; i++) {
        ht_words_add(names, "command %zu", i + 1);
        ht_words_add(&folders, "%zu", i + 1);
        self->inputs[i] = (ht_rank_input){&self->results[i], names->items[i]};
    }
    ht_turns turns = {
        commands,      self->count,      (const char *const *)names->items, (const char *const *)folders.items,
        self->results, .budget = *budget};
    ht_status status = ht_turns_open(&turns, error);
    status = ht_turns_close(&turns, status ? status : take_turns(self, &turns, error), error);
    ht_words_free(&folders);
    return status;
}

ht_status ht_compare_rank(const ht_words *sides, const ht_run_budget *budget, ht_criteria criteria,
                          ht_ranking_printer *print, ht_error *error)
{
    if (sides->count > HT_MAX_SIDES)
        return ht_rank_refuse_count(error);
    rivals self = {sides->count, .criteria = criteria};
    ht_words names = {0};
    ht_status status =
        budget ? rank_commands(&self, sides->items, budget, &names, error) : rank_files(&self, sides->items, error);
    if (self.ranking.summary) {
        print(stdout, &self.ranking);
        const ht_status written = ht_flush_stdout(error);
        status = status ? status : written;
    }
    if (!status) {
        status = self.ranking.status;
        error->message[0] = '\0';
    }
    ht_ranking_free(&self.ranking);
    for (size_t i = 0; i < self.count; i++) {
        if (budget)
            free((char *)self.results[i].name);
        ht_results_free(&self.results[i]);
    }
    ht_words_free(&names);
    return status;
}
