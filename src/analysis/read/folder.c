/* Reads a file, or the result files and logs in a folder. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/read/reader.h"
#include "common/base/quote.h"

/* Reports and their charts lie beside the results that they were made from. */
static int may_hold_results(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && !ht_text_is(ending, ".html") && !ht_text_is(ending, ".svg");
}

static void pass_by(const ht_walk *walk, const char *path, const char *why)
{
    fputs("halftrip: warning: ", stderr);
    ht_quote_terminal(stderr, path);
    fprintf(stderr, " is left out: %s\n", why);
    if (walk->passed_by)
        ht_words_add(walk->passed_by, "%s", path);
}

/* Counts it in `read`, unless it is left out. */
static ht_status read_entry(const char *path, ht_walk *walk, size_t *read, ht_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        pass_by(walk, path, S_ISDIR(file.st_mode) ? "folders within a folder are not read" : "it is not a plain file");
        return HT_OK;
    }
    bool foreign = false;
    walk->file = path;
    const ht_status status = ht_read_file(path, walk->visit, walk->context, &foreign, error);
    if (foreign)
        pass_by(walk, path, "it is no result file, and has no table of a known tool");
    *read += !foreign;
    return foreign ? HT_OK : status;
}

static ht_status read_folder(const char *folder, ht_walk *walk, ht_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, may_hold_results, versionsort);
    if (count < 0)
        return ht_fail(error, HT_FAILED, "cannot read %.400s: %s", folder, strerror(errno));

    size_t read = 0;
    ht_status status = HT_OK;
    for (int i = 0; i < count; i++) {
        char *path = ht_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", entries[i]->d_name);
        if (!status)
            status = read_entry(path, walk, &read, error);
        free(path);
        free(entries[i]);
    }
    free(entries);
    if (!status && read == 0)
        return ht_fail(error, HT_FAILED, "the folder %.400s holds no result file or log", folder);
    return status;
}

ht_status ht_read_path(const char *path, ht_walk *walk, ht_error *error)
{
    struct stat file;
    if (strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return read_folder(path, walk, error);
    walk->file = path;
    return ht_read_results(path, walk->visit, walk->context, error);
}
