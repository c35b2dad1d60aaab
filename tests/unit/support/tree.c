#include "support/tree.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "support/unit.h"

static char root[PATH_MAX / 2];

static int remove_one(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    return remove(path);
}

static void remove_tree(void)
{
    nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

const char *new_tree(void)
{
    if (root[0])
        remove_tree();
    else
        atexit(remove_tree);
    const char *folder = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/halftrip-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
    assert_non_null(mkdtemp(root));
    return root;
}

static const char *make_way_to(const char *within)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.1000s", root, within);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    unlink(path);
    return path;
}

const char *put_file(const char *contents, const char *path_format, ...)
{
    char within[1000];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(within, sizeof within, path_format, arguments);
    va_end(arguments);
    const char *path = make_way_to(within);
    FILE *file = ht_must(fopen(path, "w"));
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

void put_files(const char *files, const char *folder_format, ...)
{
    char folder[500];
    va_list arguments;
    va_start(arguments, folder_format);
    vsnprintf(folder, sizeof folder, folder_format, arguments);
    va_end(arguments);
    char *list = ht_format("%s", files);
    for (char *rest = list, *item; (item = strsep(&rest, "|"));) {
        const int length = (int)strcspn(item, "=>");
        const bool is_link = item[length] == '>';
        char *within = ht_format("%s/%.*s", folder, length, item);
        char *value = is_link ? ht_format("%s/%s", root, item + length + 1) : ht_format("%s\n", item + length + 1);
        if (is_link)
            assert_int_equal(symlink(value, make_way_to(within)), 0);
        else
            put_file(value, "%s", within);
        free(within);
        free(value);
    }
    free(list);
}
