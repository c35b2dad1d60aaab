#include "cli/compare_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/compare/rounds.h"
#include "cli/compare_shell.h"
#include "cli/compare_steering.h"
#include "cli/launch/output.h"
#include "common/base/arith.h"
#include "common/base/clock.h"
#include "common/base/quote.h"
#include "common/environment/secrets.h"
#include "common/output/progress.h"

enum { SHOWN_BYTES = 8192, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

/* Without limits from the user. Once a slowdown is ruled out, the search for a smaller one is not worth a long wait. */
enum { USUAL_LAUNCHES = 200, PATIENT_LAUNCHES = 30 };
#define USUAL_TIME_NS UINT64_C(600000000000)
#define PATIENT_TIME_NS UINT64_C(80000000000)

static const char *const FOLDERS[] = {"old", "new"};

typedef struct {
    char *const *commands;
    const ht_run_budget *budget;
    ht_results *results;
    char *folder; /* absolute, since a command may change its directory */
    uint64_t start_ns;
    ht_shell shell;
    ht_progress progress;
    ht_criteria criteria;
    ht_error failure; /* of NEW's command */
    bool has_limits;  /* from the user */
    ht_steering steering;
} trial;

/* Of one command, in one round. */
typedef struct {
    char *path;
    ht_status status;
    ht_error error;
    uint64_t took_ns;
    bool has_records;
    bool broke; /* it crashed, stalled or delivered wrong data, and was not just mistyped or interrupted */
} attempt;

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
static ht_status run_into(trial *self, ht_shell_job *job, FILE *file, attempt *result)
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

static void name_command(const trial *self, int side, ht_error *error)
{
    ht_text text;
    ht_quote_terminal(ht_text_open(&text), self->results[side].name);
    ht_error_prefix(error, "%s's command (%.300s) ", HT_SIDE_NAMES[side], ht_text_close(&text));
    free(text.data);
}

static ht_status launch(trial *self, int side, attempt *result)
{
    FILE *file = fopen(result->path, "wxe");
    if (!file)
        return cannot_write(result->path, &result->error);
    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    ht_shell_job job = {self->commands[side],     result->path,
                        self->budget->time_ns,    ht_scratch_file(),
                        .err = ht_scratch_file(), .open_sizes = self->steering.open_sizes};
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

/* Loads a round's launches. A failure of NEW's alone is an answer, and not an error. */
static ht_status take_round(trial *self, const attempt *attempts, ht_error *error)
{
    const attempt *before = &attempts[HT_OLD], *after = &attempts[HT_NEW];
    /* Where OLD needs most of the time too, running out of it says nothing about NEW. */
    const bool short_of_time = after->took_ns > self->budget->time_ns && before->took_ns > self->budget->time_ns / 2;
    if (before->status || (after->status && (!after->broke || short_of_time))) {
        const attempt *failed = before->status ? before : after;
        *error = failed->error;
        return failed->status;
    }
    const ht_status status = load(self, HT_OLD, before->path, error);
    if (status || !after->status)
        return status ? status : load(self, HT_NEW, after->path, error);

    ht_error unreadable; /* what a crash has left only adds detail */
    if (after->has_records)
        ht_results_load(&self->results[HT_NEW], after->path, &unreadable);
    ht_error_set(&self->failure, "%.900s, while OLD's worked", after->error.message);
    self->criteria.failure = self->failure.message;
    return HT_OK;
}

static ht_status play(void *context, size_t round, int first, const char **stop, ht_error *error)
{
    trial *self = context;
    attempt attempts[HT_SIDES] = {0};
    for (int side = 0; side < HT_SIDES; side++)
        attempts[side].path = ht_format("%s/%s/launch-%zu", self->folder, FOLDERS[side], round);
    for (int side = first, turn = 0; turn < HT_SIDES; side = !side, turn++) {
        ht_progress_show(&self->progress, "launch %zu of up to %zu: %s", round, (size_t)self->budget->launches,
                         HT_SIDE_NAMES[side]);
        attempts[side].status = launch(self, side, &attempts[side]);
        if (attempts[side].status && !(side == HT_NEW && attempts[side].broke))
            break;
    }
    ht_progress_clear(&self->progress);
    const ht_status status = take_round(self, attempts, error);
    for (int side = 0; side < HT_SIDES; side++) {
        const bool left_nothing = attempts[side].status && !attempts[side].has_records;
        if (status || left_nothing || !self->budget->keep)
            unlink(attempts[side].path);
        free(attempts[side].path);
    }

    if (!status)
        ht_steering_check(&self->steering, self->results);
    if ((HT_MONOTONIC_CLOCK.now_ns() - self->start_ns) / round * (round + 1) > self->budget->time_ns)
        *stop = "the budget of time was spent";
    if (self->criteria.failure)
        *stop = "NEW's command failed";
    if (!self->shell.stopped_by || (status && round == 1))
        return status;
    *stop = "a signal came";
    return HT_OK;
}

static const char *review(void *context, size_t round, const ht_comparison *comparison)
{
    trial *self = context;
    ht_steering_choose(&self->steering, comparison);
    const bool has_waited = round >= PATIENT_LAUNCHES && HT_MONOTONIC_CLOCK.now_ns() - self->start_ns > PATIENT_TIME_NS;
    return has_waited && !self->has_limits ? "a slowdown had been ruled out; --time searches on for a smaller one"
                                           : NULL;
}

ht_status ht_compare_commands(char *const *commands, const ht_run_budget *given, ht_criteria criteria,
                              ht_results *results, ht_comparison *comparison, ht_error *error)
{
    const ht_run_budget *budget =
        &(ht_run_budget){given->launches ? given->launches : USUAL_LAUNCHES,
                         given->time_ns ? given->time_ns : USUAL_TIME_NS, given->seed, given->keep};
    trial self = {commands,
                  budget,
                  results,
                  .start_ns = HT_MONOTONIC_CLOCK.now_ns(),
                  .progress = {.wanted = ht_progress_is_wanted()},
                  .criteria = criteria,
                  .has_limits = given->launches || given->time_ns};
    for (int side = 0; side < HT_SIDES; side++)
        results[side] = (ht_results){.name = ht_mask_secrets(commands[side])};
    ht_shell_open(&self.shell);
    ht_status status = make_folders(&self, error);
    if (!status) {
        const ht_rounds rounds = {&self.criteria, budget->launches, budget->seed, play, &self, results, review};
        status = ht_compare_rounds(&rounds, comparison, error);
    }
    if (status)
        ht_comparison_free(comparison);
    remove_folders(&self);
    free(self.steering.open_sizes);
    if (!status && self.shell.stopped_by)
        status = ht_fail(error, HT_FAILED, "compare was ended by a signal: %s", strsignal(self.shell.stopped_by));
    ht_shell_close(&self.shell);
    return status;
}
