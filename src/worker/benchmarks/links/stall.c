#include "worker/benchmarks/links/stall.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/arith.h"
#include "common/files/result_file.h"
#include "worker/benchmarks/links/host_list.h"
#include "worker/measure/time_estimate.h"
#include "worker/system/watchdog.h"

/* A greeting is longer than a jumbo frame, so that it finds a port with a smaller MTU. */
enum { GREETING_BYTES = 16384, PATIENCE_NS = 100000000, UNNAMED_WAIT_NS = 1000000000 };

typedef struct {
    int rank;
    char host[HT_HOST_BYTES];
} rank_name;

/* Signal handlers and the team's calls have no context to find it through. */
static struct {
    const ht_team *team;
    const ht_launch_options *launch;
    const char *exclude_file;
    const ht_endpoints *roster;
    const ht_turn *turn;
    bool greeting, has_run_record, has_posted;
    int awaited, blamed;
    uint64_t since_ns;
    rank_name own;

    /* On rank 0. */
    rank_name *names;
    char *host_list;
    ht_error line;
} watch;

/* It runs in a signal handler. The new list is never shorter than the hosts that the old one had. */
static void write_files(void)
{
    ht_result_file_write_last();
    const int file = watch.host_list ? open(watch.exclude_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    const ssize_t written = write(file, watch.host_list, strlen(watch.host_list));
    if (written != (ssize_t)strlen(watch.host_list) || ftruncate(file, written) != 0)
        watch.host_list = NULL; /* a device, or a full disk */
    close(file);
}

static void prepare_host_list(const char *from, const char *to)
{
    ht_words hosts = {0};
    ht_error unseen;
    free(watch.host_list);
    watch.host_list = NULL;
    const char *path = watch.exclude_file;
    if (path && *to && ht_host_list_read(path, &hosts, &unseen) == HT_OK) {
        ht_words_add(&hosts, "%s", from);
        ht_words_add(&hosts, "%s", to);
        watch.host_list = ht_host_list_text(&hosts);
    }
    ht_words_free(&hosts);
}

/* Prepares what a stall says and writes, if it comes while rank 0 waits for `rank`, or with 0 in its own transfer. */
static void blame(int rank)
{
    int from = 0, to = rank;
    for (int own = 0; watch.turn && own < watch.roster->count; own++) {
        const int partner = watch.roster->endpoints[own].rank == rank ? ht_turn_partner(watch.turn, own) : -1;
        if (partner >= 0) {
            from = watch.roster->endpoints[ht_turn_sends(watch.turn, own) ? own : partner].rank;
            to = watch.roster->endpoints[ht_turn_sends(watch.turn, own) ? partner : own].rank;
        }
    }
    watch.blamed = rank;
    ht_watchdog_explain(NULL, NULL);
    ht_result_file_last_record(NULL);
    if (from == to)
        return;

    const char *sender = watch.names[from].host, *receiver = watch.names[to].host;
    if (*receiver)
        ht_error_set(
            &watch.line,
            "no data gets through between %s (rank %d) and %s (rank %d)\n"
            "  look at the route, firewall and MTU between them, and whether both ranks still run; if they are "
            "only slow, raise --timeout",
            sender, from, receiver, to);
    else /* nothing says that rank 0 has any part in this */
        ht_error_set(&watch.line,
                     "nothing has been heard from rank %d: it is cut off, or still in the library's start-up\n"
                     "  ranks that are stuck in start-up name their hosts above; look at the links between those",
                     to);
    ht_record finding = ht_record_blank(HT_RECORD_FINDING);
    finding.as.note.code = "unreachable";
    finding.as.note.message = watch.line.message;
    finding.as.note.from = *receiver ? sender : NULL;
    finding.as.note.to = *receiver ? receiver : NULL;
    ht_result_file_last_record(&finding);
    prepare_host_list(sender, receiver);
    ht_watchdog_explain(watch.line.message, write_files);
}

/* The launch cannot be described without every rank, so its record has only what rank 0 knows. */
static void start_result_file(void)
{
    const ht_launch_options *launch = watch.launch;
    const ht_file_mode mode = launch->force ? HT_FILE_REPLACE : launch->append ? HT_FILE_APPEND : HT_FILE_NEW;
    ht_sink *file = NULL;
    ht_error error;
    ht_record record = ht_record_blank(HT_RECORD_RUN);
    record.as.run.schema = HT_SCHEMA_VERSION;
    record.as.run.version = HT_VERSION;
    record.as.run.library = watch.team->library;
    record.as.run.ranks = watch.team->size;
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    record.as.run.started = started;
    record.as.run.command = "links";
    ht_words hosts = {0};
    for (const rank_name *name = watch.names; name < watch.names + watch.team->size; name++)
        if (*name->host && !ht_words_have(&hosts, name->host))
            ht_words_add(&hosts, "%s", name->host);
    record.as.run.hosts = (ht_list){hosts.items, hosts.count};
    if (launch->output &&
        (ht_result_file_open(launch->output, mode, &file, &error) || file->write(file, &record, &error)))
        ht_error_print(&error);
    ht_words_free(&hosts);
}

/* A name cannot reach rank 0 over a dead link, so a rank whose greeting is late sends its name through another. */
static void pass_names_on(void)
{
    const ht_team *team = watch.team;
    if (team->rank > 0 && team->size > 2 && !watch.has_posted)
        team->messenger->post(team->rank % (team->size - 1) + 1, &watch.own, sizeof watch.own);
    watch.has_posted = true;

    static rank_name other;
    if (!team->messenger->take(&other, sizeof other))
        return;
    if (team->rank == 0)
        watch.names[other.rank] = other;
    else
        team->messenger->post(0, &other, sizeof other);
}

static void while_waiting(void)
{
    const uint64_t waited_ns = watch.team->clock.now_ns() - watch.since_ns, timeout_ns = watch.launch->timeout_ns;
    if (watch.greeting && waited_ns > timeout_ns / 2)
        pass_names_on();
    if (watch.team->rank != 0)
        return;
    /* A rank that is stuck in start-up gets the time to say so itself. */
    if (watch.greeting && waited_ns > timeout_ns + (*watch.names[watch.awaited].host ? 0 : UNNAMED_WAIT_NS)) {
        if (!watch.has_run_record)
            start_result_file();
        blame(watch.awaited);
        ht_watchdog_give_up();
    }
    if (!watch.greeting && watch.blamed != watch.awaited && waited_ns > ht_min(PATIENCE_NS, timeout_ns / 8))
        blame(watch.awaited);
}

static void transfer(const ht_team *team, bool sends, int peer, const void *data, size_t bytes)
{
    watch.awaited = peer;
    watch.since_ns = team->clock.now_ns();
    const bool watches = watch.team && (team->rank == 0 || watch.greeting);
    team->messenger->transfer(sends, peer, (void *)(uintptr_t)data, bytes, watches ? while_waiting : NULL); // NOLINT
    if (watch.blamed != 0)
        blame(0);
}

static void broadcast(const ht_team *team, void *data, size_t bytes, int root)
{
    if (root != 0 && (team->rank == 0 || team->rank == root))
        transfer(team, team->rank == root, root - team->rank, data, bytes);
    if (team->rank != 0)
        transfer(team, false, 0, data, bytes);
    for (int rank = 1; team->rank == 0 && rank < team->size; rank++)
        transfer(team, true, rank, data, bytes);
}

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    double *others = ht_new(count, sizeof *others);
    if (team->rank != 0)
        transfer(team, true, 0, values, count * sizeof *values);
    for (int rank = 1; team->rank == 0 && rank < team->size; rank++) {
        transfer(team, false, rank, others, count * sizeof *others);
        ht_combine(values, others, count, reduction);
    }
    free(others);
    broadcast(team, values, count * sizeof *values, 0);
}

