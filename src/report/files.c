#include "report/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "output/whole_file.h"

/* An input may be a folder, so the file's first character is asked as well: results start with a brace. */
static bool holds_results(const char *path, const struct stat *file, char *const *inputs)
{
    for (struct stat input; *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == file->st_dev && input.st_ino == file->st_ino)
            return true;
    FILE *stream = fopen(path, "r");
    const bool is_json = stream && fgetc(stream) == '{';
    if (stream)
        fclose(stream);
    return is_json;
}

ht_status ht_file_check(const char *path, bool force, char *const *inputs, ht_error *error)
{
    struct stat state;
    const bool exists = stat(path, &state) == 0;
    if (exists && S_ISFIFO(state.st_mode))
        return HT_OK; /* to open it now would end its reader */
    if (exists && S_ISREG(state.st_mode) && holds_results(path, &state, inputs))
        return ht_fail(error, HT_FAILED, "%.400s holds results, which a report never replaces\n  name another file",
                       path);
    ht_whole_file trial;
    const ht_status status = ht_whole_file_open(&trial, path, force, error);
    if (!status)
        ht_whole_file_close(&trial, HT_FAILED, error);
    return status;
}

ht_status ht_file_save(const char *path, const char *text, bool force, ht_error *error)
{
    ht_whole_file file;
    const ht_status status = ht_whole_file_open(&file, path, force, error);
    if (status)
        return status;
    fputs(text, file.stream);
    return ht_whole_file_close(&file, HT_OK, error);
}

ht_status ht_folder_make(const char *path, ht_error *error)
{
    char *partial = ht_format("%s/", path);
    int cause = *path ? 0 : ENOENT;
    for (char *slash = partial; !cause && (slash = strchr(slash + 1, '/'));) {
        struct stat file;
        *slash = '\0';
        if (stat(partial, &file) == 0)
            cause = S_ISDIR(file.st_mode) ? 0 : ENOTDIR;
        else if (mkdir(partial, ACCESSPERMS) != 0)
            cause = errno;
        *slash = '/';
    }
    free(partial);
    return cause ? ht_fail(error, HT_FAILED, "cannot make the folder %.400s: %s", path, strerror(cause)) : HT_OK;
}
