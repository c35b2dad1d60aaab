#include "cli/launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/arith.h"
#include "common/base/clock.h"
#include "common/base/quote.h"
#include "common/base/units.h"
#include "common/environment/forwarding.h"

enum { CAPTURED_BYTES = 1 << 20, POLL_US = 10000 };
/* How long a job gets to end by itself, once it has answered or has been told to stop. */
#define GRACE_NS UINT64_C(5000000000)

static bool interrupted;

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

char *ht_find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? ht_format("%s", name) : NULL;

    const char *path = getenv("PATH");
    char *folders = ht_format("%s", path ? path : "/usr/bin:/bin"), *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        found = ht_format("%s/%s", *folder ? folder : ".", name);
        if (!is_program(found)) {
            free(found);
            found = NULL;
        }
    }
    free(folders);
    return found;
}

bool ht_process_default(ht_process *process, const char *name, const char *value)
{
    if (getenv(name))
        return false;
    ht_words_add(&process->settings, "%s=%s", name, value);
    return true;
}

void ht_process_print(const ht_process *process, FILE *out)
{
    for (size_t i = 0; i < process->settings.count; i++) {
        const char *setting = process->settings.items[i], *value = strchr(setting, '=') + 1;
        fprintf(out, "%.*s", (int)(value - setting), setting);
        ht_quote_shell(out, value);
        fputc(' ', out);
    }
    ht_quote_command(out, process->words.items);
    fputc('\n', out);
}

static void execute(const ht_process *process)
{
    /* If this process is killed outright, the job is told to end too. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    for (size_t i = 0; i < process->settings.count; i++)
        putenv(process->settings.items[i]);
    ht_forward_variables();
    execvp(process->words.items[0], process->words.items);
    fprintf(stderr, "halftrip: cannot start %s: %s\n", process->words.items[0], strerror(errno));
    _exit(HT_FAILED);
}

/* Whether the child has got this signal too, as with a terminal's Ctrl-C. */
static bool went_to_whole_group(const siginfo_t *info)
{
    const char *supervisor = getenv(HT_SUPERVISOR_VARIABLE);
    return info->si_code == SI_KERNEL || (supervisor && strtol(supervisor, NULL, 10) == info->si_pid);
}

/* Returns the signal that asked this process to stop, or 0. `signals` are blocked. */
static int wait_and_forward(pid_t child, const sigset_t *signals, int *result)
{
    int stopped_by = 0;
    while (waitpid(child, result, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        stopped_by = info.si_signo;
        /* The launcher takes a second one as an order to leave its ranks. */
        if (!went_to_whole_group(&info))
            kill(child, info.si_signo);
    }
    return stopped_by;
}

ht_status ht_process_run(const ht_process *process, ht_error *error)
{
    const char *name = process->words.items[0];
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);

    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (process->out)
            dup2(fileno(process->out), STDOUT_FILENO);
        if (process->err)
            dup2(fileno(process->err), STDERR_FILENO);
        execute(process);
    }
    int result = 0;
    const int cause = errno, stopped_by = child > 0 ? wait_and_forward(child, &signals, &result) : 0;
    sigprocmask(SIG_SETMASK, &before, NULL);

    interrupted |= stopped_by != 0;
    if (child < 0)
        return ht_fail(error, HT_FAILED, "cannot start %s: %s", name, strerror(cause));
    if (WIFSIGNALED(result) && WTERMSIG(result) == SIGPIPE) /* the reader has had enough, as `head` does */
        return ht_fail(error, HT_FAILED, "%s", "");
    if (stopped_by || WIFSIGNALED(result))
        return ht_fail(error, HT_FAILED, "%s was ended by a signal: %s", name,
                       strsignal(stopped_by ? stopped_by : WTERMSIG(result)));
    if (WEXITSTATUS(result) > HT_NO_VERDICT)
        return ht_fail(error, HT_FAILED, "%s exited with status %d", name, WEXITSTATUS(result));
    error->message[0] = '\0';
    return (ht_status)WEXITSTATUS(result);
}

bool ht_process_was_interrupted(void)
{
    return interrupted;
}

static char *read_start(int file)
{
    char *text = ht_new(CAPTURED_BYTES + 1, 1);
    if (pread(file, text, CAPTURED_BYTES, 0) < 0)
        text[0] = '\0';
    return text;
}

static bool has_printed(int file, const char *words)
{
    char *text = read_start(file);
    const bool found = strstr(text, words) != NULL;
    free(text);
    return found;
}

/* It leaves the child to be reaped, so that its id still names its group. `answer` may be NULL. */
static bool ends_within(pid_t child, uint64_t limit_ns, const char *answer, int out)
{
    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    uint64_t waited_ns = 0;
    do {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child)
            return true;
        usleep(POLL_US);
        waited_ns = HT_MONOTONIC_CLOCK.now_ns() - start_ns;
        if (answer && has_printed(out, answer))
            limit_ns = ht_min(limit_ns, waited_ns + GRACE_NS);
    } while (waited_ns < limit_ns);
    return false;
}

static ht_status wait_or_end(pid_t child, const ht_process *process, int out, uint64_t limit_ns, ht_error *error)
{
    const char *name = process->words.items[0];
    const bool in_time = ends_within(child, limit_ns, process->answer, out);
    if (!in_time) {
        /* SIGTERM comes first, since only a launcher can reach the ranks that it put in other groups. */
        kill(-child, SIGTERM);
        ends_within(child, GRACE_NS, NULL, out);
        kill(-child, SIGKILL);
    }
    int result = 0;
    waitpid(child, &result, 0);
    if (!in_time)
        return ht_fail(error, HT_STALLED, "%s had not finished after %s, and was ended", name,
                       ht_label_value(limit_ns, HT_UNIT_NS).text);
    if (WIFSIGNALED(result))
        return ht_fail(error, HT_FAILED, "%s was ended by a signal: %s", name, strsignal(WTERMSIG(result)));
    return result ? ht_fail(error, HT_FAILED, "%s exited with status %d", name, WEXITSTATUS(result)) : HT_OK;
}

ht_status ht_process_capture(const ht_process *process, uint64_t limit_ns, ht_output *output, ht_error *error)
{
    /* Files and not pipes, which a rank that outlives its launcher would hold open. */
    const int out = memfd_create("stdout", MFD_CLOEXEC), err = memfd_create("stderr", MFD_CLOEXEC);
    const char *name = process->words.items[0];
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    const pid_t child = out >= 0 && err >= 0 ? fork() : -1;
    if (child == 0) {
        setpgid(0, 0);
        fcntl(out, F_SETFL, O_APPEND);
        fcntl(err, F_SETFL, O_APPEND);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(process->out ? fileno(process->out) : out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execute(process);
    }
    const ht_status status = child > 0 ? wait_or_end(child, process, out, limit_ns, error)
                                       : ht_fail(error, HT_FAILED, "cannot start %s: %s", name, strerror(errno));
    *output = (ht_output){read_start(out), read_start(err)};
    close(out);
    close(err);
    return status;
}

void ht_output_free(ht_output *output)
{
    free(output->out);
    free(output->err);
}

void ht_process_free(ht_process *process)
{
    ht_words_free(&process->settings);
    ht_words_free(&process->words);
}
