#include "cli/command.h"

#include <string.h>

#include "worker/request.h"

const ht_command *const HT_COMMANDS[] = {
    &HT_COMMAND_RUN,
    &HT_COMMAND_TUNE,
    /* Those that read results. */
    &HT_COMMAND_COMPARE,
    &HT_COMMAND_HISTORY,
    &HT_COMMAND_REPORT,
    &HT_COMMAND_EXPORT,
    &HT_COMMAND_IMPORT,
    /* Those that describe the installation. */
    &HT_COMMAND_LIST,
    &HT_COMMAND_DOCTOR,
    &HT_COMMAND_MANUAL,
    &HT_COMMAND_COMPLETION,
    NULL,
};

ht_status ht_command_read(const ht_command *command, char *const *arguments, void *request, ht_words *words,
                          ht_error *error)
{
    ht_flags_defaults(&command->flags, request);
    ht_status status = HT_OK;
    while (!status && *arguments) {
        if (ht_is_option(*arguments))
            status = ht_flags_take(&command->flags, &arguments, request, NULL, error);
        else if (words)
            ht_words_add(words, "%s", *arguments++);
        else
            status = ht_fail(error, HT_USAGE, "unexpected argument '%.60s': %s takes only options", *arguments,
                             command->name);
    }
    return status;
}

void ht_command_help(const ht_command *command, FILE *out)
{
    const char *label = "Usage:";
    const char *form = command->usage;
    do {
        const int length = (int)strcspn(form, "\n");
        fprintf(out, "%-6s halftrip %s%s%.*s\n", label, command->name, length ? " " : "", length, form);
        form += length + (form[length] != '\0');
        label = "";
    } while (*form);
    fprintf(out, "\n%s\n", command->description);
    ht_flags_help(&command->flags, out);
    if (command->takes_test)
        ht_request_help(out);
}
