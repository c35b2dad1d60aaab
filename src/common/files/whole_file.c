#include "common/files/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/files/file_lock.h"

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(errno));
}

ht_status ht_check_not_input(const char *path, char *const *inputs, ht_error *error)
{
    struct stat output, input;
    for (; stat(path, &output) == 0 && S_ISREG(output.st_mode) && *inputs; inputs++)
        if ((strcmp(*inputs, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(*inputs, &input)) == 0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return ht_fail(error, HT_USAGE, "%.400s is an input, and is never replaced\n  choose another name", path);
    return HT_OK;
}

static ht_status check_old_file(const ht_whole_file *self, ht_error *error)
{
    const int descriptor = open(self->path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? HT_OK : cannot_write(self->path, error);
    ht_status status = ht_file_kind_check(descriptor, self->path, self->kind, error);
    if (!status && !(ht_lock_try(descriptor, HT_LOCK_RUN, F_WRLCK) && ht_lock_try(descriptor, HT_LOCK_LAUNCH, F_WRLCK)))
        status = ht_fail(error, HT_FAILED, "a job is writing %.400s\n  choose another name", self->path);
    if (!status && !self->replace && lseek(descriptor, 0, SEEK_END) > 0)
        status = ht_fail(error, HT_FAILED, "%.400s exists\n  choose another name, or give --force to replace it",
                         self->path);
    close(descriptor);
    return status;
}

/* Links are followed, and an old file's permissions are kept. */
ht_status ht_whole_file_open(ht_whole_file *self, const char *path, ht_file_kind kind, bool replace, ht_error *error)
{
    *self = (ht_whole_file){.path = path, .kind = kind, .replace = replace};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return (self->stream = fopen(path, "we")) ? HT_OK : cannot_write(path, error);
    const ht_status status = check_old_file(self, error);
    if (status)
        return status;

    self->target = exists ? realpath(path, NULL) : NULL;
    self->target = self->target ? self->target : ht_format("%s", path);
    self->beside = ht_format("%s.%ld.part", self->target, (long)getpid());
    self->stream = fopen(self->beside, "wxe");
    if (!self->stream) {
        cannot_write(path, error);
        free(self->beside);
        free(self->target);
        return HT_FAILED;
    }
    if (exists)
        fchmod(fileno(self->stream), old.st_mode & 0777);
    return HT_OK;
}

ht_status ht_whole_file_close(ht_whole_file *self, ht_status status, ht_error *error)
{
    const bool was_written = !ferror(self->stream);
    if ((fclose(self->stream) != 0 || !was_written) && !status)
        status = cannot_write(self->path, error);
    if (!status && self->beside)
        status = check_old_file(self, error); /* one may have come meanwhile */
    if (!status && self->beside && rename(self->beside, self->target) != 0)
        status = cannot_write(self->path, error);
    if (status && self->beside)
        unlink(self->beside);
    free(self->beside);
    free(self->target);
    return status;
}
