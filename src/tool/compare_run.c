#include "tool/compare_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quote.h"
#include "compare/rounds.h"
#include "output/progress.h"
#include "tool/compare_shell.h"

#define RECORD_START "{\"type\":"
enum { SHOWN_BYTES = 8192 };

static const char *const FOLDERS[] = {"old", "new"};

typedef struct {
    char *const *commands;
    const ht_run_budget *budget;
    ht_results *results;
    char *folder; /* absolute, since a command may change its directory */
    uint64_t start_ns;
    ht_shell shell;
    ht_progress progress;
} trial;

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(errno));
}

static ht_status make_folders(trial *self, ht_error *error)
{
    const char *keep = self->budget->keep, *temporary = getenv("TMPDIR");
    char *name = keep ? ht_format("%s", keep)
                      : ht_format("%s/halftrip-compare-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    const bool made = keep ? mkdir(name, 0777) == 0 || errno == EEXIST : mkdtemp(name) != NULL;
    self->folder = made ? realpath(name, NULL) : NULL;
    ht_status status = self->folder ? HT_OK : cannot_write(name, error);
    for (int side = 0; !status && side < HT_SIDES; side++) {
        char *path = ht_format("%s/%s", self->folder, FOLDERS[side]);
        if (mkdir(path, 0777) != 0)
            status = errno == EEXIST ? ht_fail(error, HT_FAILED, "%.400s exists\n  give --keep another folder", path)
                                     : cannot_write(path, error);
        free(path);
    }
    free(name);
    return status;
}

/* Only those that are empty go. */
static void remove_folders(trial *self)
{
    for (int side = 0; self->folder && side < HT_SIDES; side++) {
        char *path = ht_format("%s/%s", self->folder, FOLDERS[side]);
        rmdir(path);
        free(path);
    }
    if (self->folder && !self->budget->keep)
        rmdir(self->folder);
    free(self->folder);
}

/* The end of it, where the cause usually is. */
static void show_output(FILE *file)
{
    if (fseek(file, -SHOWN_BYTES, SEEK_END) != 0)
        fseek(file, 0, SEEK_SET);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0; fputc('\n', stderr)) {
        line[strcspn(line, "\r\n")] = '\0';
        ht_quote_terminal(stderr, line);
    }
    free(line);
}

/* Copies records, without what a launcher has put before and between them; or else all. Returns whether it did. */
static bool copy_output(FILE *from, FILE *to, bool only_records)
{
    fseek(from, 0, SEEK_SET);
    char *line = NULL;
    size_t capacity = 0;
    bool copied = false;
    for (ssize_t length = 0; (length = getline(&line, &capacity, from)) > 0;) {
        const char *start = only_records ? strstr(line, RECORD_START) : line;
        if (start)
            fwrite(start, 1, (size_t)(line + length - start), to);
        copied |= start != NULL;
    }
    free(line);
    return copied;
}

/* Leaves the launch in `file`: what its workers appended, or else what it printed. */
static ht_status run_into(trial *self, ht_shell_job *job, FILE *file, ht_error *error)
{
    ht_status status = ht_shell_run(&self->shell, job, error);
    const bool has_records = fseek(file, 0, SEEK_END) == 0 && (ftell(file) > 0 || copy_output(job->out, file, true));
    /* halftrip's own statuses mean nothing from another program. A link scan that finds a fault has still measured. */
    const int code = job->exit_status;
    if (!status && code != HT_OK && !(has_records && code == HT_VERDICT))
        status = ht_fail(error, has_records && (code == HT_CORRUPT || code == HT_STALLED) ? code : HT_FAILED,
                         "exited with status %d", code);
    if (!status && !has_records && !copy_output(job->out, file, false))
        status = ht_fail(error, HT_FAILED, "printed no results");
    if (status && !self->shell.stopped_by) {
        ht_progress_clear(&self->progress);
        show_output(fseek(job->err, 0, SEEK_END) == 0 && ftell(job->err) > 0 ? job->err : job->out);
    }
    return status;
}

static FILE *scratch_file(void)
{
    return ht_must(fdopen(memfd_create("output", MFD_CLOEXEC), "r"));
}

static void name_command(const trial *self, int side, ht_error *error)
{
    ht_text text;
    ht_quote_terminal(ht_text_open(&text), self->commands[side]);
    ht_error_prefix(error, "%s's command (%.300s) ", HT_SIDE_NAMES[side], ht_text_close(&text));
    free(text.data);
}

static ht_status launch(trial *self, int side, const char *path, ht_error *error)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return cannot_write(path, error);
    ht_shell_job job = {self->commands[side], path, self->budget->time_ns, scratch_file(), .err = scratch_file()};
    ht_status status = run_into(self, &job, file, error);
    if (status)
        name_command(self, side, error);
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && !status)
        status = cannot_write(path, error);
    fclose(job.out);
    fclose(job.err);
    return status;
}

static ht_status load(trial *self, int side, const char *path, ht_error *error)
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

static ht_status play(void *context, size_t round, int first, const char **stop, ht_error *error)
{
    trial *self = context;
    char *paths[HT_SIDES];
    for (int side = 0; side < HT_SIDES; side++)
        paths[side] = ht_format("%s/%s/launch-%zu", self->folder, FOLDERS[side], round);
    ht_status status = HT_OK;
    for (int side = first, turn = 0; !status && turn < HT_SIDES; side = !side, turn++) {
        ht_progress_show(&self->progress, "launch %zu of up to %zu: %s", round, (size_t)self->budget->launches,
                         HT_SIDE_NAMES[side]);
        status = launch(self, side, paths[side], error);
    }
    ht_progress_clear(&self->progress);
    for (int side = 0; !status && side < HT_SIDES; side++)
        status = load(self, side, paths[side], error);
    for (int side = 0; side < HT_SIDES; side++) {
        if (status || !self->budget->keep)
            unlink(paths[side]);
        free(paths[side]);
    }

    if ((HT_MONOTONIC_CLOCK.now_ns() - self->start_ns) / round * (round + 1) > self->budget->time_ns)
        *stop = "the budget of time was spent";
    if (!self->shell.stopped_by || (status && round == 1))
        return status;
    *stop = "a signal came";
    return HT_OK;
}

ht_status ht_compare_commands(char *const *commands, const ht_run_budget *budget, double threshold, ht_results *results,
                              ht_comparison *comparison, ht_error *error)
{
    trial self = {commands, budget, results, .start_ns = HT_MONOTONIC_CLOCK.now_ns(),
                  .progress = {.wanted = ht_progress_is_wanted()}};
    for (int side = 0; side < HT_SIDES; side++)
        results[side] = (ht_results){.name = commands[side]};
    ht_shell_open(&self.shell);
    ht_status status = make_folders(&self, error);
    if (!status) {
        const ht_rounds rounds = {threshold, budget->launches, budget->seed, play, &self, results};
        status = ht_compare_rounds(&rounds, comparison, error);
    }
    if (status)
        ht_comparison_free(comparison);
    remove_folders(&self);
    if (!status && self.shell.stopped_by)
        status = ht_fail(error, HT_FAILED, "compare was ended by a signal: %s", strsignal(self.shell.stopped_by));
    ht_shell_close(&self.shell);
    return status;
}
