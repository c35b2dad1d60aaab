/* Finds what differs between the sides, and names each by as little of that as tells it from the others. */
#include <stdlib.h>
#include <string.h>

#include "analysis/rank/steps.h"
#include "common/base/arith.h"
#include "common/base/names.h"

enum { MAX_SHOWN_BYTES = 160 };

/* What follows from a set-up, or is too long for a name. */
static const char *const NO_NAMES[] = {"ranks", "hosts", "binding", "CPUs", "GPUs", "transport", "time is"};
/* What needs no word before its value. */
static const char *const PLAIN_NAMES[] = {"library", "conduit", "program"};

/* Facts are an object that has, for each name, the set of its values. A name with no value keeps its place. */
static void add_fact(json_t *facts, const char *name, const char *value)
{
    if (!json_object_get(facts, name))
        json_object_set_new_nocheck(facts, name, ht_must(json_object()));
    if (value && *value)
        json_object_set_new_nocheck(json_object_get(facts, name), value, json_true());
}

static void add_owned(json_t *facts, const char *name, char *value)
{
    add_fact(facts, name, value);
    free(value);
}

static char *hosts_of(const ht_run_record *run)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t i = 0; i < run->hosts.count; i++)
        fprintf(out, "%s%s", i ? "," : "", ((const char *const *)run->hosts.items)[i]);
    return ht_text_close(&text);
}

/* `other` is of a launch that is pooled with this one, and may lack some. */
static void add_variables(json_t *facts, const ht_list *tuning, const ht_list *other)
{
    const ht_variable *variables = tuning->items;
    for (size_t i = 0; i < tuning->count; i++) {
        add_fact(facts, variables[i].name, ht_text_is(variables[i].value, "") ? "\"\"" : variables[i].value);
        add_fact(facts, variables[i].name, ht_variable_in(other, variables[i].name) ? NULL : "not set");
    }
}

/* In the order in which they are tried for a name. */
static void add_facts(json_t *facts, const ht_series *series)
{
    for (size_t row = 1; row < HT_PARAMETER_COUNT; row++)
        add_fact(facts, HT_PARAMETERS[row].name, series->measurement.values[row]);
    for (size_t i = 0; i < series->table_count; i++) {
        const ht_test_record *test = series->tables[i]->test;
        const ht_run_record *run = test->run;
        add_fact(facts, "library", run->library);
        add_fact(facts, "conduit", run->conduit);
        add_owned(facts, "program", ht_program_of(test));
        add_owned(facts, "ranks", run->ranks >= 0 ? ht_format("%lld", (long long)run->ranks) : NULL);
        add_owned(facts, "hosts", hosts_of(run));
        add_fact(facts, "binding", run->binding);
        add_owned(facts, "CPUs", ht_describe_places(run, false));
        add_owned(facts, "GPUs", ht_describe_places(run, true));
        add_fact(facts, "transport", test->transport);
        add_fact(facts, "time is", test->time_means);
        add_variables(facts, &run->tuning, &series->test->run->tuning);
        add_variables(facts, &series->test->run->tuning, &run->tuning);
    }
}

/* What a log does not state is not known to differ. */
static bool differs(const ht_ranked_job *job, json_t *const *facts, const char *name)
{
    json_t *none = ht_must(json_object()), *first = NULL;
    bool found = false;
    for (size_t i = 0; i < job->count; i++) {
        json_t *values = json_object_get(facts[i], name);
        if (json_object_size(values) == 0 && job->entries[i].series->test->run->imported_from)
            continue;
        values = values ? values : none;
        first = first ? first : values;
        found |= json_object_size(values) > 1 || !json_equal(values, first);
    }
    json_decref(none);
    return found;
}

/* Adds every name to `names`, as true where it differs. */
static void find_differences(const ht_ranked_job *job, json_t *names)
{
    json_t **facts = ht_new(job->count, sizeof(json_t *));
    for (size_t i = 0; i < job->count; i++)
        add_facts(facts[i] = ht_must(json_object()), job->entries[i].series);
    for (size_t i = 0; i < job->count; i++) {
        for (void *at = json_object_iter(facts[i]); at; at = json_object_iter_next(facts[i], at)) {
            const char *name = json_object_iter_key(at);
            if (!json_is_true(json_object_get(names, name)))
                json_object_set_new_nocheck(names, name, json_boolean(differs(job, facts, name)));
        }
    }
    for (size_t i = 0; i < job->count; i++)
        json_decref(facts[i]);
    free(facts);
}

