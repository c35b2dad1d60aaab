/* Finds what differs between the set-ups of the launches that were compared. */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/steps.h"
#include "common/base/arith.h"
#include "common/base/names.h"
#include "common/base/random.h"

enum { MAX_LISTED = 6 };

/* For each name and side, how many launches have each value. */
typedef struct {
    json_t *names; /* name: [{value: count}, {value: count}] */
    size_t launches[HT_SIDES];
} value_counts;

static value_counts new_counts(void)
{
    return (value_counts){.names = ht_must(json_object())};
}

static void count_value(value_counts *self, int side, const char *name, const char *value)
{
    if (!json_object_get(self->names, name))
        json_object_set_new_nocheck(self->names, name, ht_must(json_pack("[{}{}]")));
    json_t *values = json_array_get(json_object_get(self->names, name), (size_t)side);
    if (value)
        json_object_set_new_nocheck(values, value,
                                    json_integer(json_integer_value(json_object_get(values, value)) + 1));
}

static void count_owned(value_counts *self, int side, const char *name, char *value)
{
    count_value(self, side, name, value && *value ? value : NULL);
    free(value);
}

static size_t total_of(json_t *values)
{
    size_t total = 0;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        total += (size_t)json_integer_value(json_object_iter_value(at));
    return total;
}

static void print_item(FILE *out, size_t *printed, const char *value, size_t count, size_t launches)
{
    if ((*printed)++ >= MAX_LISTED)
        return;
    fprintf(out, "%s%s", *printed > 1 ? "; " : "", value);
    if (count < launches)
        fprintf(out, " (%zu of %zu launches)", count, launches);
}

static char *close_list(ht_text *text, size_t printed)
{
    if (printed > MAX_LISTED)
        fprintf(text->stream, "; and %zu more", printed - MAX_LISTED);
    return ht_text_close(text);
}

static char *describe(json_t *values, size_t launches, const char *absent)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    size_t printed = 0;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        print_item(out, &printed, json_object_iter_key(at), (size_t)json_integer_value(json_object_iter_value(at)),
                   launches);
    if (total_of(values) < launches)
        print_item(out, &printed, absent, launches - total_of(values), launches);
    return close_list(&text, printed);
}

static bool is_uniform(const value_counts *self, json_t *sides)
{
    json_t *before = json_array_get(sides, HT_OLD), *after = json_array_get(sides, HT_NEW);
    if (json_object_size(before) != 1 || json_object_size(after) != 1)
        return json_object_size(before) + json_object_size(after) == 0;
    return json_object_get(after, json_object_iter_key(json_object_iter(before))) &&
           total_of(before) >= self->launches[HT_OLD] && total_of(after) >= self->launches[HT_NEW];
}

/* Takes over the two values. It adds none that equals one from index `unique_from` on. */
static void add_difference(ht_comparison *self, size_t unique_from, const char *name, char *before, char *after)
{
    for (size_t i = unique_from; i < self->difference_count; i++) {
        const ht_difference *other = &self->differences[i];
        if (ht_text_is(other->name, name) && ht_text_is(other->values[HT_OLD], before) &&
            ht_text_is(other->values[HT_NEW], after)) {
            free(before);
            free(after);
            return;
        }
    }
    self->differences = ht_grow(self->differences, self->difference_count, sizeof *self->differences);
    self->differences[self->difference_count++] = (ht_difference){ht_format("%s", name), {before, after}};
}

/* How counts become differences. */
typedef struct {
    const char *absent; /* the word for a launch without the value */
    json_t *only;       /* the names to report; NULL for all */
    ht_words *unstated; /* by side. If given, it gets the names on which a whole side is silent */
    size_t unique_from;
} reporting;

/* Frees the counts. */
static void report(ht_comparison *self, value_counts *counted, reporting how)
{
    for (void *at = json_object_iter(counted->names); at; at = json_object_iter_next(counted->names, at)) {
        const char *name = json_object_iter_key(at);
        json_t *sides = json_object_iter_value(at);
        json_t *before = json_array_get(sides, HT_OLD), *after = json_array_get(sides, HT_NEW);
        if (is_uniform(counted, sides) || (how.only && !json_object_get(how.only, name)))
            continue;
        if (how.unstated && json_object_size(before) + json_object_size(after) == 1)
            ht_words_add(&how.unstated[json_object_size(before) ? HT_NEW : HT_OLD], "%s", name);
        else
            add_difference(self, how.unique_from, name, describe(before, counted->launches[HT_OLD], how.absent),
                           describe(after, counted->launches[HT_NEW], how.absent));
    }
    json_decref(counted->names);
}

static char *describe_hosts(const value_counts *hosts, const ht_words *varying, int side)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    size_t printed = 0;
    for (size_t i = 0; i < varying->count; i++) {
        const size_t count = total_of(json_array_get(json_object_get(hosts->names, varying->items[i]), (size_t)side));
        if (count > 0)
            print_item(out, &printed, varying->items[i], count, hosts->launches[side]);
    }
    if (printed == 0)
        fputs("none", out);
    return close_list(&text, printed);
}

