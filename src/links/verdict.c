#include "links/verdict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const KINDS[] = {
    [HT_SLOW_SENDER] = "slow-sender", [HT_SLOW_RECEIVER] = "slow-receiver", [HT_SLOW_HOST] = "slow-host",
    [HT_SLOW_LINK] = "slow-link",     [HT_SLOW_FABRIC] = "slow-fabric",     [HT_CONTENTION] = "contention",
};

const char *ht_verdict_host(const ht_verdict *verdict, int endpoint)
{
    return verdict->places[verdict->roster->endpoints[endpoint].rank].host;
}

typedef struct {
    char text[HT_HOST_BYTES + 32];
} endpoint_name;

static endpoint_name name_of(const ht_verdict *verdict, int endpoint)
{
    endpoint_name name = {""};
    if (endpoint >= 0 && verdict->roster->all_ranks)
        snprintf(name.text, sizeof name.text, "rank %d on %s", verdict->roster->endpoints[endpoint].rank,
                 ht_verdict_host(verdict, endpoint));
    else if (endpoint >= 0)
        snprintf(name.text, sizeof name.text, "%s", ht_verdict_host(verdict, endpoint));
    return name;
}

/* In the unit that `note` gets. */
static double figure_of(const ht_verdict *verdict, ht_metric metric, double level)
{
    return metric == HT_BANDWIDTH ? (double)verdict->bytes / ht_time_of(level) * 1e3 : ht_time_of(level);
}

static ht_label label_of(ht_metric metric, double figure)
{
    ht_label label;
    snprintf(label.text, sizeof label.text, "%.30s %s",
             ht_label_real(metric == HT_BANDWIDTH ? figure : figure / 1000, 3).text,
             metric == HT_BANDWIDTH ? "MB/s" : "us");
    return label;
}

static void describe(const ht_verdict *verdict, const ht_finding *finding, ht_metric metric, ht_error *words)
{
    const endpoint_name from = name_of(verdict, finding->from), to = name_of(verdict, finding->to);
    const ht_label measured = label_of(metric, figure_of(verdict, metric, finding->measured));
    const ht_label expected = label_of(metric, figure_of(verdict, metric, finding->expected));
    const char *const verbs[] = {[HT_SLOW_SENDER] = "sends at",
                                 [HT_SLOW_RECEIVER] = "receives at",
                                 [HT_SLOW_HOST] = "is slow both ways, down to"};
    const char *reaches = metric == HT_BANDWIDTH ? "reaches" : "has a latency of";

    if (finding->kind == HT_CONTENTION) {
        ht_error_set(words,
                     "pairs slow each other down: %s to %s reaches %s while others run, and %s alone; no host or link "
                     "is at fault for that",
                     from.text, to.text, measured.text, expected.text);
        return;
    }
    if (finding->kind == HT_SLOW_FABRIC && verdict->within_hosts)
        ht_error_set(words, "a typical pair of ranks inside a host %s %s", reaches, measured.text);
    else if (finding->kind == HT_SLOW_FABRIC)
        ht_error_set(words, "the whole fabric is slow: a typical pair %s %s", reaches, measured.text);
    else if (finding->kind == HT_SLOW_LINK)
        ht_error_set(words, "the link from %s to %s %s %s", from.text, to.text, reaches, measured.text);
    else
        ht_error_set(words, "%s %s %s", from.text, metric == HT_BANDWIDTH ? verbs[finding->kind] : reaches,
                     measured.text);
    ht_error_append(words, ", where %s is expected", expected.text);
}

/* Where all ranks take part, a bad host has the same finding for each of them, and a bad link for each pair. */
static bool is_news(ht_verdict *verdict, const ht_finding *finding, ht_metric metric)
{
    const ht_roster *roster = verdict->roster;
    if (finding->kind > HT_SLOW_LINK || ht_on_one_host(roster, 0, roster->count - 1) ||
        (finding->kind == HT_SLOW_LINK && ht_on_one_host(roster, finding->from, finding->to)))
        return true;
    const bool turned = metric == HT_LATENCY && finding->from > finding->to; /* a round trip has no direction */
    ht_words_add(&verdict->said, "%d %d %s %s", finding->kind, metric,
                 ht_verdict_host(verdict, turned ? finding->to : finding->from),
                 ht_verdict_host(verdict, turned ? finding->from : finding->to));
    for (size_t i = 0; i + 1 < verdict->said.count; i++)
        if (strcmp(verdict->said.items[i], verdict->said.items[verdict->said.count - 1]) == 0)
            return false;
    return true;
}

