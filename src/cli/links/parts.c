#include "cli/links/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/launch/hosts.h"
#include "cli/launch/output.h"
#include "common/fabric/scan_options.h"
#include "worker/request.h"

/* Without --timeout. A false stall costs only a launch, since the pair is tried again with more patience. */
#define BRIEF_TIMEOUT_NS UINT64_C(4000000000)
enum { LAUNCHES_IN_A_TIMEOUT = 3, PATIENCE = 2, SLOW_START_PATIENCE = 8 };

#define RECORD_OF(type) "{\"type\":\"" type "\""

typedef struct {
    ht_scan_job *job;
    ht_rail_scan *scan;
} launching;

/*
 * Copies the part's whole records, and the launcher's other lines unless `rest` is NULL. A stall is no news here, so an
 * end is added where it lacks one: a reader would warn. Returns how its own end record begins, or NULL.
 */
static const char *copy_part(const ht_scan_job *job, const ht_scan_part *part, bool with_points, FILE *records,
                             FILE *rest)
{
    static const char COMPLETE[] = RECORD_OF("end") ",\"complete\":true";
    const char *ending = NULL;
    char *line = NULL;
    size_t capacity = 0;
    fseek(job->printed, part->begin, SEEK_SET);
    while (ftell(job->printed) < part->end && getline(&line, &capacity, job->printed) > 0) {
        const char *record = ht_record_in(line);
        if (!record && rest)
            fputs(line, rest);
        /* A line that was cut off goes on into the next launch's. */
        if (!record || !strchr(record, '\n') || ftell(job->printed) > part->end ||
            ht_starts_with(record, RECORD_OF("partial")))
            continue;
        if (ht_starts_with(record, RECORD_OF("end")))
            ending = ht_starts_with(record, COMPLETE) ? COMPLETE : "";
        if ((with_points || !ht_starts_with(record, RECORD_OF("point"))) && (!ending || *ending))
            fputs(record, records);
    }
    if (ftell(records) > 0 && (!ending || !*ending))
        fprintf(records, "%s}\n", COMPLETE);
    free(line);
    return ending;
}

static ht_status read_copy(FILE *records, ht_visitor *visit, void *context, ht_error *error)
{
    ht_status status = HT_OK;
    if (fflush(records) != 0 || ferror(records))
        status = ht_fail(error, HT_FAILED, "there is no space for the scan's records among the temporary files");
    const bool has_records = ftell(records) > 0;
    rewind(records);
    if (!status && has_records)
        status = ht_read_stream(records, "the job's output", visit, context, error);
    fclose(records);
    return status;
}

ht_status ht_part_read(const ht_scan_job *job, const ht_scan_part *part, bool with_points, ht_visitor *visit,
                       void *context, ht_error *error)
{
    FILE *records = ht_must(tmpfile());
    copy_part(job, part, with_points, records, NULL);
    return read_copy(records, visit, context, error);
}

const ht_saved_launch *ht_part_launch(const ht_scan_part *part)
{
    return part->notes.count > 0 && part->notes.launches->table_count > 0 ? part->notes.launches : NULL;
}

/* Adds the user's arguments, but for the options among `dropped`. Returns whether --timeout is one of them. */
static bool pass_on(const ht_words *passed, const char *dropped, ht_words *arguments)
{
    const ht_flags all = ht_request_options();
    bool has_timeout = false;
    for (char *const *next = passed->items; *next;) {
        char *const *first = next;
        const int row = ht_is_option(*next) ? ht_flags_find(&all, *next) : -1;
        if (row < 0 || ht_flags_take(&all, &next, NULL, NULL, &(ht_error){""}))
            next = first + 1;
        char *name = ht_format(" %s ", row < 0 ? "-" : all.rows[row].name);
        has_timeout |= strcmp(name, " --timeout ") == 0;
        for (; !strstr(dropped, name) && first < next; first++)
            ht_words_add(arguments, "%s", *first);
        free(name);
    }
    free((void *)all.rows);
    return has_timeout;
}

static bool is_scan(ht_launch_purpose purpose)
{
    return purpose == HT_SCAN || purpose == HT_PATIENT_SCAN;
}

