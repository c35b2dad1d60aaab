/*
 * Puts the races' winners to the proof: launches with and without their rules take turns, and `compare` judges them.
 * A rule stands between two sizes only where both have a proved gain.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/rounds.h"
#include "analysis/tune/tuner.h"

enum { MIN_ROUNDS = 6 };
#define EARLY_LOOK_SHARE 0.8

typedef struct {
    ht_tuner *tuner;
    bool *is_open;   /* by collective: it is launched in the next round */
    bool is_spoiled; /* a launch with the rules has failed, so the proof must start again without those */
} proof;

static void add_claim(ht_tuned *tuned, uint64_t bytes, const ht_contender *algorithm, const char *ran)
{
    tuned->claims = ht_grow(tuned->claims, tuned->claim_count, sizeof *tuned->claims);
    tuned->claims[tuned->claim_count++] = (ht_claim){bytes, algorithm, .ran = ran};
}

/* Where the next size has another winner, or none, a rule must also show its gain just below that size. */
static void make_claims(ht_tuned *tuned)
{
    const ht_race *race = &tuned->race;
    bool has_winner = false;
    for (size_t size = 0; size < race->size_count; size++)
        has_winner |= ht_race_winner(race, size) != NULL;
    for (size_t size = 0; has_winner && size < race->size_count; size++) {
        const ht_contender *winner = ht_race_winner(race, size);
        add_claim(tuned, race->sizes[size], winner, winner ? winner->lanes[size].ran : NULL);
        if (winner && size + 1 < race->size_count && ht_race_winner(race, size + 1) != winner &&
            race->sizes[size + 1] - tuned->step_bytes > race->sizes[size])
            add_claim(tuned, race->sizes[size + 1] - tuned->step_bytes, winner, NULL);
    }
}

static bool is_on_trial(const ht_tuned *tuned)
{
    return tuned->claim_count > 0 && !tuned->given_up;
}

static void add_rule(ht_rules *rules, ht_rule rule)
{
    rules->items = ht_grow(rules->items, rules->count, sizeof *rules->items);
    rules->items[rules->count++] = rule;
}

/* A variable that forces an algorithm must go, or it would outrank the rules. That algorithm then fills their gaps. */
static const ht_contender *forced_algorithm(const ht_tuner *tuner, const ht_race *race)
{
    for (size_t i = 1; i < race->count; i++) {
        const ht_contender *contender = &race->contenders[i];
        if (contender->number > 0 && contender->number == tuner->selection->forced[race->collective] &&
            contender->barred_by < 0 && contender->lanes[race->size_count - 1].count > 0)
            return contender;
    }
    return NULL;
}

static void add_rules(ht_tuner *tuner, const ht_tuned *tuned, bool only_proved)
{
    ht_rules *rules = &tuner->rules;
    const ht_collective collective = tuned->race.collective;
    const ht_contender *forced = forced_algorithm(tuner, &tuned->race), *open = NULL;
    uint64_t next = 0;
    for (const ht_claim *claim = tuned->claims; claim < tuned->claims + tuned->claim_count; claim++) {
        const ht_contender *algorithm = !only_proved || claim->state == HT_CLAIM_PROVED ? claim->algorithm : NULL;
        if (algorithm && algorithm != open) {
            if (forced && claim->bytes > next)
                add_rule(rules, (ht_rule){collective, next, claim->bytes - 1, forced});
            add_rule(rules, (ht_rule){collective, claim->bytes, .algorithm = algorithm});
        }
        if (algorithm)
            next = (rules->items[rules->count - 1].max_bytes = claim->bytes) + 1;
        open = algorithm;
    }
    if (forced && next > 0 && collective != HT_COLLECTIVE_BARRIER)
        add_rule(rules, (ht_rule){collective, next, UINT64_MAX, forced});
}

static ht_status install(ht_tuner *tuner, bool only_proved, ht_error *error)
{
    free(tuner->rules.items);
    tuner->rules.items = NULL;
    tuner->rules.count = 0;
    for (size_t i = 0; i < tuner->count; i++)
        if (is_on_trial(&tuner->tuned[i]))
            add_rules(tuner, &tuner->tuned[i], only_proved);
    return tuner->rules.count > 0 ? tuner->install(tuner->context, &tuner->rules, !only_proved, error) : HT_OK;
}

