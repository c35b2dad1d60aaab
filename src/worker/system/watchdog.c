#include "worker/system/watchdog.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/arith.h"
#include "common/base/units.h"

/* Runtimes have uses for SIGALRM. */
#define TIMER_SIGNAL (SIGRTMIN + 3)

enum {
    ALL_SPEAK_UP_TO = 32, /* ranks; in a larger job, about this many do */
    EXPECTATIONS_ALLOWED = 4,
    /*
     * After the deadline, the ranks that speak do so at once, and the job ends a moment later. In a large job, if none
     * of those is stuck in a transfer, the stall is a local one: they wait longer, so that the few who are can speak
     * too.
     */
    GRACE_MS = 1000,
    LONG_GRACE_MS = 4000,
    UNSAMPLED_DELAY_MS = LONG_GRACE_MS - GRACE_MS, /* so that rank 0 still ends the job, with the table's last line */
    RANK_0_FIRST_MS = 500,
    LEFT_TO_RANK_0_MS = 5000,
    FORWARDING_MS = 100,
    LATE_MS = 500
};

typedef enum { WAITING, DELAYING, SPOKEN, STOPPING } stall_stage;

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};
static const int CRASH_SIGNALS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

static _Thread_local bool owner;

static struct {
    uint64_t timeout_ns;
    volatile uint64_t due_ns;
    timer_t timer;
    bool has_timer;
    int rank, size;
    void (*tell_launcher)(ht_status status);
    char host[HT_HOST_BYTES], subject[160], peer[120];
    const ht_team *team;
    struct sigaction earlier[HT_COUNT(STOP_SIGNALS)];

    /* What the handlers read. */
    char stalled[2][1024], resumed[400], stopped[640], crashed[640];
    char explained[64];
    const char *last_line;
    const char *volatile cause;
    void (*volatile save)(void);
    bool sampled, leaves_to_rank_0;
    ht_status stall_status, crash_status, stop_status;
    volatile sig_atomic_t transferring, stage;
} dog;

static void say(int descriptor, const char *line)
{
    if (line && write(descriptor, line, strlen(line)) < 0)
        return; /* there is nowhere else to say it */
}

static void set_timer(uint64_t wait_ns)
{
    const struct itimerspec when = {.it_value = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)}};
    dog.due_ns = ht_add(HT_MONOTONIC_CLOCK.now_ns(), wait_ns);
    if (dog.has_timer)
        timer_settime(dog.timer, 0, &when, NULL);
}

static void go_to(stall_stage stage, uint64_t wait_ms)
{
    dog.stage = (sig_atomic_t)stage;
    set_timer(wait_ms * 1000000);
}

static void pause_ms(long wait_ms)
{
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is a bare system call
    nanosleep(&(struct timespec){wait_ms / 1000, wait_ms % 1000 * 1000000}, NULL);
}

static void leave(ht_status status)
{
    if (dog.tell_launcher)
        dog.tell_launcher(status);
    _exit((int)status);
}

/*
 * Not every launcher ends the job, or keeps the status, when a rank merely exits. The runtime's abort is not safe in a
 * handler, so it comes last, and the timer ends the process if it hangs.
 */
static void end_job(void)
{
    const ht_team *team = dog.team;
    dog.team = NULL;
    say(STDOUT_FILENO, dog.last_line);
    dog.last_line = NULL;
    if (team && team->abort) {
        go_to(SPOKEN, LONG_GRACE_MS);
        pause_ms(FORWARDING_MS); /* a launcher may drop what it has not passed on when it is told to abort */
        team->abort((int)dog.stall_status);
    }
    leave(dog.stall_status);
}

void ht_watchdog_give_up(void)
{
    static char line[sizeof dog.explained + sizeof(ht_error) + 1];
    const char *cause = dog.cause;
    dog.cause = NULL;
    go_to(SPOKEN, LONG_GRACE_MS);
    stpcpy(stpcpy(stpcpy(line, dog.explained), cause), "\n");
    say(STDERR_FILENO, line);
    dog.save();
    end_job();
}