/* Hosts that are in every launch are only counted: there may be thousands. */
static void report_hosts(ht_comparison *self, const value_counts *hosts)
{
    ht_words varying = {0};
    for (void *at = json_object_iter(hosts->names); at; at = json_object_iter_next(hosts->names, at))
        if (!is_uniform(hosts, json_object_iter_value(at)))
            ht_words_add(&varying, "%s", json_object_iter_key(at));
    if (varying.count > 0) {
        qsort(varying.items, varying.count, sizeof *varying.items, ht_natural_order);
        const size_t common = json_object_size(hosts->names) - varying.count;
        char *name = common ? ht_format("hosts, besides %zu in common", common) : ht_format("hosts");
        add_difference(self, SIZE_MAX, name, describe_hosts(hosts, &varying, HT_OLD),
                       describe_hosts(hosts, &varying, HT_NEW));
        free(name);
    }
    ht_words_free(&varying);
}

char *ht_describe_places(const ht_run_record *run, bool gpus)
{
    const ht_place_record *places = run->placement.items;
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t rank = 0; rank < ht_min(run->placement.count, MAX_LISTED); rank++) {
        const char *value = gpus ? places[rank].gpu.name : places[rank].cpus;
        if (value)
            fprintf(out, "%s[%s]", ftell(out) > 0 ? " " : "", value);
    }
    return ht_text_close(&text);
}

typedef struct {
    value_counts facts, hosts, tuning;
} set_ups;

static void count_run(set_ups *self, int side, const ht_run_record *run)
{
    value_counts *facts = &self->facts;
    facts->launches[side]++;
    count_value(facts, side, "label", run->label ? run->label : "none");
    count_value(facts, side, "library", run->library);
    count_value(facts, side, "conduit", run->conduit);
    count_value(facts, side, "halftrip version", run->imported_from ? NULL : run->version);
    count_owned(facts, side, "ranks", run->ranks >= 0 ? ht_format("%lld", (long long)run->ranks) : NULL);
    count_value(facts, side, "binding", run->binding);
    count_owned(facts, side, "CPUs of the first ranks", ht_describe_places(run, false));
    count_owned(facts, side, "GPUs of the first ranks", ht_describe_places(run, true));
    count_value(facts, side, "clock", run->clock.name);

    const ht_variable *variables = run->tuning.items;
    self->tuning.launches[side] += !run->imported_from;
    for (size_t i = 0; i < run->tuning.count; i++)
        count_value(&self->tuning, side, variables[i].name, variables[i].value);
    const ht_tuning_difference *odd = run->tuning_differences.items;
    for (size_t i = 0; i < run->tuning_differences.count; i++) {
        char *title = ht_format("%s on ranks %s", odd[i].name, odd[i].ranks);
        count_value(&self->tuning, side, title, odd[i].value ? odd[i].value : "missing");
        free(title);
    }
}

static void count_hosts(value_counts *self, int side, const ht_run_record *run)
{
    const char *const *hosts = run->hosts.items;
    self->launches[side] += run->hosts.count > 0;
    for (size_t i = 0; i < run->hosts.count; i++)
        count_value(self, side, hosts[i], "");
}

/* Frees the counts. */
static void mark_varying(value_counts *counted, json_t *varying)
{
    for (void *at = json_object_iter(counted->names); at; at = json_object_iter_next(counted->names, at))
        if (!is_uniform(counted, json_object_iter_value(at)))
            json_object_set_new_nocheck(varying, json_object_iter_key(at), json_true());
    json_decref(counted->names);
}

/* A survey's engines each have their own library. Only what varies within one measurement is a difference. */
static json_t *find_varying(const ht_comparison *self)
{
    json_t *varying = ht_must(json_object());
    for (const ht_compared_series *series = self->series; series < self->series + self->count; series++) {
        set_ups counted = {.facts = new_counts(), .tuning = new_counts()};
        for (int side = 0; side < HT_SIDES; side++)
            for (size_t i = 0; i < series->sides[side]->table_count; i++)
                count_run(&counted, side, series->sides[side]->tables[i]->test->run);
        mark_varying(&counted.facts, varying);
        mark_varying(&counted.tuning, varying);
    }
    return varying;
}

static void count_runs(const ht_comparison *self, int side, set_ups *counted)
{
    bool *seen = ht_new(self->results[side]->count, sizeof *seen);
    for (size_t i = 0; i < self->count; i++) {
        const ht_series *series = self->series[i].sides[side];
        for (size_t j = 0; j < series->table_count; j++) {
            if (seen[series->launch_of[j]])
                continue;
            count_run(counted, side, series->tables[j]->test->run);
            count_hosts(&counted->hosts, side, series->tables[j]->test->run);
            seen[series->launch_of[j]] = true;
        }
    }
    free(seen);
}

char *ht_program_of(const ht_test_record *test)
{
    if (test->run->imported_from)
        return test->program && !strstr(test->run->imported_from, test->program)
                   ? ht_format("%s (%s)", test->program, test->run->imported_from)
                   : ht_format("%s", test->run->imported_from);
    return ht_format("halftrip%s%s", test->stands_in_for ? " as " : "", test->stands_in_for ? test->stands_in_for : "");
}

