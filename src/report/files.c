#include "report/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "output/whole_file.h"

static ht_status cannot_write(const char *path, int cause, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(cause));
}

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
    struct stat file;
    if (stat(path, &file) != 0) {
        const int cause = errno;
        char *copy = ht_format("%s", path);
        const bool possible = *path && cause == ENOENT && access(dirname(copy), W_OK) == 0;
        const int why = *path && cause == ENOENT ? errno : cause;
        free(copy);
        return possible ? HT_OK : cannot_write(path, why, error);
    }
    if (S_ISDIR(file.st_mode))
        return cannot_write(path, EISDIR, error);
    if (!S_ISREG(file.st_mode) || file.st_size == 0)
        return HT_OK;
    if (holds_results(path, &file, inputs))
        return ht_fail(error, HT_FAILED, "%.400s holds results, which a report never replaces\n  name another file",
                       path);
    if (!force)
        return ht_fail(error, HT_FAILED, "%.400s exists\n  choose another name, or give --force to replace it", path);
    return HT_OK;
}

ht_status ht_file_save(const char *path, const char *text, ht_error *error)
{
    ht_whole_file file;
    const ht_status status = ht_whole_file_open(&file, path, true, error);
    if (status)
        return status;
    return ht_whole_file_close(&file, fputs(text, file.stream) == EOF ? cannot_write(path, errno, error) : HT_OK,
                               error);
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
