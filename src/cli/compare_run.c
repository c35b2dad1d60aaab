#include "cli/compare_run.h"

#include <stdlib.h>

#include "analysis/compare/rounds.h"
#include "cli/compare_steering.h"

typedef struct {
    ht_turns turns;
    ht_criteria criteria;
    ht_error failure; /* of NEW's command */
    ht_steering steering;
} trial;

/* Loads a round's launches. A failure of NEW's alone is an answer, and not an error. */
static ht_status take_round(trial *self, const ht_attempt *attempts, ht_error *error)
{
    const ht_attempt *before = &attempts[HT_OLD], *after = &attempts[HT_NEW];
    /* Where OLD needs most of the time too, running out of it says nothing about NEW. */
    const bool short_of_time =
        after->took_ns > self->turns.budget.time_ns && before->took_ns > self->turns.budget.time_ns / 2;
    if (before->status || (after->status && (!after->broke || short_of_time))) {
        const ht_attempt *failed = before->status ? before : after;
        *error = failed->error;
        return failed->status;
    }
    const ht_status status = ht_turns_load(&self->turns, HT_OLD, before->path, error);
    if (status || !after->status)
        return status ? status : ht_turns_load(&self->turns, HT_NEW, after->path, error);

    ht_error unreadable; /* what a crash has left only adds detail */
    if (after->has_records)
        ht_results_load(&self->turns.results[HT_NEW], after->path, &unreadable);
    ht_error_set(&self->failure, "%.900s, while OLD's worked", after->error.message);
    self->criteria.failure = self->failure.message;
    return HT_OK;
}

static ht_status play(void *context, size_t round, int first, const char **stop, ht_error *error)
{
    trial *self = context;
    ht_attempt attempts[HT_SIDES] = {0};
    for (int side = first, turn = 0; turn < HT_SIDES; side = !side, turn++) {
        ht_turns_launch(&self->turns, round, (size_t)side, self->steering.open_sizes, &attempts[side]);
        if (attempts[side].status && !(side == HT_NEW && attempts[side].broke))
            break;
    }
    ht_progress_clear(&self->turns.progress);
    const ht_status status = take_round(self, attempts, error);
    ht_turns_end_round(&self->turns, attempts, !status);

    if (!status)
        ht_steering_check(&self->steering, self->turns.results);
    if (ht_turns_are_out_of_time(&self->turns, round))
        *stop = "the budget of time was spent";
    if (self->criteria.failure)
        *stop = "NEW's command failed";
    if (!self->turns.shell.stopped_by || (status && round == 1))
        return status;
    *stop = "a signal came";
    return HT_OK;
}

static const char *review(void *context, size_t round, const ht_comparison *comparison)
{
    trial *self = context;
    ht_steering_choose(&self->steering, comparison);
    return ht_turns_have_waited(&self->turns, round)
               ? "a slowdown had been ruled out; --time searches on for a smaller one"
               : NULL;
}

ht_status ht_compare_commands(char *const *commands, const ht_run_budget *given, ht_criteria criteria,
                              ht_results *results, ht_comparison *comparison, ht_error *error)
{
    static const char *const NAMES[] = {"OLD's command", "NEW's command"}, *const FOLDERS[] = {"old", "new"};
    trial self = {{commands, HT_SIDES, NAMES, FOLDERS, results, .budget = *given}, .criteria = criteria};
    ht_status status = ht_turns_open(&self.turns, error);
    if (!status) {
        const ht_rounds rounds = {&self.criteria,  self.turns.budget.launches, given->seed, play, &self, results,
                                  .review = review};
        status = ht_compare_rounds(&rounds, comparison, error);
    }
    if (status)
        ht_comparison_free(comparison);
    free(self.steering.open_sizes);
    return ht_turns_close(&self.turns, status, error);
}
