#include "worker/benchmarks/links/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "worker/benchmarks/links/host_list.h"

enum { MAX_HOSTS_NAMED = 8 };

/* Among two, one that has newly become slow makes every pair equally slow. */
enum { MIN_REFERENCE_HOSTS = 3 };

static const char *const KINDS[] = {
    [HT_SLOW_SENDER] = "slow-sender", [HT_SLOW_RECEIVER] = "slow-receiver", [HT_SLOW_HOST] = "slow-host",
    [HT_SLOW_LINK] = "slow-link",     [HT_SLOW_UPLINK] = "slow-uplink",     [HT_SLOW_FABRIC] = "slow-fabric",
    [HT_CONTENTION] = "contention",
};

const char *ht_verdict_host(const ht_verdict *verdict, int endpoint)
{
    return verdict->places[verdict->endpoints->items[endpoint].rank].host;
}

typedef struct {
    char text[HT_HOST_BYTES + 32];
} endpoint_name;

static endpoint_name name_of(const ht_verdict *verdict, int endpoint)
{
    endpoint_name name = {""};
    if (endpoint >= 0 && verdict->endpoints->all_ranks)
        snprintf(name.text, sizeof name.text, "rank %d on %s", verdict->endpoints->items[endpoint].rank,
                 ht_verdict_host(verdict, endpoint));
    else if (endpoint >= 0)
        snprintf(name.text, sizeof name.text, "%s", ht_verdict_host(verdict, endpoint));
    return name;
}

/* In MB/s for a bandwidth, and in ns for a latency. */
static double value_of(const ht_verdict *verdict, ht_metric metric, double log_speed)
{
    return metric == HT_BANDWIDTH ? (double)verdict->plan->sizes.bytes[0] / exp(-log_speed) * 1e3 : exp(-log_speed);
}

static ht_label label_of(ht_metric metric, double value)
{
    ht_label label;
    snprintf(label.text, sizeof label.text, "%.30s %s",
             ht_label_real(metric == HT_BANDWIDTH ? value : value / 1000, 3).text,
             metric == HT_BANDWIDTH ? "MB/s" : "us");
    return label;
}

/* The hosts of a group, or with NULL those of the whole scan, each once and in natural order. */
static ht_words hosts_of(const ht_verdict *verdict, const int *groups, int group)
{
    ht_words hosts = {0};
    for (int i = 0; i < verdict->endpoints->count; i++)
        if ((!groups || groups[i] == group) &&
            (hosts.count == 0 || strcmp(hosts.items[hosts.count - 1], ht_verdict_host(verdict, i)) != 0))
            ht_words_add(&hosts, "%s", ht_verdict_host(verdict, i));
    return hosts;
}

static void name_group(const ht_verdict *verdict, const int *groups, int group, ht_error *words)
{
    ht_words hosts = hosts_of(verdict, groups, group);
    for (size_t i = 0; i < hosts.count && i < MAX_HOSTS_NAMED; i++)
        ht_error_append(words, "%s%.40s", i ? ", " : "(", hosts.items[i]);
    ht_error_append(words, hosts.count > MAX_HOSTS_NAMED ? " and %zu more)" : ")", hosts.count - MAX_HOSTS_NAMED);
    ht_words_free(&hosts);
}