static void report_finding(ht_verdict *verdict, const ht_finding *finding, ht_metric metric, ht_reporter *reporter)
{
    ht_error words;
    describe(verdict, finding, metric, &words);
    ht_record record = ht_record_blank(HT_RECORD_FINDING);
    ht_note_record *note = &record.as.note;
    note->code = KINDS[finding->kind];
    note->message = words.message;
    *(metric == HT_BANDWIDTH ? &note->measured_mb_per_s : &note->measured_ns) =
        figure_of(verdict, metric, finding->measured);
    *(metric == HT_BANDWIDTH ? &note->expected_mb_per_s : &note->expected_ns) =
        figure_of(verdict, metric, finding->expected);
    if (finding->kind <= HT_SLOW_HOST) {
        note->host = ht_verdict_host(verdict, finding->from);
    } else if (finding->kind == HT_SLOW_LINK) {
        note->from = ht_verdict_host(verdict, finding->from);
        note->to = ht_verdict_host(verdict, finding->to);
    }
    ht_report(reporter, &record);

    if (finding->kind != HT_CONTENTION && verdict->faults++ == 0)
        verdict->first = words;
    if (finding->kind <= HT_SLOW_LINK) {
        ht_words_add(&verdict->blamed, "%s", ht_verdict_host(verdict, finding->from));
        ht_words_add(&verdict->blamed, "%s", ht_verdict_host(verdict, finding->to));
    }
}

void ht_verdict_add(ht_verdict *verdict, const ht_diagnosis *diagnosis, ht_metric metric, ht_reporter *reporter)
{
    for (const ht_finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->count; finding++)
        if (is_news(verdict, finding, metric))
            report_finding(verdict, finding, metric, reporter);
    if (diagnosis->untested > 0)
        ht_report_warning(reporter, "untested-suspects",
                          "%d suspects were not retested, since they were less slow than the %d that were\n"
                          "  leave out the hosts that were named, and scan again; or raise --tolerance",
                          diagnosis->untested, HT_MOST_RETESTED);
}

static ht_status cannot_write(const char *path, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "cannot write the list of hosts %s: %s", path, strerror(errno));
}

static bool are_one_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

ht_status ht_verdict_can_write_hosts(const char *path, const char *result_file, ht_error *error)
{
    if (result_file && are_one_file(path, result_file))
        return ht_fail(error, HT_USAGE, "--exclude-file would overwrite the result file %s\n  give it another name",
                       result_file);
    FILE *made = fopen(path, "wx"), *file = made ? made : fopen(path, "a");
    if (!file)
        return cannot_write(path, error);
    fclose(file);
    if (made)
        remove(path);
    return HT_OK;
}

ht_status ht_verdict_write_hosts(ht_verdict *verdict, const char *path, ht_error *error)
{
    char **hosts = verdict->blamed.items;
    const size_t count = verdict->blamed.count;
    if (count > 0)
        qsort(hosts, count, sizeof *hosts, ht_natural_order);

    FILE *file = fopen(path, "w");
    for (size_t i = 0; file && i < count; i++)
        if (i + 1 == count || strcmp(hosts[i], hosts[i + 1]) != 0)
            fprintf(file, "%s%c", hosts[i], i + 1 == count ? '\n' : ',');
    if (!file || (ferror(file) | fclose(file)) != 0)
        return cannot_write(path, error);
    return HT_OK;
}

void ht_verdict_free(ht_verdict *verdict)
{
    ht_words_free(&verdict->blamed);
    ht_words_free(&verdict->said);
}
