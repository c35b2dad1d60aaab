#include "output/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(errno));
}

/* Links are followed, and an old file's permissions are kept. */
ht_status ht_whole_file_open(ht_whole_file *self, const char *path, bool replace, ht_error *error)
{
    *self = (ht_whole_file){.path = path};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return (self->stream = fopen(path, "we")) ? HT_OK : cannot_write(path, error);
    if (exists && old.st_size > 0 && !replace)
        return ht_fail(error, HT_FAILED, "%.400s exists\n  choose another name, or give --force to replace it", path);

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
    if (!status && self->beside && rename(self->beside, self->target) != 0)
        status = cannot_write(self->path, error);
    if (status && self->beside)
        unlink(self->beside);
    free(self->beside);
    free(self->target);
    return status;
}
