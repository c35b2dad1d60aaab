#include "common/files/result_file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/files/file_kind.h"
#include "common/files/file_lock.h"
#include "common/files/shared_file.h"

/* On a network file system a lock is a round trip, so the points of a large link scan share one. */
enum { MIN_LOCK_INTERVAL_NS = 100000000 };

typedef struct {
    ht_sink sink;
    const char *path;
    int descriptor;
    bool is_plain;     /* and no device or pipe */
    bool replacing;    /* it still has its old contents */
    ht_launch_tag tag; /* where other jobs may append too */
    int64_t old_bytes, own_bytes;
    uint64_t locked_at_ns;
    ht_text pending;
} result_file;

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write the result file %s: %s", path, strerror(errno));
}

static ht_status in_use(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED,
                   "another job is writing the result file %s\n  choose another name, or give both jobs --append",
                   path);
}

static bool write_all(int descriptor, const char *data, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(descriptor, data, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        data += written;
        length -= (size_t)written;
    }
    return true;
}

/* A launch that was killed may have left its last line open. */
static bool start_a_line(int descriptor)
{
    char last = '\n';
    const off_t size = lseek(descriptor, 0, SEEK_END);
    return size <= 0 || pread(descriptor, &last, 1, size - 1) != 1 || last == '\n' || write_all(descriptor, "\n", 1);
}

static bool append(result_file *self, const char *data, size_t length)
{
    if (!self->tag)
        return write_all(self->descriptor, data, length);
    ht_lock_wait(self->descriptor, HT_LOCK_WRITE, F_WRLCK);
    const bool written = start_a_line(self->descriptor) && write_all(self->descriptor, data, length);
    const int cause = errno;
    ht_lock_wait(self->descriptor, HT_LOCK_WRITE, F_UNLCK);
    errno = cause;
    self->locked_at_ns = HT_MONOTONIC_CLOCK.now_ns();
    return written;
}

/* The old contents go only once the disk has taken the new ones. The file stays the same one, and keeps its locks. */
static bool replace(result_file *self, const char *data, size_t length)
{
    const bool fits = write_all(self->descriptor, data, length) && (fsync(self->descriptor) == 0 || errno == EINVAL);
    const int cause = errno;
    if (ftruncate(self->descriptor, fits ? 0 : self->old_bytes) != 0)
        return false;
    errno = cause;
    if (!fits)
        return false;
    self->replacing = false;
    self->old_bytes = 0;
    return write_all(self->descriptor, data, length);
}

static ht_status flush(result_file *self, ht_error *error)
{
    char *lines = ht_text_close(&self->pending);
    const size_t length = self->pending.length;
    const bool written = length == 0 || (self->replacing ? replace : append)(self, lines, length);
    const ht_status status = written ? HT_OK : cannot_write(self->path, error);
    self->own_bytes += written ? (int64_t)length : 0;
    free(lines);
    ht_text_open(&self->pending);
    return status;
}

static ht_status write_record(ht_sink *sink, const ht_record *record, ht_error *error)
{
    result_file *self = (result_file *)sink;
    const bool is_point = record->type == HT_RECORD_POINT || record->type == HT_RECORD_PARTIAL;
    const ht_point_record *point = is_point ? &record->as.point : NULL;
    ht_print_tagged(self->pending.stream, record, self->tag);
    if (self->replacing && !(point && isfinite(point->time_ns)))
        return HT_OK;
    if (self->tag && point && point->from && HT_MONOTONIC_CLOCK.now_ns() - self->locked_at_ns < MIN_LOCK_INTERVAL_NS)
        return HT_OK;
    return flush(self, error);
}

static char *prepare_last(ht_sink *sink, const ht_record *record)
{
    result_file *self = (result_file *)sink;
    ht_text text;
    FILE *out = ht_text_open(&text);
    fflush(self->pending.stream);
    if (record->type != HT_RECORD_POINT) /* many points are prepared at once, and each would repeat these lines */
        fputs(self->pending.data, out);
    ht_print_tagged(out, record, self->tag);
    return ht_text_close(&text);
}

static void write_last(ht_sink *sink, const char *lines)
{
    const int descriptor = ((result_file *)sink)->descriptor;
    if (start_a_line(descriptor))
        write_all(descriptor, lines, strlen(lines));
}

