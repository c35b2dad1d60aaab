/* Fills the fixed texts of this folder, which the build turns into strings. */
#ifndef HT_CLI_MANUAL_TEMPLATE_H
#define HT_CLI_MANUAL_TEMPLATE_H

#include "cli/command.h"

typedef struct {
    const char *mark; /* in the text; what `print` writes takes its place */
    void (*print)(const ht_command *const *commands, FILE *out);
} ht_blank;

/* `blanks` ends with a row of zeros. */
void ht_template_fill(const unsigned char *text, const ht_blank *blanks, const ht_command *const *commands, FILE *out);

#endif
