#include "cli/compare_turns.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/launch/output.h"
#include "common/base/arith.h"
#include "common/base/clock.h"
#include "common/base/quote.h"
#include "common/environment/secrets.h"

enum { SHOWN_BYTES = 8192, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

/* Without limits from the user. Once a large difference is ruled out, the search for a small one is not worth a long
 * wait. */
enum { USUAL_LAUNCHES = 200, PATIENT_LAUNCHES = 30 };
#define USUAL_TIME_NS UINT64_C(600000000000)
#define PATIENT_TIME_NS UINT64_C(80000000000)

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(errno));
}

static ht_status make_folders(ht_turns *self, ht_error *error)
{
    const char *keep = self->budget.keep, *temporary = getenv("TMPDIR");
    char *name = keep ? ht_format("%s", keep)
                      : ht_format("%s/halftrip-compare-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    const bool made = keep ? mkdir(name, 0777) == 0 || errno == EEXIST : mkdtemp(name) != NULL;
    self->folder = made ? realpath(name, NULL) : NULL;
    ht_status status = self->folder ? HT_OK : cannot_write(name, error);
    for (size_t side = 0; !status && side < self->count; side++) {
        char *path = ht_format("%s/%s", self->folder, self->folders[side]);
        if (mkdir(path, 0777) != 0)
            status = errno == EEXIST ? ht_fail(error, HT_FAILED, "%.400s exists\n  give --keep another folder", path)
                                     : cannot_write(path, error);
        free(path);
    }
    free(name);
    return status;
}

/* Only those that are empty go. */
static void remove_folders(ht_turns *self)
{
    for (size_t side = 0; self->folder && side < self->count; side++) {
        char *path = ht_format("%s/%s", self->folder, self->folders[side]);
        rmdir(path);
        free(path);
    }
    if (self->folder && !self->budget.keep)
        rmdir(self->folder);
    free(self->folder);
}

/* The end of it, where the cause usually is. */
static void show_output(FILE *file)
{
    const long end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    fseek(file, 0, SEEK_SET);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (end - ftell(file) >= SHOWN_BYTES)
            continue;
        /* From its start, since a secret is known by the name before it. */
        line[ht_min(strcspn(line, "\r\n"), SHOWN_BYTES)] = '\0';
        char *masked = ht_mask_secrets(line);
        ht_quote_terminal(stderr, masked);
        fputc('\n', stderr);
        free(masked);
    }
    free(line);
}

/* Leaves the launch in `file`: what its workers appended, or else what it printed. */
static ht_status run_into(ht_turns *self, ht_shell_job *job, FILE *file, ht_attempt *result)
{
    ht_error *error = &result->error;
    ht_status status = ht_shell_run(&self->shell, job, error);
    const bool has_records = fseek(file, 0, SEEK_END) == 0 && (ftell(file) > 0 || ht_sort_output(job->out, file, NULL));
    /* halftrip's own statuses mean nothing from another program. A link scan that finds a fault has still measured. */
    const int code = job->exit_status;
    if (!status && code != HT_OK && !(has_records && ht_status_is_measured((ht_status)code)))
        status = ht_fail(error, has_records && (code == HT_CORRUPT || code == HT_STALLED) ? code : HT_FAILED,
                         "exited with status %d", code);
    const bool mistyped = !has_records && (code == HT_USAGE || code == SHELL_CANNOT_EXECUTE || code == SHELL_NOT_FOUND);
    result->broke = status && job->started && !mistyped && !self->shell.stopped_by;
    result->has_records = has_records;
    if (!status && !has_records)
        ht_sort_output(job->out, NULL, file);
    if (!status && ftell(file) == 0)
        status = ht_fail(error, HT_FAILED, "printed no results");
    if (status && !self->shell.stopped_by) {
        ht_progress_clear(&self->progress);
        show_output(fseek(job->err, 0, SEEK_END) == 0 && ftell(job->err) > 0 ? job->err : job->out);
    }
    return status;
}