static void give_up(ht_tuned *tuned, ht_status status, const ht_error *cause)
{
    tuned->given_up = ht_format("with its rules, a launch %s: %.*s", ht_failure_words(status),
                                (int)strcspn(cause->message, "\n"), cause->message);
}

/* A check has doubles for its elements, and the sizes halfway between too. */
static ht_status launch(ht_tuner *tuner, const ht_tuned *tuned, ht_trial trial, ht_results *results, ht_error *error)
{
    ht_text sizes;
    FILE *out = ht_text_open(&sizes);
    for (size_t i = 0; i < tuned->claim_count; i++) {
        const uint64_t bytes = tuned->claims[i].bytes, below = tuned->claims[i - (i > 0)].bytes;
        if (trial.kind == HT_TRIAL_CHECK)
            fprintf(out, "%s%" PRIu64 ",%" PRIu64, i ? "," : "", ht_round_up((bytes + below) / 2, sizeof(double)),
                    ht_round_up(bytes, sizeof(double)));
        else
            fprintf(out, "%s%" PRIu64, i ? "," : "", bytes);
    }
    trial.collective = tuned->race.collective;
    trial.sizes = ht_text_close(&sizes);
    trial.algorithms = HT_OWN_CHOICE;
    const ht_status status = tuner->launch(tuner->context, &trial, results, error);
    free(sizes.data);
    return status;
}

static ht_status play(void *context, size_t round, int first, const char **stop, ht_error *error)
{
    (void)stop;
    proof *self = context;
    ht_tuner *tuner = self->tuner;
    for (size_t i = 0; i < tuner->count; i++) {
        for (int side = first, turn = 0; self->is_open[i] && turn < HT_SIDES; side = !side, turn++) {
            const ht_trial trial = {(ht_trial_kind)side, .round = round};
            const ht_status status = launch(tuner, &tuner->tuned[i], trial, &tuner->sides[side], error);
            self->is_spoiled = status && status != HT_USAGE && side == HT_NEW;
            if (self->is_spoiled)
                give_up(&tuner->tuned[i], status, error);
            if (status)
                return status;
        }
    }
    return HT_OK;
}

static const ht_compared_point *point_of(const ht_comparison *comparison, ht_collective collective, uint64_t bytes)
{
    for (const ht_compared_series *series = comparison->series; series < comparison->series + comparison->count;
         series++)
        for (size_t i = 0; i < series->count; i++)
            if (ht_text_is(series->sides[HT_NEW]->test->test, HT_COLLECTIVES[collective].name) &&
                series->points[i].cells[HT_NEW]->first->bytes == (int64_t)bytes)
                return &series->points[i];
    return NULL;
}

static void judge(ht_claim *claim, const ht_compared_point *point, double threshold)
{
    const char *ran = point ? point->cells[HT_NEW]->first->record->ran : NULL;
    claim->point = point;
    if (point && point->verdict == HT_SLOWER)
        claim->state = HT_CLAIM_SLOWER;
    else if (claim->ran && ran && strcmp(claim->ran, ran) != 0)
        claim->state = HT_CLAIM_NOT_OBEYED;
    else if (claim->algorithm && point && point->verdict == HT_FASTER)
        claim->state = HT_CLAIM_PROVED;
    else
        claim->state =
            claim->algorithm && (!point || point->ratio * (1 + threshold) <= 1) ? HT_CLAIM_OPEN : HT_CLAIM_NO_GAIN;
}

/* An interval narrows with the root of the launches, and somewhat more, as early looks get little of the error rate. */
static bool is_in_reach(const ht_claim *claim, size_t rounds, size_t max_rounds)
{
    const ht_compared_point *point = claim->point;
    const double narrowing = EARLY_LOOK_SHARE * sqrt((double)rounds / (double)max_rounds);
    return claim->state == HT_CLAIM_OPEN &&
           !(point && -log(point->ratio) < narrowing * log(point->high / point->ratio));
}

