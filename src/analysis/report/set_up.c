/* Where and how the launches ran. Those that differ only in their command and their start share a description. */
#include <stdlib.h>
#include <string.h>

#include "analysis/report/markup.h"
#include "analysis/report/page.h"
#include "common/base/names.h"
#include "common/records/fields.h"

enum { MAX_UNFOLDED = 12 };

typedef struct {
    const ht_input *input;
    const ht_run_record *run; /* the first */
    size_t launches;
    ht_period period;
    json_t *commands, *tests; /* sets, in order; the tests are markup */
} set_up;

static void write_row(FILE *out, const char *name, const char *value)
{
    if (value)
        ht_markup(out, "<dt>%s</dt><dd>%s</dd>\n", name, value);
}

/* Opens a row for a list, which is folded if it is long. Returns what closes it. */
static const char *open_list(FILE *out, const char *name, size_t count, bool folded, const char *one,
                             const char *several)
{
    ht_markup(out, "<dt>%s</dt><dd>", name);
    if (!folded && count <= MAX_UNFOLDED)
        return "</dd>\n";
    ht_markup(out, "<details><summary>%s</summary>", ht_spell_count(count, one, several).text);
    return "</details></dd>\n";
}

static void write_hosts(FILE *out, const ht_list *list)
{
    if (list->count == 0)
        return;
    const char **hosts = memcpy(ht_new(list->count, sizeof *hosts), list->items, list->count * sizeof *hosts);
    qsort(hosts, list->count, sizeof *hosts, ht_natural_order);
    const char *end = open_list(out, "Hosts", list->count, false, "host", "hosts");
    for (size_t i = 0; i < list->count; i++)
        ht_markup(out, "%s%s", i ? ", " : "", hosts[i]);
    fputs(end, out);
    free(hosts);
}

static void write_place(FILE *out, size_t rank, const ht_place_record *place)
{
    ht_markup(out, "<div>rank %zu: %s", rank, place->host);
    if (place->cpus)
        ht_markup(out, ", CPUs %s", place->cpus);
    if (place->numa >= 0)
        ht_markup(out, ", NUMA node %lld", (long long)place->numa);
    if (place->gpu.index >= 0)
        ht_markup(out, ", GPU %lld %s %s", (long long)place->gpu.index, place->gpu.name, place->gpu.pci_bus_id);
    fputs("</div>", out);
}

static void write_differences(FILE *out, const ht_list *list)
{
    if (list->count == 0)
        return;
    const char *end = open_list(out, "Variables that differ from rank 0's", list->count, false, "value", "values");
    for (const ht_tuning_difference *at = list->items; at < (const ht_tuning_difference *)list->items + list->count;
         at++)
        ht_markup(out,
                  at->value ? "<div>ranks %s: <code>%s=%s</code></div>" : "<div>ranks %s: no <code>%s</code></div>",
                  at->ranks, at->name, at->value);
    fputs(end, out);
}

/* A scan's rails differ only in a variable, so long lists are not repeated. `earlier` owns the last ones, or is NULL.
 */
static void write_places(FILE *out, const ht_run_record *run, char **earlier)
{
    ht_text text;
    FILE *own = ht_text_open(&text);
    write_hosts(own, &run->hosts);
    write_row(own, "Binding", run->binding);
    if (run->placement.count > 0) {
        const char *end = open_list(own, "Placement", run->placement.count, false, "rank", "ranks");
        for (size_t rank = 0; rank < run->placement.count; rank++)
            write_place(own, rank, (const ht_place_record *)run->placement.items + rank);
        fputs(end, own);
    }
    char *markup = ht_text_close(&text);
    if (run->hosts.count > MAX_UNFOLDED && ht_text_is(*earlier, markup))
        write_row(out, "Hosts", "as in the set-up before this one, with the same binding and placement");
    else
        fputs(markup, out);
    free(*earlier);
    *earlier = markup;
}

/* Launches for which this text is the same share one description. */
static void write_machine(FILE *out, const ht_run_record *run, char **places)
{
    write_row(out, "Label", run->label);
    write_row(out, "Library", run->library);
    write_row(out, "Conduit", run->conduit);
    write_row(out, "Imported from", run->imported_from);
    if (run->ranks >= 0)
        write_row(out, "Ranks", ht_spell_number((double)run->ranks, 1).text);
    write_places(out, run, places);
    if (run->tuning.count > 0) {
        const ht_variable *variables = run->tuning.items;
        const char *end = open_list(out, "Variables", run->tuning.count, false, "variable", "variables");
        for (size_t i = 0; i < run->tuning.count; i++)
            ht_markup(out, "<div><code>%s=%s</code></div>", variables[i].name, variables[i].value);
        fputs(end, out);
    }
    write_differences(out, &run->tuning_differences);
    write_row(out, "halftrip", run->version);
}