static void on_timer(int number)
{
    (void)number;
    const int saved = errno;
    if (dog.stage == STOPPING)
        _exit((int)dog.stop_status);
    if (HT_MONOTONIC_CLOCK.now_ns() > ht_add(dog.due_ns, LATE_MS * UINT64_C(1000000))) {
        /* This process was stopped. A launcher wakes such a rank to end it, and a user may resume a whole job. */
        if (dog.sampled)
            say(STDERR_FILENO, dog.resumed);
        go_to(WAITING, dog.timeout_ns / 1000000);
    } else if (dog.stage == SPOKEN) {
        end_job();
    } else if (dog.cause) {
        ht_watchdog_give_up();
    } else if (dog.stage == WAITING && (!dog.sampled || dog.leaves_to_rank_0)) {
        go_to(DELAYING, dog.leaves_to_rank_0 ? LEFT_TO_RANK_0_MS : UNSAMPLED_DELAY_MS);
    } else {
        if (dog.sampled || dog.transferring)
            say(STDERR_FILENO, dog.stalled[dog.transferring]);
        const unsigned grace_ms = dog.transferring || dog.size <= ALL_SPEAK_UP_TO ? GRACE_MS : LONG_GRACE_MS;
        go_to(SPOKEN, grace_ms + (dog.rank == 0 ? 0 : RANK_0_FIRST_MS)); /* which has the table's last line */
    }
    errno = saved;
}

/* A launcher ends the job when any rank exits, so the others leave rank 0 a moment to speak. */
static void on_stop(int number, siginfo_t *info, void *context)
{
    if (dog.rank != 0) {
        pause_ms(RANK_0_FIRST_MS);
    } else {
        say(STDOUT_FILENO, dog.last_line);
        say(STDERR_FILENO, dog.stage == SPOKEN ? NULL : dog.stopped);
        dog.last_line = NULL;
        dog.stopped[0] = '\0';
    }

    /* The runtime's handler may clean up. But some ignore the signal, and some hang in it. */
    const struct sigaction *earlier = &dog.earlier[number == STOP_SIGNALS[0] ? 0 : 1];
    if (dog.stage != STOPPING)
        dog.stop_status = dog.stage == SPOKEN ? dog.stall_status : HT_FAILED;
    go_to(STOPPING, LONG_GRACE_MS);
    if (earlier->sa_handler != SIG_DFL && (earlier->sa_flags & SA_SIGINFO))
        earlier->sa_sigaction(number, info, context);
    else if (earlier->sa_handler != SIG_DFL)
        earlier->sa_handler(number);
    _exit((int)dog.stop_status);
}

/* Ranks tend to crash together; if rank 0 is among them, its exit ends the others before they speak. */
static void on_crash(int number)
{
    (void)number;
    if (dog.rank != 0)
        pause_ms(RANK_0_FIRST_MS + (dog.sampled ? 0 : UNSAMPLED_DELAY_MS));
    say(STDERR_FILENO, dog.crashed);
    leave(dog.crash_status);
}

void ht_watchdog_start(uint64_t timeout_ns, void (*tell_launcher)(ht_status status))
{
    /* Where ranks are threads of one process, the first to come watches for all. */
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&taken))
        return;
    owner = true;
    dog.tell_launcher = tell_launcher;
    dog.stall_status = HT_STALLED;

    /* So that a write past the limit on a file's size fails, and is reported, as one to a full disk is. */
    signal(SIGXFSZ, SIG_IGN);

    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = TIMER_SIGNAL};
    sigaction(TIMER_SIGNAL, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART | SA_NODEFER}, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &dog.timer) != 0)
        fprintf(stderr, "halftrip: warning: --timeout is off, as there is no timer: %s\n", strerror(errno));
    else
        dog.has_timer = true;
    dog.timeout_ns = dog.has_timer ? timeout_ns : 0;
}

void ht_watchdog_guess(int rank, int size, const char *host)
{
    if (!owner)
        return;
    dog.rank = rank;
    dog.size = size;
    dog.sampled = rank % (int)ht_divide_up(ht_max((uint64_t)size, 1), ALL_SPEAK_UP_TO) == 0;
    snprintf(dog.host, sizeof dog.host, "%s", host);
    snprintf(dog.resumed, sizeof dog.resumed, "halftrip: rank %d on %s was itself stopped, and runs again\n", rank,
             dog.host);
}