/* Launches go on for the collectives that have a gain in sight which is not yet beyond the noise. */
static bool is_decided(void *context, const ht_comparison *comparison)
{
    proof *self = context;
    bool has_open = false;
    for (size_t i = 0; i < self->tuner->count; i++) {
        ht_tuned *tuned = &self->tuner->tuned[i];
        self->is_open[i] = false;
        for (ht_claim *claim = tuned->claims; is_on_trial(tuned) && claim < tuned->claims + tuned->claim_count;
             claim++) {
            judge(claim, point_of(comparison, tuned->race.collective, claim->bytes), self->tuner->threshold);
            self->is_open[i] |= comparison->criteria.rounds < MIN_ROUNDS ||
                                is_in_reach(claim, comparison->criteria.rounds, self->tuner->max_launches);
        }
        has_open |= self->is_open[i];
    }
    return !has_open;
}

static ht_status run_proof(proof *self, ht_error *error)
{
    ht_tuner *tuner = self->tuner;
    ht_comparison_free(&tuner->proof);
    for (int side = 0; side < HT_SIDES; side++) {
        ht_results_free(&tuner->sides[side]);
        tuner->sides[side] = (ht_results){.name = side == HT_OLD ? "without" : "with"};
    }
    for (size_t i = 0; i < tuner->count; i++) {
        self->is_open[i] = is_on_trial(&tuner->tuned[i]);
        for (size_t j = 0; j < tuner->tuned[i].claim_count; j++)
            tuner->tuned[i].claims[j].point = NULL;
    }
    self->is_spoiled = false;
    ht_status status = install(tuner, false, error);
    if (status || tuner->rules.count == 0)
        return status;
    const ht_criteria criteria = {tuner->threshold, .false_alarm_rate = HT_FALSE_ALARM_RATE};
    const ht_rounds rounds = {
        &criteria, ht_max(tuner->max_launches, MIN_ROUNDS), 1, play, self, tuner->sides, .is_decided = is_decided};
    if (!(status = ht_compare_rounds(&rounds, &tuner->proof, error)))
        is_decided(self, &tuner->proof);
    return status;
}

/* A size that is slower although it has no rule cannot be mended by leaving one out. */
static void give_up_if_slower(ht_tuned *tuned)
{
    for (size_t i = 0; is_on_trial(tuned) && i < tuned->claim_count; i++)
        if (!tuned->claims[i].algorithm && tuned->claims[i].state == HT_CLAIM_SLOWER)
            tuned->given_up = ht_format("%s has no rule, and yet was slower with the file",
                                        ht_label_bytes(tuned->claims[i].bytes).text);
}

static ht_status check(ht_tuner *tuner, ht_error *error)
{
    ht_status status = install(tuner, true, error);
    for (size_t i = 0; !status && i < tuner->count; i++) {
        ht_tuned *tuned = &tuner->tuned[i];
        if (!ht_rules_have(&tuner->rules, tuned->race.collective) || tuned->race.collective == HT_COLLECTIVE_BARRIER)
            continue;
        ht_results unused = {0};
        status = launch(tuner, tuned, (ht_trial){HT_TRIAL_CHECK, .round = 1}, &unused, error);
        ht_results_free(&unused);
        if (status && status != HT_USAGE) {
            give_up(tuned, status, error);
            status = install(tuner, true, error);
        }
    }
    return status;
}

ht_status ht_tuner_prove(ht_tuner *tuner, ht_error *error)
{
    proof self = {tuner, .is_open = ht_new(tuner->count, sizeof *self.is_open)};
    for (size_t i = 0; i < tuner->count; i++)
        make_claims(&tuner->tuned[i]);
    ht_status status = HT_OK;
    do
        status = run_proof(&self, error);
    while (self.is_spoiled);
    free(self.is_open);
    for (size_t i = 0; i < tuner->count; i++)
        give_up_if_slower(&tuner->tuned[i]);
    return status ? status : check(tuner, error);
}
