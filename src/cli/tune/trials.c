#include "cli/tune/trials.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/launch/output.h"
#include "common/base/clock.h"
#include "common/environment/secrets.h"
#include "worker/request.h"

#define MESSAGE_START "halftrip: "

static const char *const NAMES[] = {
    [HT_TRIAL_WITHOUT] = "without", [HT_TRIAL_WITH] = "with", [HT_TRIAL_RACE] = "race", [HT_TRIAL_CHECK] = "check"};

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write %.400s: %s", path, strerror(errno));
}

char *ht_absolute_path(const char *path)
{
    char *here = *path == '/' ? NULL : getcwd(NULL, 0),
         *whole = ht_format("%s%s%s", here ? here : "", here ? "/" : "", path);
    free(here);
    return whole;
}

ht_status ht_trials_open(ht_trials *trials, ht_error *error)
{
    trials->progress.wanted = ht_progress_is_wanted();
    trials->start_ns = HT_MONOTONIC_CLOCK.now_ns();
    setenv(HT_PROGRESS_VARIABLE, "0", 1);
    char *folder = trials->keep ? ht_format("%s", trials->keep) : ht_format("%s.launches-XXXXXX", trials->output);
    const bool is_made = trials->keep ? mkdir(folder, 0777) == 0 || errno == EEXIST : mkdtemp(folder) != NULL;
    const ht_status status = is_made ? HT_OK : cannot_write(folder, error);
    trials->folder = is_made ? ht_absolute_path(folder) : NULL;
    free(folder);
    for (size_t kind = 0; is_made && kind < HT_TRIAL_CHECK; kind++) {
        ht_words_add(&trials->saved, "%s/%s.jsonl", trials->folder, NAMES[kind]);
        if (access(trials->saved.items[kind], F_OK) == 0)
            return ht_fail(error, HT_FAILED, "%.400s exists\n  give --keep another folder", trials->saved.items[kind]);
    }
    return status;
}

static void remove_rules(ht_trials *self)
{
    for (size_t i = 0; i < HT_MAX_RULE_FILES; i++) {
        if (self->paths[i])
            unlink(self->paths[i]);
        free(self->paths[i]);
        free(self->texts[i]);
        self->paths[i] = self->texts[i] = NULL;
    }
    ht_words_free(&self->settings);
}

void ht_trials_close(ht_trials *trials)
{
    remove_rules(trials);
    for (size_t i = 0; !trials->keep && i < trials->saved.count; i++)
        unlink(trials->saved.items[i]);
    if (trials->folder && !trials->keep)
        rmdir(trials->folder);
    ht_words_free(&trials->saved);
    free(trials->folder);
    free(trials->last_output);
}

/* Each has a new name, since other hosts may have an earlier file's contents in their caches. */
static ht_status write_rules(ht_trials *self, size_t file, ht_error *error)
{
    char *name = ht_format("%s.trial-XXXXXX", self->output), *path = ht_absolute_path(name);
    free(name);
    const int descriptor = mkstemp(path);
    const bool is_written = descriptor >= 0 && dprintf(descriptor, "%s", self->texts[file]) >= 0;
    const ht_status status =
        descriptor >= 0 && close(descriptor) == 0 && is_written ? HT_OK : cannot_write(path, error);
    if (descriptor >= 0)
        self->paths[file] = path;
    else
        free(path);
    return status;
}

ht_status ht_trials_install(void *context, const ht_rules *rules, bool is_proof, ht_error *error)
{
    ht_trials *self = context;
    remove_rules(self);
    for (int side = 0; is_proof && side < HT_SIDES; side++)
        unlink(self->saved.items[side]);
    ht_status status = self->selection->format->write(self->selection, rules, self->texts, error);
    for (size_t file = 0; !status && file < HT_MAX_RULE_FILES && self->texts[file]; file++)
        status = write_rules(self, file, error);
    ht_rules_settings(self->selection, rules, self->paths, &self->settings);
    return self->fatal = status;
}