static void describe(const ht_verdict *verdict, const ht_diagnosis *diagnosis, const ht_finding *finding,
                     ht_metric metric, bool within_hosts, ht_error *words)
{
    const endpoint_name from = name_of(verdict, finding->from), to = name_of(verdict, finding->to);
    const ht_label measured = label_of(metric, value_of(verdict, metric, finding->measured));
    const ht_label expected = label_of(metric, value_of(verdict, metric, finding->expected));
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
    if (finding->kind == HT_SLOW_UPLINK) {
        ht_error_set(words, "two groups, ");
        name_group(verdict, diagnosis->groups, finding->group, words);
        ht_error_append(words, " and ");
        name_group(verdict, diagnosis->groups, diagnosis->main_group, words);
        ht_error_append(words, ", are each fast within, but a pair between them %s %s", reaches, measured.text);
    } else if (finding->kind == HT_SLOW_FABRIC && within_hosts)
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
static bool is_new_finding(ht_verdict *verdict, const ht_finding *finding, ht_metric metric)
{
    const ht_endpoints *endpoints = verdict->endpoints;
    if (finding->kind > HT_SLOW_LINK || ht_on_one_host(endpoints, 0, endpoints->count - 1) ||
        (finding->kind == HT_SLOW_LINK && ht_on_one_host(endpoints, finding->from, finding->to)))
        return true;
    const bool turned = metric == HT_LATENCY && finding->from > finding->to; /* a round trip has no direction */
    char *key =
        ht_format("%d %d %s %s", finding->kind, metric, ht_verdict_host(verdict, turned ? finding->to : finding->from),
                  ht_verdict_host(verdict, turned ? finding->from : finding->to));
    const bool is_new = !ht_words_have(&verdict->reported, key);
    ht_words_add(&verdict->reported, "%s", key);
    free(key);
    return is_new;
}

static void blame(ht_verdict *verdict, int from, int to)
{
    ht_words_add(&verdict->blamed, "%s", ht_verdict_host(verdict, from));
    ht_words_add(&verdict->blamed, "%s", ht_verdict_host(verdict, to));
}

static void report_finding(ht_verdict *verdict, const ht_diagnosis *diagnosis, const ht_finding *finding,
                           ht_metric metric, bool within_hosts)
{
    ht_error words;
    ht_words group = {0};
    describe(verdict, diagnosis, finding, metric, within_hosts, &words);
    ht_record record = ht_record_blank(HT_RECORD_FINDING);
    ht_note_record *note = &record.as.note;
    note->code = KINDS[finding->kind];
    note->message = words.message;
    *(metric == HT_BANDWIDTH ? &note->measured_mb_per_s : &note->measured_ns) =
        value_of(verdict, metric, finding->measured);
    *(metric == HT_BANDWIDTH ? &note->expected_mb_per_s : &note->expected_ns) =
        value_of(verdict, metric, finding->expected);
    if (finding->kind <= HT_SLOW_HOST) {
        note->host = ht_verdict_host(verdict, finding->from);
    } else if (finding->kind == HT_SLOW_LINK) {
        note->from = ht_verdict_host(verdict, finding->from);
        note->to = ht_verdict_host(verdict, finding->to);
    } else if (finding->kind == HT_SLOW_UPLINK) {
        group = hosts_of(verdict, diagnosis->groups, finding->group);
        note->hosts = (ht_list){group.items, group.count};
    }
    ht_report(verdict->reporter, &record);
    ht_words_free(&group);

    if (finding->kind != HT_CONTENTION && verdict->faults++ == 0)
        verdict->first = words;
    verdict->slow_network |= finding->kind == HT_SLOW_FABRIC || finding->kind == HT_SLOW_UPLINK;
    if (finding->kind <= HT_SLOW_LINK)
        blame(verdict, finding->from, finding->to);
}

/* The summary's speeds are of the first set of pairs that is added, and its retests of both. */
static void add_to_summary(ht_verdict *verdict, const ht_diagnosis *diagnosis)
{
    ht_scan_record *summary = &verdict->summary;
    if (!(summary->healthy_mb_per_s > 0)) {
        summary->healthy_mb_per_s = value_of(verdict, HT_BANDWIDTH, diagnosis->healthy);
        summary->threshold_mb_per_s = value_of(verdict, HT_BANDWIDTH, diagnosis->threshold);
        summary->detectable_mb_per_s = value_of(verdict, HT_BANDWIDTH, diagnosis->detectable);
    }
    for (const ht_pair *pair = diagnosis->passed; pair < diagnosis->passed + diagnosis->passed_count; pair++) {
        ht_retest_record *retests = ht_grow((void *)summary->retests.items, summary->retests.count, sizeof *retests);
        summary->retests.items = retests;
        retests[summary->retests.count++] =
            (ht_retest_record){ht_verdict_host(verdict, pair->from), ht_verdict_host(verdict, pair->to),
                               verdict->endpoints->items[pair->from].rank, verdict->endpoints->items[pair->to].rank,
                               value_of(verdict, HT_BANDWIDTH, pair->log_speed)};
    }
}

void ht_verdict_add(ht_verdict *verdict, const ht_diagnosis *diagnosis, ht_metric metric, bool within_hosts)
{
    for (const ht_finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->count; finding++)
        if (is_new_finding(verdict, finding, metric))
            report_finding(verdict, diagnosis, finding, metric, within_hosts);
    if (metric == HT_BANDWIDTH)
        add_to_summary(verdict, diagnosis);
    verdict->undecided += diagnosis->undecided;
    if (diagnosis->undecided > 0)
        ht_report_warning(verdict->reporter, "untested-suspects",
                          "suspects that are neither named nor cleared: %d. They were too many to retest, or a good "
                          "pair was as slow at the time\n"
                          "  leave out any hosts that were named, and scan again; or scan fewer hosts at once",
                          diagnosis->undecided);
}

static size_t pairs_measured(const ht_verdict *verdict)
{
    const int count = verdict->endpoints->count;
    return (size_t)ht_scan_rounds(count, verdict->options->quick) * (size_t)(count - count % 2);
}

static bool is_full_scan(const ht_verdict *verdict)
{
    return pairs_measured(verdict) == (size_t)verdict->endpoints->count * (size_t)(verdict->endpoints->count - 1);
}

/* How much slower than a good pair one had to be to show, in whole percent. */
static double detectable_percent(const ht_verdict *verdict)
{
    return rint(100 * (1 - verdict->summary.detectable_mb_per_s / verdict->summary.healthy_mb_per_s));
}

/* Noise, busy CPUs and suspects that were not retested all widen the margin. */
static bool kept_to_tolerance(const ht_verdict *verdict)
{
    return detectable_percent(verdict) <= ceil((double)verdict->options->tolerance_ppm / 1e4);
}

static char *describe_coverage(const ht_verdict *verdict, size_t hosts)
{
    const ht_scan_record *summary = &verdict->summary;
    const size_t endpoints = (size_t)verdict->endpoints->count;
    ht_text text;
    FILE *out = ht_text_open(&text);
    if (is_full_scan(verdict))
        fprintf(out, "all %zu directed pairs of ", pairs_measured(verdict));
    else
        fprintf(out, "%zu of the %zu directed pairs of ", pairs_measured(verdict), endpoints * (endpoints - 1));
    if (verdict->endpoints->all_ranks)
        fprintf(out, "%zu ranks on ", endpoints);
    fprintf(out, "%zu host%s, at %s; ", hosts, hosts == 1 ? "" : "s",
            ht_label_bytes(verdict->plan->sizes.bytes[0]).text);
    fprintf(out, "one of them would have shown if under %s, which is %.0f%% slower than a good pair",
            label_of(HT_BANDWIDTH, summary->detectable_mb_per_s).text, detectable_percent(verdict));
    if (verdict->options->max_latency_ns)
        fprintf(out, ", or with a latency over %s",
                label_of(HT_LATENCY, (double)verdict->options->max_latency_ns).text);
    return ht_text_close(&text);
}

/* Returns whether a scan that found nothing could have found something; if not, `words` says what is missing. */
static bool could_show_a_fault(const ht_verdict *verdict, size_t hosts, ht_error *words)
{
    if (hosts == 1)
        ht_error_set(words,
                     "all ranks are on one host, so no link was measured; start a rank on each of three or more");
    else if (hosts == 2 && !verdict->options->min_bytes_per_s)
        ht_error_set(words,
                     "two hosts reach %s, and there is no other pair to compare that with; scan three or more, or give "
                     "--min-bandwidth",
                     label_of(HT_BANDWIDTH, verdict->summary.healthy_mb_per_s).text);
    else if (verdict->undecided > 0)
        ht_error_set(words, "not every suspect could be named or cleared; scan fewer hosts at once, or idle ones");
    else
        return true;
    return false;
}

static void describe_health(const ht_verdict *verdict, size_t hosts, ht_error *words)
{
    const ht_label healthy = label_of(HT_BANDWIDTH, verdict->summary.healthy_mb_per_s);
    if (kept_to_tolerance(verdict))
        ht_error_set(words, "the %zu hosts are equal to each other, at %s", hosts, healthy.text);
    else
        ht_error_set(words, "the %zu hosts are within %.0f%% of %s, which is as closely as this scan could tell", hosts,
                     detectable_percent(verdict), healthy.text);
    if (verdict->options->min_bytes_per_s)
        ht_error_append(words, ", and reach the limit of %s",
                        label_of(HT_BANDWIDTH, (double)verdict->options->min_bytes_per_s / 1e6).text);
    else
        ht_error_append(words, "; nothing else was checked%s (--min-bandwidth checks the speed itself)",
                        verdict->options->max_latency_ns ? " but latency" : "");
}

static void describe_retests(const ht_list *list, ht_error *words)
{
    const ht_retest_record *retests = list->items;
    double slowest = INFINITY;
    for (size_t i = 0; i < list->count; i++)
        slowest = fmin(slowest, retests[i].mb_per_s);
    if (list->count > 0)
        ht_error_append(words, "%s%zu %s slow in the scan, and reached %s%s when retested alone",
                        *words->message ? "; " : "", list->count, list->count == 1 ? "pair was" : "pairs were",
                        label_of(HT_BANDWIDTH, slowest).text, list->count == 1 ? "" : " or more");
}

/* Why the scan clears no host, or NULL. Of those that showed no fault, `listed` are on the list, and `references` not.
 */
static const char *why_none_is_cleared(const ht_verdict *verdict, size_t hosts, size_t listed, size_t references)
{
    if (!could_show_a_fault(verdict, hosts, &(ht_error){""}))
        return "the scan could not judge every host\n  scan three or more idle hosts, or give --min-bandwidth";
    if (!is_full_scan(verdict))
        return "not all of their pairs were measured\n  scan without --quick";
    if (verdict->slow_network)
        return "the slow fabric or uplink could hide a fault of theirs\n  mend that, and scan again";
    if (!kept_to_tolerance(verdict))
        return "a drop of --tolerance would not have shown\n  scan idle hosts, or those of one switch";
    if (!verdict->options->min_bytes_per_s && (references < MIN_REFERENCE_HOSTS || references <= listed))
        return "too few other hosts show what a healthy speed is\n"
               "  give --min-bandwidth, or scan them with three or more healthy hosts that outnumber them";
    return NULL;
}

/* Adds the hosts at fault, and removes those of `scanned` that the scan has cleared. */
static ht_status update_host_list(ht_verdict *verdict, const ht_words *scanned, ht_error *error)
{
    const char *path = verdict->options->exclude_file;
    if (!path)
        return HT_OK;
    ht_words old = {0};
    ht_status status = ht_host_list_read(path, &old, error);
    size_t references = 0, listed = 0, candidates = 0;
    for (size_t i = 0; i < scanned->count; i++) {
        const bool passed = !ht_words_have(&verdict->blamed, scanned->items[i]);
        const bool is_listed = ht_host_list_has(&old, scanned->items[i]);
        references += passed && !is_listed;
        listed += passed && is_listed;
        candidates += passed && ht_words_have(&old, scanned->items[i]);
    }
    const char *doubt = candidates ? why_none_is_cleared(verdict, scanned->count, listed, references) : NULL;
    if (doubt)
        ht_report_warning(verdict->reporter, "not-cleared", "listed hosts that showed no fault stay in %.400s: %s",
                          path, doubt);
    for (size_t i = 0; i < old.count; i++)
        if (doubt || !ht_words_have(scanned, old.items[i]))
            ht_words_add(&verdict->blamed, "%s", old.items[i]);
    if (!status)
        status = ht_host_list_write(path, &verdict->blamed, error);
    ht_words_free(&old);
    return status;
}

void ht_verdict_add_corrupt(ht_verdict *verdict, int from, int to, const char *message)
{
    ht_record record = ht_record_blank(HT_RECORD_FINDING);
    record.as.note.code = "corrupt-data";
    record.as.note.message = message;
    record.as.note.from = ht_verdict_host(verdict, from);
    record.as.note.to = ht_verdict_host(verdict, to);
    ht_report(verdict->reporter, &record);
    blame(verdict, from, to);
    ht_error error;
    if (update_host_list(verdict, &(ht_words){0}, &error))
        ht_error_print(&error);
}

ht_status ht_verdict_conclude(ht_verdict *verdict, ht_error *error)
{
    ht_words hosts = hosts_of(verdict, NULL, 0);
    ht_error missing, words = {""};
    const bool could_show = could_show_a_fault(verdict, hosts.count, &missing);
    if (verdict->faults == 0 && could_show)
        describe_health(verdict, hosts.count, &words);
    else if (verdict->faults == 0)
        words = missing;
    describe_retests(&verdict->summary.retests, &words);

    ht_scan_record *summary = &verdict->reporter->scan;
    *summary = verdict->summary;
    summary->verdict = verdict->faults > 0 ? "fault" : could_show ? "no-fault" : "none";
    summary->message = *words.message ? ht_format("%s", words.message) : NULL;
    summary->covered = describe_coverage(verdict, hosts.count);
    verdict->summary.retests.items = NULL;

    const ht_status status = update_host_list(verdict, &hosts, error);
    ht_words_free(&hosts);
    if (status)
        return HT_FAILED;
    if (verdict->faults == 1)
        return ht_fail(error, HT_VERDICT, "1 fault: %s", verdict->first.message);
    if (verdict->faults > 1)
        return ht_fail(error, HT_VERDICT, "%d faults; the first: %s", verdict->faults, verdict->first.message);
    /* A survey is asked for measurements, and its scan's own line says that there is no verdict. */
    return could_show || verdict->plan->part_of ? HT_OK
                                                : ht_fail(error, HT_NO_VERDICT, "no verdict: %s", missing.message);
}

void ht_verdict_free(ht_verdict *verdict)
{
    ht_words_free(&verdict->blamed);
    ht_words_free(&verdict->reported);
    free((void *)verdict->summary.retests.items);
}