static void name_command(const ht_turns *self, size_t side, ht_error *error)
{
    ht_text text;
    ht_quote_terminal(ht_text_open(&text), self->results[side].name);
    ht_error_prefix(error, "%s (%.300s) ", self->names[side], ht_text_close(&text));
    free(text.data);
}

static ht_status launch(ht_turns *self, size_t side, const char *open_sizes, ht_attempt *result)
{
    FILE *file = fopen(result->path, "wxe");
    if (!file)
        return cannot_write(result->path, &result->error);
    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    ht_shell_job job = {self->commands[side],     result->path,
                        self->budget.time_ns,     ht_scratch_file(),
                        .err = ht_scratch_file(), .open_sizes = open_sizes};
    ht_status status = run_into(self, &job, file, result);
    result->took_ns = HT_MONOTONIC_CLOCK.now_ns() - start_ns;
    if (status)
        name_command(self, side, &result->error);
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && !status)
        status = cannot_write(result->path, &result->error);
    fclose(job.out);
    fclose(job.err);
    return status;
}

ht_status ht_turns_load(ht_turns *self, size_t side, const char *path, ht_error *error)
{
    const ht_status status = ht_results_load(&self->results[side], path, error);
    FILE *file = status ? fopen(path, "re") : NULL;
    if (file) {
        show_output(file);
        fclose(file);
    }
    if (status) {
        ht_error_prefix(error, "printed the above, which cannot be read as results\n  ");
        name_command(self, side, error);
    }
    return status;
}

ht_status ht_turns_open(ht_turns *self, ht_error *error)
{
    ht_run_budget *budget = &self->budget;
    self->has_limits = budget->launches || budget->time_ns;
    budget->launches = budget->launches ? budget->launches : USUAL_LAUNCHES;
    budget->time_ns = budget->time_ns ? budget->time_ns : USUAL_TIME_NS;
    self->start_ns = HT_MONOTONIC_CLOCK.now_ns();
    self->progress.wanted = ht_progress_is_wanted();
    for (size_t side = 0; side < self->count; side++)
        self->results[side] = (ht_results){.name = ht_mask_secrets(self->commands[side])};
    ht_shell_open(&self->shell);
    return make_folders(self, error);
}

void ht_turns_launch(ht_turns *self, size_t round, size_t side, const char *open_sizes, ht_attempt *result)
{
    ht_progress_show(&self->progress, "launch %zu of up to %zu: %s", round, (size_t)self->budget.launches,
                     self->names[side]);
    result->path = ht_format("%s/%s/launch-%zu", self->folder, self->folders[side], round);
    result->status = launch(self, side, open_sizes, result);
}

void ht_turns_end_round(const ht_turns *self, ht_attempt *attempts, bool counts)
{
    for (ht_attempt *attempt = attempts; attempt < attempts + self->count; attempt++) {
        const bool left_nothing = attempt->status && !attempt->has_records;
        if (attempt->path && (!counts || left_nothing || !self->budget.keep))
            unlink(attempt->path);
        free(attempt->path);
    }
}

bool ht_turns_are_out_of_time(const ht_turns *self, size_t round)
{
    return (HT_MONOTONIC_CLOCK.now_ns() - self->start_ns) / round * (round + 1) > self->budget.time_ns;
}

bool ht_turns_have_waited(const ht_turns *self, size_t round)
{
    return !self->has_limits && round >= PATIENT_LAUNCHES &&
           HT_MONOTONIC_CLOCK.now_ns() - self->start_ns > PATIENT_TIME_NS;
}

ht_status ht_turns_close(ht_turns *self, ht_status status, ht_error *error)
{
    remove_folders(self);
    if (!status && self->shell.stopped_by)
        status = ht_fail(error, HT_FAILED, "compare was ended by a signal: %s", strsignal(self->shell.stopped_by));
    ht_shell_close(&self->shell);
    return status;
}