void ht_watchdog_join(const ht_team *team)
{
    if (!owner)
        return;
    ht_watchdog_guess(team->rank, team->size, team->host);
    dog.team = team;
    for (size_t i = 0; i < HT_COUNT(STOP_SIGNALS); i++) {
        sigaction(STOP_SIGNALS[i], NULL, &dog.earlier[i]);
        if (dog.earlier[i].sa_handler != SIG_IGN)
            sigaction(STOP_SIGNALS[i],
                      &(struct sigaction){.sa_sigaction = on_stop, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    }
}

void ht_watchdog_last_line(const char *line)
{
    if (owner)
        dog.last_line = line;
}

void ht_watchdog_subject(const char *subject, int peer, const char *peer_host)
{
    if (!owner)
        return;
    snprintf(dog.subject, sizeof dog.subject, "%s%s", subject ? subject : "", subject ? ", " : "");
    dog.peer[0] = '\0';
    if (peer >= 0)
        snprintf(dog.peer, sizeof dog.peer, "; its peer is rank %d on %s", peer, peer_host);
}

static void prepare_lines(const char *phase, uint64_t deadline_ns, const char *advice)
{
    static const char *const WAITS[] = {"waiting for all ranks", "in a transfer"};
    for (size_t i = 0; i < HT_COUNT(WAITS); i++)
        snprintf(dog.stalled[i], sizeof dog.stalled[i],
                 "halftrip: stalled: rank %d on %s (pid %ld) has made no progress for %.1f s: %sphase %s, %s%s\n%s",
                 dog.rank, dog.host, (long)getpid(), (double)deadline_ns / 1e9, dog.subject, phase, WAITS[i], dog.peer,
                 advice);
    snprintf(dog.explained, sizeof dog.explained, "halftrip: stalled in phase %s: ", phase);
    snprintf(dog.stopped, sizeof dog.stopped,
             "halftrip: stopped by a signal, or because another rank ended: %sphase %s\n"
             "  the launch is incomplete; the points that were finished are kept\n",
             dog.subject, phase);
}

static void arm(const char *phase, double expected_ns, const char *advice)
{
    const uint64_t deadline_ns = ht_add(dog.timeout_ns, ht_to_count(EXPECTATIONS_ALLOWED * expected_ns));
    if (dog.timeout_ns > 0)
        set_timer(isinf(expected_ns) ? 0 : ht_min(deadline_ns, INT64_MAX));
    if (dog.stage == SPOKEN && dog.sampled)
        fprintf(stderr, "halftrip: rank %d is moving again\n", dog.rank);
    dog.stage = WAITING;
    dog.transferring = false;
    prepare_lines(phase, deadline_ns, advice);
}

void ht_watchdog_phase(const char *phase, double expected_ns)
{
    if (owner)
        arm(phase, expected_ns,
            dog.size <= ALL_SPEAK_UP_TO
                ? "  every rank that still runs prints this line: if one is missing, that rank is stopped or dead; "
                  "if the job is only slow, raise --timeout\n"
                : "  only some ranks print this line: start with the peer of one that is in a transfer; if the job is "
                  "only slow, "
                  "raise --timeout\n");
}

void ht_watchdog_transferring(bool transferring)
{
    if (owner)
        dog.transferring = transferring;
}

void ht_watchdog_leave_to_rank_0(void)
{
    if (owner)
        dog.leaves_to_rank_0 = dog.rank != 0;
}

void ht_watchdog_explain(const char *cause, void (*save)(void))
{
    if (!owner)
        return;
    dog.cause = NULL;
    dog.save = save;
    dog.cause = cause;
}

void ht_watchdog_shutdown(ht_status status)
{
    if (!owner)
        return;
    const char *results = status ? "  the failure that was reported before this stands\n"
                                 : "  the results are complete, and so is the result file: it was closed before\n";
    dog.team = NULL;
    dog.last_line = dog.cause = NULL;
    dog.leaves_to_rank_0 = false;
    dog.stall_status = status ? status : HT_STALLED;
    dog.crash_status = status ? status : HT_FAILED;
    ht_watchdog_subject(NULL, -1, NULL);
    arm("shutdown", 0, results);
    snprintf(dog.stopped, sizeof dog.stopped, "%s",
             status ? "" : "halftrip: stopped while the runtime shut down\n  the results are complete\n");
    snprintf(dog.crashed, sizeof dog.crashed, "halftrip: the runtime crashed while shutting down, on rank %d (%s)\n%s",
             dog.rank, dog.host, results);
    for (size_t i = 0; i < HT_COUNT(CRASH_SIGNALS); i++)
        signal(CRASH_SIGNALS[i], on_crash);
}