static char *join_values(json_t *values)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        fprintf(out, "%s%s", ftell(out) > 0 ? " or " : "", json_object_iter_key(at));
    return ht_text_close(&text);
}

static void describe_side(const ht_ranking *self, ht_rank_side *side)
{
    json_t *facts = ht_must(json_object());
    for (const ht_ranked_job *job = self->jobs; job < self->jobs + self->job_count; job++)
        for (size_t i = 0; i < job->count; i++)
            if (job->entries[i].side == side)
                add_facts(facts, job->entries[i].series);
    side->set_up = ht_must(json_object());
    for (size_t i = 0; i < self->differences.count; i++) {
        char *text = join_values(json_object_get(facts, self->differences.items[i]));
        if (*text)
            json_object_set_new_nocheck(side->set_up, self->differences.items[i], ht_must(json_string_nocheck(text)));
        free(text);
    }
    json_decref(facts);
}

static bool is_among(const char *const *names, size_t count, const char *name)
{
    return ht_names_find(&(ht_names){names, count, sizeof *names}, name) >= 0;
}

/* "rma", "window 16", "UCX_TLS=tcp"; or NULL. The caller frees it. */
static char *name_part(const ht_rank_side *side, const char *name)
{
    const char *value = json_string_value(json_object_get(side->set_up, name));
    const int row = ht_names_find(&(ht_names)HT_NAMES(HT_PARAMETERS), name);
    if (row >= 0 || is_among(PLAIN_NAMES, HT_COUNT(PLAIN_NAMES), name))
        return value ? ht_format("%s%s", row >= 0 && HT_PARAMETERS[row].label ? HT_PARAMETERS[row].label : "", value)
                     : NULL;
    return value ? ht_format("%s=%s", name, value) : ht_format("no %s", name);
}

/* Adds its part to each name that is empty or taken, if that sets it apart from a side with that name. Frees the parts.
 */
static void refine(ht_ranking *self, char **parts)
{
    bool needs[HT_MAX_SIDES] = {false};
    for (size_t i = 0; i < self->side_count; i++) {
        const char *name = self->sides[i].name;
        for (size_t j = 0; parts[i] && j < self->side_count; j++)
            needs[i] |= (!*name || ht_text_is(self->sides[j].name, name)) && !ht_same_text(parts[i], parts[j]);
    }
    for (size_t i = 0; i < self->side_count; i++) {
        char *name = self->sides[i].name;
        if (needs[i]) {
            self->sides[i].name = ht_format("%s%s%s", name, *name ? ", " : "", parts[i]);
            free(name);
        }
        free(parts[i]);
    }
}

void ht_rank_name_sides(ht_ranking *ranking)
{
    json_t *names = ht_must(json_object());
    for (size_t i = 0; i < ranking->job_count; i++)
        find_differences(&ranking->jobs[i], names);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        if (json_is_true(json_object_iter_value(at)))
            ht_words_add(&ranking->differences, "%s", json_object_iter_key(at));
    json_decref(names);

    ht_rank_side *sides = ranking->sides;
    for (size_t i = 0; i < ranking->side_count; i++) {
        describe_side(ranking, &sides[i]);
        sides[i].name = ht_format("%s", sides[i].source->label ? sides[i].source->label : "");
    }
    char *parts[HT_MAX_SIDES] = {NULL};
    for (char *const *name = ranking->differences.items; name && *name; name++) {
        for (size_t i = 0; i < ranking->side_count; i++)
            parts[i] = is_among(NO_NAMES, HT_COUNT(NO_NAMES), *name) ? NULL : name_part(&sides[i], *name);
        refine(ranking, parts);
    }
    for (size_t i = 0; i < ranking->side_count; i++)
        parts[i] = ht_format("%s", sides[i].source->input->name);
    refine(ranking, parts);
    for (size_t i = 0; i < ranking->side_count; i++)
        parts[i] = ht_format("side %zu", i + 1);
    refine(ranking, parts);
}

char *ht_rank_set_up(const ht_rank_side *side)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (void *at = json_object_iter(side->set_up); at; at = json_object_iter_next(side->set_up, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        fprintf(out, "%s%s: %.*s%s", ftell(out) > 0 ? "; " : "", json_object_iter_key(at), MAX_SHOWN_BYTES, value,
                strlen(value) > MAX_SHOWN_BYTES ? "..." : "");
    }
    return ht_text_close(&text);
}