static void write_parameter(FILE *out, const ht_field *field, const ht_test_record *test)
{
    const void *value = (const char *)test + field->offset;
    if (field->item_bytes || !ht_field_is_present(field, test) || field->required)
        return;
    if (field->type == HT_FIELD_TEXT)
        ht_markup(out, " <span><small>%s</small> %s</span>", field->key, *(const char *const *)value);
    else if (field->type == HT_FIELD_INTEGER && strcmp(field->key, "seed") != 0)
        ht_markup(out, " <span><small>%s</small> %lld</span>", field->key, (long long)*(const int64_t *)value);
    else if (field->type == HT_FIELD_REAL)
        ht_markup(out, " <span><small>%s</small> %.12g</span>", field->key, *(const double *)value);
    else if (field->type == HT_FIELD_BOOL && *(const bool *)value)
        ht_markup(out, " <span><small>%s</small> yes</span>", field->key);
}

static void add_test(set_up *self, const ht_test_record *test)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    ht_markup(out, "<p class=\"parameters\"><b>%s</b>", test->test);
    for (const ht_field *field = HT_RECORDS[HT_RECORD_TEST].fields; field->key; field++)
        write_parameter(out, field, test);
    fputs("</p>\n", out);
    char *markup = ht_text_close(&text);
    ht_index_row(self->tests, markup);
    free(markup);
}

static void add_launch(set_up *self, const ht_saved_launch *launch)
{
    self->launches++;
    ht_period_add(&self->period, launch->run->started);
    if (launch->run->command)
        ht_index_row(self->commands, launch->run->command);
    for (size_t i = 0; i < launch->table_count; i++)
        add_test(self, launch->tables[i].test);
}

static void write_set_up(FILE *out, const set_up *self, char **places)
{
    ht_markup(out, "<div class=\"card\"><h3>%s <small>%s</small></h3>\n<dl>\n", self->input->name,
              ht_spell_count(self->launches, "launch", "launches").text);
    write_machine(out, self->run, places);
    const ht_clock_record *clock = &self->run->clock;
    if (clock->name)
        ht_markup(out, "<dt>Clock</dt><dd>%s", clock->name);
    if (clock->name && clock->cost_ns >= 0 && clock->resolution_ns >= 0)
        ht_markup(out, ": %.3g ns to read, in steps of %.3g ns", clock->cost_ns, clock->resolution_ns);
    fputs(clock->name ? "</dd>\n" : "", out);
    if (self->period.earliest)
        ht_markup(out,
                  strcmp(self->period.earliest, self->period.latest) == 0 ? "<dt>Started</dt><dd>%s</dd>\n"
                                                                          : "<dt>Started</dt><dd>%s to %s</dd>\n",
                  self->period.earliest, self->period.latest);

    if (json_object_size(self->commands) > 0) {
        const size_t count = json_object_size(self->commands);
        const char *end = open_list(out, "Command", count, count > 3, "command", "commands");
        for (void *at = json_object_iter(self->commands); at; at = json_object_iter_next(self->commands, at))
            ht_markup(out, "<div><code>%s</code></div>", json_object_iter_key(at));
        fputs(end, out);
    }
    if (json_object_size(self->tests) > 0) {
        const char *end = open_list(out, "Parameters", json_object_size(self->tests), true, "test", "tests");
        for (void *at = json_object_iter(self->tests); at; at = json_object_iter_next(self->tests, at))
            fputs(json_object_iter_key(at), out);
        fputs(end, out);
    }
    fputs("</dl></div>\n", out);
}

static void write_input(FILE *out, const ht_input *input)
{
    json_t *rows = ht_must(json_object());
    set_up *set_ups = ht_new(input->results.count, sizeof *set_ups);
    for (size_t i = 0; i < input->results.count; i++) {
        const ht_saved_launch *launch = &input->results.launches[i];
        if (launch->is_copy)
            continue;
        ht_text text;
        char *places = NULL;
        write_machine(ht_text_open(&text), launch->run, &places);
        free(places);
        char *key = ht_text_close(&text);
        set_up *self = &set_ups[ht_index_row(rows, key)];
        free(key);
        if (!self->run)
            *self = (set_up){input, launch->run, .commands = ht_must(json_object()), .tests = ht_must(json_object())};
        add_launch(self, launch);
    }
    char *places = NULL;
    for (set_up *self = set_ups; self < set_ups + input->results.count && self->run; self++) {
        write_set_up(out, self, &places);
        json_decref(self->commands);
        json_decref(self->tests);
    }
    free(places);
    free(set_ups);
    json_decref(rows);
}

void ht_section_set_up(ht_page *page)
{
    ht_page_section(page, "Set-up");
    fputs("<div class=\"pair\">\n", page->out);
    for (size_t i = 0; i < page->count; i++)
        write_input(page->out, &page->inputs[i]);
    fputs("</div>\n</section>\n", page->out);
}