/* Locks bind only those who ask, and some file systems have none. So the launch looks whether its records are there. */
static ht_status check_kept(const result_file *self, ht_error *error)
{
    struct stat file;
    ht_lock_wait(self->descriptor, HT_LOCK_WRITE, F_WRLCK);
    if (fstat(self->descriptor, &file) != 0)
        return cannot_write(self->path, error);
    int64_t kept_bytes = file.st_size - self->old_bytes;
    if (self->tag && kept_bytes != self->own_bytes &&
        (kept_bytes = ht_shared_file_tidy(self->descriptor, self->tag)) < 0)
        return cannot_write(self->path, error);
    if (file.st_nlink > 0 && kept_bytes == self->own_bytes)
        return HT_OK;
    return ht_fail(error, HT_FAILED,
                   "the result file %s was changed or removed while this job wrote it, so its records may be lost\n"
                   "  give each job a file of its own; cat joins them",
                   self->path);
}

static ht_status close_file(ht_sink *sink, ht_error *error)
{
    result_file *self = (result_file *)sink;
    ht_status status = self->replacing ? HT_OK : flush(self, error);
    if (!status && self->is_plain && self->own_bytes > 0)
        status = check_kept(self, error);
    /* Network file systems report a full disk or quota as late as this. */
    if (close(self->descriptor) != 0 && !status)
        status = cannot_write(self->path, error);
    free(ht_text_close(&self->pending));
    free(self);
    return status;
}

static ht_status claim(result_file *self, ht_file_mode mode, ht_error *error)
{
    if (!ht_lock_try(self->descriptor, HT_LOCK_LAUNCH, mode == HT_FILE_APPEND ? F_RDLCK : F_WRLCK))
        return in_use(self->path, error);
    ht_lock_wait(self->descriptor, HT_LOCK_WRITE, F_WRLCK);
    self->old_bytes = lseek(self->descriptor, 0, SEEK_END);
    const ht_status status = ht_file_kind_check(self->descriptor, self->path, HT_KIND_RESULTS, error);
    ht_lock_wait(self->descriptor, HT_LOCK_WRITE, F_UNLCK);
    if (!status && self->old_bytes > 0 && mode == HT_FILE_NEW)
        return ht_fail(error, HT_FAILED,
                       "the result file %s exists\n  choose another name, or give --force to replace it or --append to "
                       "add to it",
                       self->path);
    self->replacing = self->old_bytes > 0 && mode == HT_FILE_REPLACE;
    self->tag = mode == HT_FILE_APPEND ? ht_launch_tag_new() : 0;
    return status;
}

static bool names_plain_file(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

ht_status ht_result_file_open(const char *path, ht_file_mode mode, ht_sink **sink, ht_error *error)
{
    if (strcmp(path, "-") == 0) {
        *sink = ht_stdout_sink(HT_FORMAT_JSONL, true);
        return HT_OK;
    }
    result_file file = {{write_record, close_file, prepare_last, write_last}, path, .is_plain = names_plain_file(path)};
    file.descriptor = open(path, (file.is_plain ? O_RDWR | O_CREAT : O_WRONLY) | O_APPEND | O_CLOEXEC, 0666);
    if (file.descriptor < 0)
        return cannot_write(path, error);
    const ht_status status = file.is_plain ? claim(&file, mode, error) : HT_OK;
    if (status) {
        close(file.descriptor);
        return status;
    }
    result_file *self = memcpy(ht_new(1, sizeof file), &file, sizeof file);
    ht_text_open(&self->pending);
    *sink = &self->sink;
    return HT_OK;
}

ht_status ht_result_file_reserve(ht_reservation *self, const char *path, ht_file_mode mode, ht_error *error)
{
    if (!path || !names_plain_file(path))
        return HT_OK;
    const bool created = access(path, F_OK) != 0;
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return HT_OK; /* rank 0's host may be able to open it */
    *self = (ht_reservation){path, descriptor, created};
    return ht_lock_try(descriptor, HT_LOCK_RUN, mode == HT_FILE_APPEND ? F_RDLCK : F_WRLCK) ? HT_OK
                                                                                            : in_use(path, error);
}

void ht_result_file_release(ht_reservation *self, bool failed)
{
    if (!self->path)
        return;
    close(self->descriptor);
    /* NFS tells the true size only to one who opens the file anew. */
    const int descriptor = failed && self->created ? open(self->path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    if (ht_lock_try(descriptor, HT_LOCK_RUN, F_WRLCK) && ht_lock_try(descriptor, HT_LOCK_LAUNCH, F_WRLCK) &&
        lseek(descriptor, 0, SEEK_END) == 0)
        unlink(self->path);
    close(descriptor);
}
