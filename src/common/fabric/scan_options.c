#include "common/fabric/scan_options.h"

#include <string.h>

bool ht_adapter_is_named(const char *names, const char *name)
{
    for (size_t length = 0; *names; names += length + (names[length] != '\0')) {
        length = strcspn(names, (const char[]){',', HT_OTHER_NAME, '\0'});
        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return true;
    }
    return false;
}