/* These may rightly differ from one test to another, so each series is taken by itself. */
static void report_tests(ht_comparison *self)
{
    const size_t first = self->difference_count;
    for (size_t i = 0; i < self->count; i++) {
        value_counts facts = new_counts();
        for (int side = 0; side < HT_SIDES; side++) {
            const ht_series *series = self->series[i].sides[side];
            for (size_t j = 0; j < series->table_count; j++) {
                if (j > 0 && series->launch_of[j] == series->launch_of[j - 1])
                    continue;
                const ht_test_record *test = series->tables[j]->test;
                facts.launches[side]++;
                count_owned(&facts, side, "program", ht_program_of(test));
                count_value(&facts, side, "time is", test->time_means);
                count_value(&facts, side, "transport", test->transport);
            }
        }
        report(self, &facts, (reporting){"not stated", .unique_from = first});
    }
}

static void note_unstated(ht_comparison *self, int side, const ht_words *names)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t i = 0; i < names->count; i++)
        fprintf(out, "%s%s", i ? ", " : "", names->items[i]);
    char *list = ht_text_close(&text);
    if (names->count > 0)
        ht_words_add(&self->notes, "These may differ too, since %s does not state them: %s.", HT_SIDE_NAMES[side],
                     list);
    free(list);
}

/* Where only one side states them, that is noted. */
static bool both_state(const value_counts *counted, const char *name, ht_words *unstated)
{
    const size_t *launches = counted->launches;
    if (!launches[HT_OLD] != !launches[HT_NEW])
        ht_words_add(&unstated[launches[HT_OLD] ? HT_NEW : HT_OLD], "%s", name);
    return launches[HT_OLD] && launches[HT_NEW];
}

/* Of every rank's CPUs and GPU, and of where one host's ranks end, but not of the hosts' names. */
static char *placement_key(const ht_run_record *run)
{
    const ht_place_record *places = run->placement.items;
    uint64_t hash = 0;
    for (size_t rank = 0; rank < run->placement.count; rank++) {
        const ht_place_record *place = &places[rank];
        hash = ht_hash(hash, rank > 0 && place->host && ht_text_is(places[rank - 1].host, place->host));
        hash = ht_hash(ht_hash_text(hash, place->cpus ? place->cpus : ""), (uint64_t)place->gpu.index);
    }
    return run->placement.count ? ht_format("%llx", (unsigned long long)hash) : NULL;
}

/* Whether both sides state it, and one has a value that the other never has. */
static bool sides_differ(const value_counts *counted, const char *name)
{
    json_t *sides = json_object_get(counted->names, name);
    json_t *before = json_array_get(sides, HT_OLD), *after = json_array_get(sides, HT_NEW);
    bool differ = json_object_size(before) != json_object_size(after);
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at))
        differ |= !json_object_get(after, json_object_iter_key(at));
    return differ && json_object_size(before) > 0 && json_object_size(after) > 0;
}

static void compare_places(ht_comparison *self, const ht_compared_series *series)
{
    value_counts places = new_counts();
    for (int side = 0; side < HT_SIDES; side++) {
        for (size_t i = 0; i < series->sides[side]->table_count; i++) {
            const ht_run_record *run = series->sides[side]->tables[i]->test->run;
            for (size_t j = 0; j < run->hosts.count; j++)
                count_value(&places, side, "host", ((const char *const *)run->hosts.items)[j]);
            count_value(&places, side, "binding", run->binding);
            count_owned(&places, side, "ranks", run->ranks >= 0 ? ht_format("%lld", (long long)run->ranks) : NULL);
            count_owned(&places, side, "placement", placement_key(run));
        }
    }
    self->hosts_differ |= sides_differ(&places, "host");
    self->placement_differs |=
        sides_differ(&places, "binding") || sides_differ(&places, "ranks") || sides_differ(&places, "placement");
    json_decref(places.names);
}

void ht_setup_compare(ht_comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        compare_places(comparison, &comparison->series[i]);

    set_ups counted = {new_counts(), new_counts(), new_counts()};
    ht_words unstated[HT_SIDES] = {0};
    for (int side = 0; side < HT_SIDES; side++)
        count_runs(comparison, side, &counted);

    json_t *varying = find_varying(comparison);
    report(comparison, &counted.facts, (reporting){"not stated", varying, unstated, SIZE_MAX});
    if (both_state(&counted.hosts, "hosts", unstated))
        report_hosts(comparison, &counted.hosts);
    json_decref(counted.hosts.names);
    report_tests(comparison);
    if (!both_state(&counted.tuning, "tuning variables", unstated))
        json_object_clear(counted.tuning.names);
    report(comparison, &counted.tuning, (reporting){"not set", varying, .unique_from = SIZE_MAX});
    json_decref(varying);

    for (int side = 0; side < HT_SIDES; side++) {
        note_unstated(comparison, side, &unstated[side]);
        ht_words_free(&unstated[side]);
    }
}
