#include "cli/template.h"

#include <string.h>

void ht_template_fill(const char *text, const ht_blank *blanks, FILE *out)
{
    for (const char *at = text; *at;) {
        const ht_blank *blank = blanks;
        while (blank->mark && strncmp(at, blank->mark, strlen(blank->mark)) != 0)
            blank++;
        if (blank->mark) {
            blank->print(out);
            at += strlen(blank->mark);
        } else {
            fputc(*at++, out);
        }
    }
}