static void barrier(const ht_team *team)
{
    ht_team_reduce(team, 0, HT_SUM);
}

static void gather(const ht_team *team, int first, int count, const void *mine, size_t bytes, void *all)
{
    if (team->rank != 0 && team->rank >= first && team->rank - first < count)
        transfer(team, true, 0, mine, bytes);
    for (int i = 0; team->rank == 0 && i < count; i++) {
        if (first + i == 0)
            memcpy(all, mine, bytes);
        else
            transfer(team, false, first + i, (char *)all + (size_t)i * bytes, bytes);
    }
}

/* Rank 0 keeps its own time for each rank. The others wait, passing names on, until all have been greeted. */
static void greet(const ht_team *team)
{
    rank_name *greeting = ht_new(1, GREETING_BYTES);
    ht_watchdog_phase("connecting", ht_expected_start_ns(team->size) + (double)watch.launch->timeout_ns);
    watch.greeting = true;
    for (int rank = 1; rank < team->size; rank++) {
        if (team->rank == 0) {
            transfer(team, false, rank, &watch.names[rank], sizeof *watch.names);
            transfer(team, true, rank, greeting, GREETING_BYTES);
            transfer(team, false, rank, greeting, GREETING_BYTES);
        } else if (team->rank == rank) {
            transfer(team, true, 0, &watch.own, sizeof watch.own);
            transfer(team, false, 0, greeting, GREETING_BYTES);
            transfer(team, true, 0, greeting, GREETING_BYTES);
        }
    }
    barrier(team);
    watch.greeting = false;
    ht_watchdog_phase("set-up", 0);
    free(greeting);
}

void ht_stall_watch(ht_team *team, const ht_plan *plan, const ht_launch_options *launch, bool has_run_record)
{
    if (!team->messenger || team->simulated || launch->timeout_ns == 0 || launch->dry_run || watch.team)
        return;
    team->barrier = barrier;
    team->broadcast = broadcast;
    team->allreduce = allreduce;
    team->gather = gather;
    watch.team = team;
    watch.launch = launch;
    watch.exclude_file = ht_links_options_of(plan)->exclude_file;
    watch.has_run_record = has_run_record;
    watch.own.rank = team->rank;
    memcpy(watch.own.host, team->host, sizeof watch.own.host);
    if (team->rank == 0) {
        watch.names = ht_new((size_t)team->size, sizeof *watch.names);
        watch.names[0] = watch.own;
    }
    ht_watchdog_leave_to_rank_0();
    greet(team);
}

void ht_stall_turn(const ht_endpoints *roster, const ht_turn *turn)
{
    if (!watch.names)
        return;
    watch.roster = roster;
    watch.turn = turn;
    blame(0);
}

void ht_stall_end(void)
{
    if (!watch.team)
        return;
    ht_stall_turn(NULL, NULL);
    free(watch.names);
    free(watch.host_list);
    watch.names = NULL;
    watch.team = NULL;
}