static uint64_t timeout_s(const ht_scan_job *job, ht_launch_purpose purpose)
{
    const uint64_t brief_ns = ht_max(BRIEF_TIMEOUT_NS, LAUNCHES_IN_A_TIMEOUT * job->inventory.took_ns);
    const uint64_t for_start = job->starts_slowly || purpose == HT_PATIENT_SCAN ? SLOW_START_PATIENCE : 1;
    return ht_divide_up(brief_ns, 1000000000) * for_start * (purpose == HT_PATIENT_TRIAL ? PATIENCE : 1);
}

static ht_words arguments_for(const launching *self, ht_launch_purpose purpose)
{
#define OUTPUT " --output --force --append --quiet --format --no-header --adapters "
    const ht_scan_job *job = self->job;
    const char *adapters = ht_links_options_of(job->list->plans)->adapters;
    ht_words arguments = {0};
    const bool has_timeout =
        pass_on(job->passed, is_scan(purpose) ? OUTPUT : OUTPUT "--iterations --topology ", &arguments);
#undef OUTPUT
    ht_words_extend(&arguments, (char *[]){"--as-part", "--format", "jsonl", "--no-warnings", "--adapters",
                                           (char *)(self->scan->rail->name ? self->scan->rail->name : adapters), NULL});
    if (!is_scan(purpose))
        ht_words_add(&arguments, "--iterations=1");
    if (!has_timeout)
        ht_words_add(&arguments, "--timeout=%" PRIu64 "s", timeout_s(job, purpose));
    return arguments;
}

/* For the whole job, the launcher stays as the user gave it. */
static ht_status command_for(const launching *self, const ht_scan_part *part, const ht_words *arguments,
                             ht_process *process, ht_error *error)
{
    const ht_scan_job *job = self->job;
    ht_words names = {0};
    uint64_t ranks_each = ht_links_options_of(job->list->plans)->all_ranks ? UINT64_MAX : 1;
    for (size_t host = 0; host < job->inventory.count; host++) {
        if (part->took_part[host]) {
            ht_words_add(&names, "%s", job->inventory.hosts[host].name);
            ranks_each = ht_min(ranks_each, job->inventory.hosts[host].ranks);
        }
    }
    const bool is_whole = names.count == job->inventory.count && job->inventory.silent.count == 0;
    const ht_status status =
        is_whole ? ht_job_command(job->layout, arguments, job->list, process, error)
                 : ht_job_command_on(job->layout, &names, ranks_each, arguments, job->list, process, error);
    ht_words_free(&names);
    if (!status)
        return HT_OK;
    ht_error_prefix(error, "the scan cannot go on without the hosts at fault: ");
    ht_error_append(error, "\n  take them out of the launcher's list, and scan again");
    return HT_STALLED;
}

/* The cover's number for a host of this launch, or -1. */
static int number_of(const launching *self, const ht_scan_part *part, const char *name)
{
    const int host = ht_inventory_find(&self->job->inventory, name);
    for (int i = 0; host >= 0 && part->took_part[host] && i < self->scan->count; i++)
        if (self->scan->hosts[i] == host)
            return i;
    return -1;
}

static ht_launch_outcome what_hung(const launching *self, const ht_scan_part *part)
{
    const ht_saved_launch *launch = part->notes.count ? part->notes.launches : NULL;
    for (size_t i = 0; launch && i < launch->note_count; i++) {
        const ht_note_record *note = &launch->notes[i].as.note;
        if (launch->notes[i].type != HT_RECORD_FINDING || !ht_text_is(note->code, "unreachable"))
            continue;
        const int from = number_of(self, part, note->from), to = number_of(self, part, note->to);
        if (from >= 0 && to >= 0 && from != to)
            return (ht_launch_outcome){HT_PAIR_HUNG, from, to, note->bytes > 0 ? note->bytes : 0};
    }
    return (ht_launch_outcome){.kind = HT_JOB_BROKE};
}

/* Outside an allocation, srun takes other hosts for each launch. */
static ht_status check_hosts(const ht_inventory *inventory, const ht_scan_part *part, ht_error *error)
{
    const ht_list *hosts = &ht_part_launch(part)->run->hosts;
    const char *const *names = hosts->items;
    size_t asked = 0, met = 0;
    for (size_t host = 0; host < inventory->count; host++)
        asked += part->took_part[host];
    for (size_t i = 0; i < hosts->count; i++) {
        const int host = ht_inventory_find(inventory, names[i]);
        met += host >= 0 && part->took_part[host];
    }
    if (met == asked && met == hosts->count)
        return HT_OK;
    return ht_fail(error, HT_FAILED,
                   "a launch was meant for %zu hosts, and the launcher put it on %zu of them and on %zu others\n"
                   "  run it in an allocation, or give the launcher a fixed list of hosts",
                   asked, met, hosts->count - met);
}