static void add_option(ht_words *arguments, const char *option, const char *value)
{
    ht_words_add(arguments, "%s", option);
    ht_words_add(arguments, "%s", value);
}

static ht_words arguments_of(const ht_trials *self, const ht_trial *trial)
{
    ht_words arguments = {0};
    const ht_collective_info *collective = &HT_COLLECTIVES[trial->collective];
    ht_words_add(&arguments, "%s", collective->name);
    add_option(&arguments, "--sizes", trial->sizes);
    add_option(&arguments, "--algorithm", trial->algorithms);
    add_option(&arguments, "--label", NAMES[trial->kind]);
    add_option(&arguments, "--timeout", ht_label_value(self->timeout_ns, HT_UNIT_NS).text);
    ht_words_add(&arguments, "--seed=%zu", self->launches);
    if (self->start)
        add_option(&arguments, "--start", ht_name(&HT_START_NAMES, self->start));
    if (trial->kind != HT_TRIAL_CHECK) {
        add_option(&arguments, "--time", ht_label_value(self->time_ns, HT_UNIT_NS).text);
        add_option(&arguments, "--pool", NAMES[trial->kind]);
    } else {
        ht_words_extend(&arguments, (char *[]){"--iterations=1", "--warmup=0", "--type=double", NULL});
        ht_words_add(&arguments, "%s", collective->shape.root ? "--root=rotate" : "--in-place");
    }
    ht_words_extend(&arguments, (char *[]){"--format=jsonl", "--no-warnings", NULL});
    return arguments;
}

static void show_progress(ht_trials *self, const ht_trial *trial)
{
    const char *name = HT_COLLECTIVES[trial->collective].name;
    const double spent_s = (double)(HT_MONOTONIC_CLOCK.now_ns() - self->start_ns) / 1e9;
    if (trial->kind != HT_TRIAL_RACE) {
        ht_progress_show(&self->progress, "%.0f s: %s the rules for %s: round %zu", spent_s,
                         trial->kind == HT_TRIAL_CHECK ? "checking" : "proving", name, trial->round);
        return;
    }
    self->raced += trial->collective != self->racing;
    self->racing = trial->collective;
    size_t left = 0;
    for (const char *at = trial->algorithms; (at = strchr(at + 1, '@'));)
        left++;
    ht_label contenders = {"all algorithms"};
    if (trial->round > 1)
        snprintf(contenders.text, sizeof contenders.text, "%zu left", left);
    ht_progress_show(&self->progress, "%.0f s: racing %s (%zu of %zu): launch %zu, %s", spent_s, name, self->raced,
                     self->collectives, trial->round, contenders.text);
}

/* The worker's own first message says more than the launcher's status. */
static void explain(ht_trials *self, FILE *printed, ht_status status, ht_error *error)
{
    ht_text text;
    FILE *all = ht_text_open(&text);
    ht_sort_output(printed, all, all);
    self->last_output = ht_mask_secrets(ht_text_close(&text));
    free(text.data);
    const char *message = strstr(self->last_output, MESSAGE_START);
    if (message && !ht_starts_with(message, MESSAGE_START "stopped by a signal")) {
        message += strlen(MESSAGE_START);
        ht_error_set(error, "%.*s", (int)strcspn(message, "\n"), message);
    } else if (!error->message[0]) {
        ht_error_set(error, "the launcher exited with status %d", (int)status);
    }
}

static ht_status take_records(ht_trials *self, FILE *printed, ht_trial_kind kind, ht_results *results, ht_error *error)
{
    FILE *records = ht_scratch_file();
    ht_status status = HT_OK;
    if (!ht_sort_output(printed, records, NULL))
        status = ht_fail(error, HT_FAILED, "the launcher did not pass the job's output on");
    const char *path = kind < self->saved.count ? self->saved.items[kind] : NULL;
    FILE *saved = !status && path ? fopen(path, "ae") : NULL;
    if (saved)
        ht_sort_output(records, saved, NULL);
    if (!status && path && (!saved || fclose(saved) != 0))
        status = cannot_write(path, error);
    rewind(records);
    if (!status)
        status = ht_read_stream(records, "the job's output", ht_results_keep, results, error);
    fclose(records);
    return status;
}

