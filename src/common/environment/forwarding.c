#include "common/environment/forwarding.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/names.h"
#include "common/environment/tuning_names.h"

#define COPY_PREFIX "OMPI_HALFTRIP_COPY_"

/* A list of its own, since setenv moves the environment. */
static ht_words variable_names(void)
{
    ht_words names = {0};
    for (char **entry = environ; *entry; entry++)
        if (strchr(*entry, '='))
            ht_words_add(&names, "%.*s", (int)strcspn(*entry, "="), *entry);
    return names;
}

/* Returns whether it did. */
static bool copy_unless_set(const char *from, const char *to)
{
    const char *value = getenv(from);
    return value && !getenv(to) && setenv(to, value, 0) == 0;
}

void ht_forward_variables(void)
{
    ht_words names = variable_names();
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        char *copy = ht_format(COPY_PREFIX "%s", name);
        if (ht_starts_with(name, "HALFTRIP_") || (ht_tuning_is_forwarded(name) && !ht_starts_with(name, "OMPI_")))
            copy_unless_set(name, copy);
        free(copy);
    }
    ht_words_free(&names);
}

bool ht_receive_variables(void)
{
    ht_words names = variable_names();
    bool received = false;
    for (size_t i = 0; i < names.count; i++)
        if (ht_starts_with(names.items[i], COPY_PREFIX))
            received |= copy_unless_set(names.items[i], names.items[i] + strlen(COPY_PREFIX));
    ht_words_free(&names);
    return received;
}