static ht_launch_outcome run_part(const launching *self, ht_process *process, ht_scan_part *part)
{
    ht_scan_job *job = self->job;
    ht_error error;
    fseek(job->printed, 0, SEEK_END);
    part->begin = ftell(job->printed);
    ht_job_announce(process);
    const ht_status status = ht_process_run(process, &error);
    fseek(job->printed, 0, SEEK_END);
    part->end = ftell(job->printed);

    FILE *records = ht_must(tmpfile());
    const char *ending = copy_part(job, part, false, records, stderr);
    part->is_complete = ending && *ending; /* some libraries hang or crash once the scan is over */
    job->status = read_copy(records, ht_results_keep, &part->notes, &job->error);
    /* A worker that ends its own launch has said why, and would say so on any hosts. */
    const bool is_final =
        ht_process_was_interrupted() || status == HT_USAGE || status == HT_CORRUPT || (ending && !*ending);
    if (!job->status && is_final) {
        job->status = status ? status : HT_FAILED;
        job->error = error;
    }
    if (!job->status && !status && !ending)
        job->status = ht_fail(
            &job->error, HT_FAILED,
            "the launcher did not pass the job's output on\n  to scan without it, start the worker under it yourself");
    if (!job->status && ht_part_launch(part) && (job->status = check_hosts(&job->inventory, part, &job->error))) {
        ht_results_free(&part->notes);
        part->notes = (ht_results){0};
    }
    if (job->status)
        return (ht_launch_outcome){.kind = HT_MUST_STOP};
    return part->is_complete ? (ht_launch_outcome){.kind = HT_GOT_THROUGH} : what_hung(self, part);
}

static void free_part(ht_scan_part *part)
{
    free(part->took_part);
    ht_results_free(&part->notes);
}

static void keep_part(ht_rail_scan *scan, const ht_scan_part *part)
{
    if (scan->part_count > 0 && !scan->parts[scan->part_count - 1].is_complete)
        free_part(&scan->parts[--scan->part_count]);
    scan->parts = ht_resize(scan->parts, scan->part_count + 1, sizeof *scan->parts);
    scan->parts[scan->part_count++] = *part;
}

static ht_launch_outcome launch(void *context, const int *hosts, int count, ht_launch_purpose purpose)
{
    const launching *self = context;
    ht_scan_job *job = self->job;
    if (job->status)
        return (ht_launch_outcome){.kind = HT_MUST_STOP};
    ht_scan_part part = {.took_part = ht_new(job->inventory.count, sizeof *part.took_part)};
    for (int i = 0; i < count; i++)
        part.took_part[self->scan->hosts[hosts[i]]] = true;
    ht_words arguments = arguments_for(self, purpose);
    ht_process process = {.out = job->printed};
    job->status = command_for(self, &part, &arguments, &process, &job->error);
    const ht_launch_outcome outcome =
        job->status ? (ht_launch_outcome){.kind = HT_MUST_STOP} : run_part(self, &process, &part);
    job->starts_slowly |= purpose == HT_PATIENT_SCAN && outcome.kind == HT_GOT_THROUGH;
    if (ht_part_launch(&part) && (is_scan(purpose) || job->status == HT_CORRUPT))
        keep_part(self->scan, &part);
    else
        free_part(&part);
    ht_process_free(&process);
    ht_words_free(&arguments);
    return outcome;
}

ht_rail_scan ht_scan_rail(ht_scan_job *job, const ht_rail *rail)
{
    ht_rail_scan scan = {rail, .hosts = ht_new(job->inventory.count, sizeof *scan.hosts)};
    for (size_t host = 0; !rail->unused && host < job->inventory.count; host++)
        if (ht_rail_has(rail, host))
            scan.hosts[scan.count++] = (int)host;
    scan.cover = ht_cover_rail(scan.count, launch, &(launching){job, &scan});
    return scan;
}

void ht_rail_scan_free(ht_rail_scan *scan)
{
    for (size_t i = 0; i < scan->part_count; i++)
        free_part(&scan->parts[i]);
    free(scan->parts);
    free(scan->hosts);
    free(scan->cover.hosts);
}