/* Warnings of the set-up are the same in every launch, and so is the start of calls from here on. */
static void follow_first(ht_trials *self, const ht_saved_launch *launch)
{
    const char *start = launch->table_count > 0 ? launch->tables->test->start : NULL;
    if (start && !self->start)
        self->start = (ht_start)ht_names_find(&HT_START_NAMES, start);
    for (const ht_record *note = launch->notes; note < launch->notes + launch->note_count; note++) {
        if (note->type != HT_RECORD_WARNING)
            continue;
        char *text = ht_warning_text(note->as.note.code, note->as.note.message);
        ht_progress_clear(&self->progress);
        fputs(text, stderr);
        free(text);
    }
}

static ht_status run(ht_trials *self, const ht_trial *trial, ht_process *process, ht_error *error)
{
    ht_words arguments = arguments_of(self, trial);
    ht_plan_list list = {0};
    ht_status status = ht_request_read(arguments.items, NULL, &list, error);
    if (!status)
        status = ht_job_command(self->layout, &arguments, &list, process, error);
    ht_plan_list_free(&list);
    ht_words_free(&arguments);
    if ((self->fatal = status))
        return status;

    const char *race_setting = self->selection->format->race_setting;
    if (trial->kind == HT_TRIAL_RACE && race_setting && self->selection->present)
        ht_words_add(&process->settings, "%s", race_setting);
    if (trial->kind == HT_TRIAL_WITH || trial->kind == HT_TRIAL_CHECK)
        ht_words_extend(&process->settings, self->settings.items);
    show_progress(self, trial);
    status = ht_process_run(process, error);
    if (ht_process_was_interrupted())
        return self->fatal = ht_fail(error, HT_FAILED, "tune was ended by a signal, and has written no rules");
    if (status)
        explain(self, process->err, status, error);
    return status;
}

ht_status ht_trials_launch(void *context, const ht_trial *trial, ht_results *results, ht_error *error)
{
    ht_trials *self = context;
    free(self->last_output);
    self->last_output = NULL;
    self->launches++;
    ht_process process = {.out = ht_scratch_file(), .err = ht_scratch_file()};
    ht_status status = run(self, trial, &process, error);
    const size_t earlier = results->count;
    ht_error unread;
    ht_progress_clear(&self->progress);
    const ht_status taken =
        self->fatal ? HT_OK : take_records(self, process.out, trial->kind, results, status ? &unread : error);
    /* Libraries also crash and hang as they shut down, which says nothing of an algorithm. */
    if (status && !self->fatal && !taken && results->count > earlier && results->launches[earlier].end.complete)
        status = HT_OK;
    if (!status && taken)
        status = self->fatal = taken;
    if (!status && !self->has_measured)
        follow_first(self, &results->launches[results->count - 1]);
    self->has_measured |= !status;
    fclose(process.out);
    fclose(process.err);
    ht_process_free(&process);
    return self->fatal ? HT_USAGE : status;
}

ht_status ht_trials_ask_selection(const ht_worker *worker, ht_selection_rules *selection, ht_error *error)
{
    ht_process process = {.out = ht_scratch_file()};
    ht_status status = ht_query_command(worker, &process, error);
    ht_words_extend(&process.words, (char *[]){"algorithms", "--selection", NULL});
    if (!status)
        status = ht_process_run(&process, error);
    rewind(process.out);
    if (!status)
        status = ht_selection_rules_read(selection, process.out, error);
    fclose(process.out);
    ht_process_free(&process);
    return status;
}
