#include "cli/manual/template.h"

#include <string.h>

void ht_template_fill(const unsigned char *text, const ht_blank *blanks, const ht_command *const *commands, FILE *out)
{
    for (const char *at = (const char *)text; *at;) {
        const ht_blank *blank = blanks;
        while (blank->mark && strncmp(at, blank->mark, strlen(blank->mark)) != 0)
            blank++;
        if (blank->mark) {
            blank->print(commands, out);
            at += strlen(blank->mark);
        } else {
            fputc(*at++, out);
        }
    }
}
