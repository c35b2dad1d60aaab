#include "common/fabric/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/names.h"
#include "common/environment/machine.h"

ht_sysfs_text ht_sysfs_path(const char *format, ...)
{
    ht_sysfs_text path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

static ht_sysfs_text join(const char *folder, const char *name)
{
    return *folder ? ht_sysfs_path("%s/%s", folder, name) : (ht_sysfs_text){""};
}

bool ht_sysfs_has(const char *folder, const char *name)
{
    return access(join(folder, name).text, F_OK) == 0;
}

ht_sysfs_text ht_sysfs_line(const char *folder, const char *name)
{
    ht_sysfs_text line;
    if (!ht_read_line(join(folder, name).text, line.text, sizeof line.text))
        line.text[0] = '\0';
    for (size_t end = strlen(line.text); end > 0 && isspace((unsigned char)line.text[end - 1]); end--)
        line.text[end - 1] = '\0';
    return line;
}

int64_t ht_sysfs_number(const char *folder, const char *name)
{
    const ht_sysfs_text line = ht_sysfs_line(folder, name);
    if (!isdigit((unsigned char)line.text[0]))
        return -1;
    errno = 0;
    const int64_t number = strtoll(line.text, NULL, line.text[1] == 'x' ? 16 : 10);
    return errno ? -1 : number;
}

ht_sysfs_text ht_sysfs_link(const char *folder, const char *name)
{
    ht_sysfs_text target = {""};
    if (readlink(join(folder, name).text, target.text, sizeof target.text - 1) < 0)
        return (ht_sysfs_text){""};
    const char *slash = strrchr(target.text, '/');
    return slash ? ht_sysfs_path("%s", slash + 1) : target;
}

ht_words ht_sysfs_list(const char *folder, const char *name)
{
    ht_words names = {0};
    DIR *entries = opendir(join(folder, name).text);
    if (!entries)
        return names;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            ht_words_add(&names, "%s", entry->d_name);
    closedir(entries);
    if (names.count > 1)
        qsort(names.items, names.count, sizeof *names.items, ht_natural_order);
    return names;
}
