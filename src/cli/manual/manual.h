/* The manual page and the shells' completion, made from the descriptions of the commands and their options. */
#ifndef HT_CLI_MANUAL_MANUAL_H
#define HT_CLI_MANUAL_MANUAL_H

#include "cli/command.h"

typedef enum { HT_SHELL_BASH, HT_SHELL_ZSH } ht_shell;

extern const ht_names HT_SHELL_NAMES;

/* `commands` ends with NULL. */
void ht_manual_page(const ht_command *const *commands, FILE *out);
void ht_manual_completion(const ht_command *const *commands, ht_shell shell, FILE *out);

#endif
