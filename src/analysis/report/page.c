#include "analysis/report/page.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/report/markup.h"
#include "analysis/report/svg.h"

enum { MAX_NAME_LENGTH = 80 };

size_t ht_index_row(json_t *index, const char *key)
{
    if (!json_object_get(index, key))
        json_object_set_new_nocheck(index, key, ht_must(json_integer((json_int_t)json_object_size(index))));
    return (size_t)json_integer_value(json_object_get(index, key));
}

void ht_period_add(ht_period *period, const char *started)
{
    if (started && (!period->earliest || strcmp(started, period->earliest) < 0))
        period->earliest = started;
    if (started && (!period->latest || strcmp(started, period->latest) > 0))
        period->latest = started;
}

/* Lower-case letters, digits and dashes, whatever the title holds. A repeat ends in "_2", which no first one can. */
static char *unique_name(ht_page *page, const char *title, const char *suffix)
{
    char stem[MAX_NAME_LENGTH + 1] = "";
    size_t length = 0;
    for (; *title && length < MAX_NAME_LENGTH; title++) {
        if ((*title >= 'a' && *title <= 'z') || (*title >= '0' && *title <= '9'))
            stem[length++] = *title;
        else if (*title >= 'A' && *title <= 'Z')
            stem[length++] = (char)(*title - 'A' + 'a');
        else if (length > 0 && stem[length - 1] != '-')
            stem[length++] = '-';
    }
    if (length > 0 && stem[length - 1] == '-')
        stem[length - 1] = '\0';

    char *name = ht_format("%s%s", length ? stem : "test", suffix);
    const long long uses = json_integer_value(json_object_get(page->names, name)) + 1;
    json_object_set_new(page->names, name, ht_must(json_integer(uses)));
    if (uses == 1)
        return name;
    free(name);
    return ht_format("%s_%lld%s", length ? stem : "test", uses, suffix);
}

void ht_page_section(ht_page *page, const char *title)
{
    char *id = unique_name(page, title, "");
    ht_markup(page->navigation, "<a href=\"#%s\">%s</a>\n", id, title);
    ht_markup(page->out, "<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
    free(id);
}

void ht_page_keep_picture(ht_page *page, const char *title, char *document)
{
    char *name = unique_name(page, title, ".svg");
    ht_words_add(&page->picture_names, "%s", name);
    ht_words_add(&page->pictures, "%s", document);
    free(name);
    free(document);
}

int ht_page_style(ht_page *page, const ht_input *input, const ht_test_record *test, unsigned *taken)
{
    char *key = ht_format("%td %s", input - page->inputs, test->engine ? test->engine : "");
    int style = (int)(ht_index_row(page->styles, key) % HT_STYLES);
    free(key);
    for (int tries = 1; tries < HT_STYLES && (*taken & 1U << style); tries++)
        style = (style + 1) % HT_STYLES;
    *taken |= 1U << style;
    return style;
}
