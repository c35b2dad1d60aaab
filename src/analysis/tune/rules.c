#include "analysis/tune/rules.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"

static const ht_rule_format *const FORMATS[] = {&HT_OPEN_MPI_RULES, &HT_MPICH_RULES};

static ht_status read_line(ht_selection_rules *self, const char *key, char *value, ht_error *error)
{
    if (strcmp(key, "library") == 0) {
        for (size_t i = 0; !self->format && i < HT_COUNT(FORMATS); i++)
            self->format = strcmp(value, FORMATS[i]->library) == 0 ? FORMATS[i] : NULL;
    } else if (strcmp(key, "forced") == 0) {
        const int collective = ht_names_find(&HT_COLLECTIVE_NAMES, strsep(&value, " "));
        if (collective > 0 && value)
            self->forced[collective] = (int)strtol(value, NULL, 10);
    } else if (self->format) {
        return self->format->read(self, key, value, error);
    }
    return HT_OK;
}

ht_status ht_selection_rules_read(ht_selection_rules *self, FILE *answer, ht_error *error)
{
    char *line = NULL;
    ht_status status = HT_OK;
    for (size_t capacity = 0; !status && getline(&line, &capacity, answer) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *value = strstr(line, ": ");
        if (value) {
            *value = '\0';
            status = read_line(self, line, value + strlen(": "), error);
        }
    }
    free(line);
    return status || self->format ? status : ht_fail(error, HT_FAILED, "halftrip-mpi did not say which library it has");
}

void ht_selection_rules_free(ht_selection_rules *self)
{
    if (self->present)
        self->format->free(self->present);
}

bool ht_rules_have(const ht_rules *rules, ht_collective collective)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].collective == collective)
            return true;
    return false;
}

void ht_rules_settings(const ht_selection_rules *self, const ht_rules *rules, char *const *paths, ht_words *settings)
{
    const ht_rule_format *format = self->format;
    if (format->switch_on)
        ht_words_add(settings, "%s", format->switch_on);
    for (size_t i = 0; i < HT_MAX_RULE_FILES; i++)
        if (paths[i])
            ht_words_add(settings, "%s=%s", format->file_variables[i], paths[i]);
    for (size_t collective = 0; collective < HT_COLLECTIVE_NAMES.count; collective++) {
        if (!self->forced[collective] || !ht_rules_have(rules, (ht_collective)collective))
            continue;
        char *setting = format->unforce((ht_collective)collective);
        ht_words_add(settings, "%s", setting);
        free(setting);
    }
}

uint64_t ht_rule_total_bytes(ht_collective collective, uint64_t bytes, int ranks)
{
    return HT_COLLECTIVES[collective].shape.receives == HT_PART_EACH ? ht_mul(bytes, (uint64_t)ranks) : bytes;
}
