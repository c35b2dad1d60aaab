/* Prints a fixed text of cli/manual, and fills in its blanks. */
#ifndef HT_CLI_TEMPLATE_H
#define HT_CLI_TEMPLATE_H

#include <stdio.h>

typedef struct {
    const char *mark; /* in the text; what `print` writes takes its place */
    void (*print)(FILE *out);
} ht_blank;

/* `blanks` ends with a row of zeros. */
void ht_template_fill(const char *text, const ht_blank *blanks, FILE *out);

#endif
