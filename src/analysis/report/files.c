#include "analysis/report/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "common/files/whole_file.h"

ht_status ht_file_check(const char *path, ht_file_kind kind, bool force, ht_error *error)
{
    struct stat state;
    if (stat(path, &state) == 0 && S_ISFIFO(state.st_mode))
        return HT_OK; /* to open it now would end its reader */
    ht_whole_file trial;
    const ht_status status = ht_whole_file_open(&trial, path, kind, force, error);
    if (!status)
        ht_whole_file_close(&trial, HT_FAILED, error);
    return status;
}

ht_status ht_file_save(const char *path, ht_file_kind kind, const char *text, bool force, ht_error *error)
{
    ht_whole_file file;
    const ht_status status = ht_whole_file_open(&file, path, kind, force, error);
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
