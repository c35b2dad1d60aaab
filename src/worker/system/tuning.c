#include "worker/system/tuning.h"

#include <stdlib.h>
#include <string.h>

#include "common/environment/secrets.h"

/* One variable in which a rank differs from rank 0, as it is gathered. Longer text is cut. */
typedef struct {
    char name[254];
    bool is_set;
    char value[HT_MAX_GATHERED_BYTES - 255];
} difference;

/* On rank 0. */
typedef struct {
    const char *name, *value;
    int rank;
} rank_value;

typedef struct {
    rank_value *items;
    size_t count;
    ht_tuning *owner; /* of their text */
} rank_values;

static const char *keep_copy(ht_tuning *tuning, const char *text)
{
    ht_words_add(&tuning->text, "%s", text);
    return tuning->text.items[tuning->text.count - 1];
}

static const char *keep(ht_tuning *tuning, char *allocated)
{
    const char *copy = keep_copy(tuning, allocated);
    free(allocated);
    return copy;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const ht_variable *)left)->name, ((const ht_variable *)right)->name);
}

static const char *value_in(const ht_tuning *tuning, const char *name)
{
    for (size_t i = 0; i < tuning->count; i++)
        if (strcmp(tuning->variables[i].name, name) == 0)
            return tuning->variables[i].value;
    return NULL;
}

static void add_variable(ht_tuning *tuning, const char *name, const char *value)
{
    tuning->variables = ht_grow(tuning->variables, tuning->count, sizeof *tuning->variables);
    tuning->variables[tuning->count++] = (ht_variable){name, value};
}

void ht_tuning_collect(ht_tuning *tuning, char *const *environment)
{
    *tuning = (ht_tuning){.variables = ht_new(1, sizeof *tuning->variables)};
    for (; *environment; environment++) {
        char *name = ht_format("%.*s", (int)strcspn(*environment, "="), *environment);
        const char *sign = *environment + strlen(name);
        const char *shown = *sign && ht_is_tuning(name) ? keep(tuning, ht_mask_secrets(name)) : NULL;
        if (shown && !value_in(tuning, shown))
            add_variable(tuning, shown, keep(tuning, ht_mask_value(name, sign + 1)));
        free(name);
    }
    qsort(tuning->variables, tuning->count, sizeof *tuning->variables, by_name);
}

static ht_tuning tuning_of_rank_0(const ht_tuning *mine, const ht_team *team)
{
    ht_text packed;
    FILE *out = ht_text_open(&packed);
    for (size_t i = 0; i < mine->count; i++)
        fprintf(out, "%s%c%s%c", mine->variables[i].name, 0, mine->variables[i].value, 0);
    char *text = ht_text_close(&packed);
    team->broadcast(team, &packed.length, sizeof packed.length, 0);
    text = ht_resize(text, packed.length + 1, 1);
    team->broadcast(team, text, packed.length + 1, 0);

    ht_tuning first = {0};
    for (const char *name = text; name < text + packed.length;) {
        const char *value = name + strlen(name) + 1;
        add_variable(&first, keep_copy(&first, name), keep_copy(&first, value));
        name = value + strlen(value) + 1;
    }
    free(text);
    return first;
}

/* This rank's variables that are not rank 0's; those that it lacks have no value. */
static ht_tuning changes_from(const ht_tuning *first, const ht_tuning *mine)
{
    ht_tuning changes = {0};
    for (size_t i = 0; i < mine->count; i++)
        if (!ht_text_is(value_in(first, mine->variables[i].name), mine->variables[i].value))
            add_variable(&changes, mine->variables[i].name, mine->variables[i].value);
    for (size_t i = 0; i < first->count; i++)
        if (!value_in(mine, first->variables[i].name))
            add_variable(&changes, first->variables[i].name, NULL);
    return changes;
}

static void add_rank_value(void *context, int rank, const void *its)
{
    rank_values *all = context;
    const difference *found = its;
    if (!found->name[0])
        return;
    all->items = ht_grow(all->items, all->count, sizeof *all->items);
    all->items[all->count++] = (rank_value){keep_copy(all->owner, found->name),
                                            found->is_set ? keep_copy(all->owner, found->value) : NULL, rank};
}

static int by_setting(const rank_value *a, const rank_value *b)
{
    const int order = strcmp(a->name, b->name);
    return order ? order : a->value && b->value ? strcmp(a->value, b->value) : !b->value - !a->value;
}

static int by_setting_and_rank(const void *left, const void *right)
{
    const rank_value *a = left, *b = right;
    return by_setting(a, b) ? by_setting(a, b) : a->rank - b->rank;
}

/* As in 1-3,8. */
static char *list_ranks(const rank_value *first, const rank_value *end)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (const rank_value *at = first; at < end; at++) {
        const bool follows = at > first && at[-1].rank + 1 == at->rank;
        if (!follows)
            fprintf(out, "%s%d", at > first ? "," : "", at->rank);
        else if (at + 1 == end || at[1].rank != at->rank + 1)
            fprintf(out, "-%d", at->rank);
    }
    return ht_text_close(&text);
}

static void group_ranks(ht_tuning *tuning, rank_values *all)
{
    qsort(all->items, all->count, sizeof *all->items, by_setting_and_rank);
    for (const rank_value *first = all->items, *end = first; first < all->items + all->count; first = end) {
        while (end < all->items + all->count && by_setting(first, end) == 0)
            end++;
        tuning->differences = ht_grow(tuning->differences, tuning->difference_count, sizeof *tuning->differences);
        tuning->differences[tuning->difference_count++] =
            (ht_tuning_difference){first->name, first->value, keep(tuning, list_ranks(first, end))};
    }
}

void ht_tuning_compare(ht_tuning *tuning, const ht_team *team)
{
    ht_tuning first = tuning_of_rank_0(tuning, team), changes = changes_from(&first, tuning);
    const size_t rounds = (size_t)ht_team_reduce(team, (double)changes.count, HT_MAX);
    rank_values all = {.owner = tuning};
    for (size_t i = 0; i < rounds; i++) {
        const ht_variable change = i < changes.count ? changes.variables[i] : (ht_variable){"", NULL};
        difference mine = {.is_set = change.value != NULL};
        snprintf(mine.name, sizeof mine.name, "%s", change.name);
        snprintf(mine.value, sizeof mine.value, "%s", change.value ? change.value : "");
        ht_team_visit(team, &mine, sizeof mine, false, add_rank_value, &all);
    }
    if (all.items)
        group_ranks(tuning, &all);
    free(all.items);
    ht_tuning_free(&changes);
    ht_tuning_free(&first);
}

void ht_tuning_free(ht_tuning *tuning)
{
    free(tuning->variables);
    free(tuning->differences);
    ht_words_free(&tuning->text);
}
