/* halftrip manual, and halftrip completion */
#include "cli/manual/manual.h"

static ht_status manual(char *const *arguments, ht_error *error)
{
    const ht_status status = ht_command_read(&HT_COMMAND_MANUAL, arguments, NULL, NULL, error);
    if (!status)
        ht_manual_page(HT_COMMANDS, stdout);
    return status;
}

const ht_command HT_COMMAND_MANUAL = {
    .name = "manual",
    .usage = "",
    .summary = "print the manual page",
    .description = "Prints the manual page, in roff. To read it: `halftrip manual | man -l -`",
    .run = manual,
};

static ht_status completion(char *const *arguments, ht_error *error)
{
    ht_words words = {0};
    int shell = 0;
    ht_status status = ht_command_read(&HT_COMMAND_COMPLETION, arguments, NULL, &words, error);
    if (!status && words.count != 1)
        status = ht_fail(error, HT_USAGE, "completion takes the name of one shell: %s",
                         ht_names_join(&HT_SHELL_NAMES, HT_EVERY_ROW, " or ").text);
    if (!status)
        status = ht_names_choose(&HT_SHELL_NAMES, "shell", words.items[0], &shell, error);
    if (!status)
        ht_manual_completion(HT_COMMANDS, (ht_shell)shell, stdout);
    ht_words_free(&words);
    return status;
}

const ht_command HT_COMMAND_COMPLETION = {
    .name = "completion",
    .usage = "bash|zsh",
    .summary = "print a shell's completion script",
    .description =
        "Prints the script with which a shell completes the arguments of halftrip and its workers.\n"
        "In ~/.bashrc: `eval \"$(halftrip completion bash)\"`. In ~/.zshrc, after compinit: the same, with zsh.",
    .words = &HT_SHELL_NAMES,
    .run = completion,
};
